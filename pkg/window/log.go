package window

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

var (
	segmentFormat  = state.Format{Name: "window-events", Version: 1}
	progressFormat = state.Format{Name: "window-progress", Version: 1}
)

const (
	segmentFolder = "windows/events"
	progressName  = "windows/progress"
	// A smaller segment is written again with the next events, so that a slow stream makes few files.
	fullSegmentBytes = 64 << 10
	storePatience    = time.Minute
)

// progress says which of the logged events are in results that are stored.
type progress struct {
	Shape     string `json:"shape"`
	Watermark Mark   `json:"watermark"`
	Closed    Mark   `json:"closed_through"`
}

// eventLog holds the events of a vertex's open windows in numbered segments. A nil one takes none.
type eventLog struct {
	store     state.Store
	recording bool
	isBehind  bool // the stored progress is missing, or windows have closed since
	watermark Mark // as stored
	savedAt   time.Time

	full    []segment
	current segment
	body    []byte // the current segment's
	saved   int    // how much of that is stored
}

type segment struct {
	number int
	newest Mark
}

func (s segment) name() string {
	return fmt.Sprintf("%s/%016d", segmentFolder, s.number)
}

func (l *eventLog) append(m *event.Message) {
	if l != nil && l.recording {
		l.body = appendRecord(l.body, m)
		l.current.newest = max(l.current.newest, MarkOf(m.EventTime))
	}
}

func (l *eventLog) try(ctx context.Context, name string, call func() error) error {
	if err := (retry.Policy{GiveUpAfter: storePatience}).Do(ctx, call); err != nil {
		return fmt.Errorf("the window log %s: %w", l.store.Address(name), err)
	}
	return nil
}

func (l *eventLog) put(ctx context.Context, name string, format state.Format, body []byte) error {
	return l.try(ctx, name, func() error { return l.store.Put(ctx, name, format.Wrap(body)) })
}

func (l *eventLog) delete(ctx context.Context, name string) error {
	return l.try(ctx, name, func() error { return l.store.Delete(ctx, name) })
}

// read decodes a file's body. One that is not there is [fs.ErrNotExist].
func (l *eventLog) read(ctx context.Context, name string, format state.Format, decode func(body []byte) error) error {
	return l.try(ctx, name, func() error {
		data, err := state.ReadAll(ctx, l.store, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil {
			data, err = format.Unwrap(data)
		}
		if err == nil {
			err = decode(data)
		}
		if err != nil {
			return retry.Permanent(err)
		}
		return nil
	})
}

// load finds the segments, and reads the progress. A new log has that of a set that has seen nothing.
func (l *eventLog) load(ctx context.Context, shape Shape) (progress, error) {
	p := progress{Shape: shape.String(), Watermark: Unknown, Closed: Unknown}
	var entries []state.Entry
	if err := l.try(ctx, segmentFolder, func() (err error) {
		entries, err = l.store.List(ctx, segmentFolder)
		return err
	}); err != nil {
		return p, err
	}
	l.current.newest = Unknown
	for _, entry := range entries {
		if number, err := strconv.Atoi(path.Base(entry.Name)); err == nil {
			l.full, l.current.number = append(l.full, segment{number, Unknown}), number+1
		}
	}
	err := l.read(ctx, progressName, progressFormat, func(body []byte) error { return json.Unmarshal(body, &p) })
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	return p, err
}

// replay yields the events of all stored segments, as they came.
func (l *eventLog) replay(ctx context.Context, yield func(*event.Message) error) error {
	for i := range l.full {
		var messages []event.Message
		if err := l.read(ctx, l.full[i].name(), segmentFormat, func(body []byte) (err error) {
			messages, err = readRecords(body)
			return err
		}); err != nil {
			return err
		}
		for j := range messages {
			l.full[i].newest = max(l.full[i].newest, MarkOf(messages[j].EventTime))
			if err := yield(&messages[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *eventLog) saveEvents(ctx context.Context) error {
	if l.saved == len(l.body) {
		return nil
	}
	if err := l.put(ctx, l.current.name(), segmentFormat, l.body); err != nil {
		return err
	}
	if l.saved = len(l.body); l.saved >= fullSegmentBytes {
		l.endSegment()
	}
	return nil
}

func (l *eventLog) endSegment() {
	l.full, l.current, l.body, l.saved = append(l.full, l.current), segment{l.current.number + 1, Unknown}, l.body[:0], 0
}

// needsProgress lets a watermark that closed nothing wait a while. It only tells an idle source where to go on from.
func (l *eventLog) needsProgress(watermark Mark) bool {
	return l.isBehind || watermark != l.watermark && (watermark == End || l.watermark == Unknown || time.Since(l.savedAt) >= time.Second)
}

// saveProgress also deletes the segments whose events are all older than any open window.
// At the end of the input it deletes the progress too, so the next run starts without a watermark.
func (l *eventLog) saveProgress(ctx context.Context, p progress, oldestOpen Mark) error {
	body, _ := json.Marshal(p) // it has only a text and numbers
	if err := l.put(ctx, progressName, progressFormat, body); err != nil {
		return err
	}
	if l.isBehind, l.watermark, l.savedAt = false, p.Watermark, time.Now(); l.saved > 0 && l.current.newest < oldestOpen {
		l.endSegment()
	}
	var err error
	l.full = slices.DeleteFunc(l.full, func(s segment) bool {
		if err != nil || s.newest >= oldestOpen {
			return false
		}
		err = l.delete(ctx, s.name())
		return true
	})
	if err == nil && p.Watermark == End {
		return l.delete(ctx, progressName)
	}
	return err
}
