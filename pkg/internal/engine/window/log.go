package window

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

var segmentFormat = state.Format{Name: "window-events", Version: 2}

const (
	segmentFolder = "windows/events"
	// A smaller segment is written again with the next events, so that a slow stream makes few files.
	fullSegmentBytes = 64 << 10
	storeRetryBudget = time.Minute
	// A segment outlives its windows until its source has surely saved its position, so that its ids are known after a kill.
	keepSegmentsFor = 10 * time.Second
)

// eventLog holds the events of a vertex's open windows in numbered segments. A nil one takes none.
type eventLog struct {
	store      state.Store
	unlock     func()
	recording  bool
	lacksIDs   bool // some event had none
	doneBefore int
	isBehind   bool // the stored progress is missing, or windows have closed or a segment has begun since
	watermark  Mark // as stored
	savedAt    time.Time

	full    []segment
	current segment
	body    []byte // the current segment's
	saved   int    // how much of that is stored
}

type segment struct {
	number  int
	newest  Mark
	written time.Time // or found by this process
}

func (s segment) name() string {
	return fmt.Sprintf("%s/%016d", segmentFolder, s.number)
}

func (l *eventLog) append(m *event.Message) {
	if l != nil && l.recording {
		l.body = appendRecord(l.body, m)
		l.current.newest = max(l.current.newest, MarkOf(m.EventTime))
		l.lacksIDs = l.lacksIDs || m.ID.IsZero()
	}
}

// beforeClose stores a window's last events before its result leaves, since after a kill they could come with other times.
// Events without ids are stored only as they are acknowledged, or a kill in between would count them twice.
func (l *eventLog) beforeClose(ctx context.Context) error {
	if l == nil {
		return nil
	}
	l.isBehind = true
	if l.lacksIDs {
		return nil
	}
	return l.saveEvents(ctx)
}

func (l *eventLog) try(ctx context.Context, name string, call func() error) error {
	if err := (retry.Policy{GiveUpAfter: storeRetryBudget}).Do(ctx, call); err != nil {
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
func (l *eventLog) read(ctx context.Context, name string, format state.Format, decode func(body []byte, version int) error) error {
	return l.try(ctx, name, func() error {
		data, err := state.ReadAll(ctx, l.store, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		version := format.VersionOf(data)
		if err == nil {
			data, err = format.Unwrap(data)
		}
		if err == nil {
			err = decode(data, version)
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
			l.full, l.current.number = append(l.full, segment{number, Unknown, time.Now()}), number+1
		}
	}
	err := l.read(ctx, progressName, progressFormat, p.decode)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(l.full) == 0:
		return p, nil
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New(progressName + " is missing")
	case err != nil:
		return p, err
	default:
		err = p.findMissing(l.full)
	}
	if err != nil {
		return p, fmt.Errorf("the window log %s is not whole, so its results would be wrong: %w; put it back, or delete that folder and give the sources a new STATE_RESET",
			l.store.Address("windows"), err)
	}
	l.doneBefore, l.current.number = p.DoneBefore, max(l.current.number, p.DoneBefore)
	return p, nil
}

// replay yields the events of all stored segments, as they came, and whether their input has ended.
func (l *eventLog) replay(ctx context.Context, yield func(m *event.Message, isDone bool) error) error {
	for i := range l.full {
		s := &l.full[i]
		var messages []event.Message
		if err := l.read(ctx, s.name(), segmentFormat, func(body []byte, version int) (err error) {
			messages, err = readRecords(body, version)
			return err
		}); err != nil {
			return err
		}
		isDone := s.number < l.doneBefore
		for j := range messages {
			if !isDone {
				s.newest = max(s.newest, MarkOf(messages[j].EventTime))
			}
			if err := yield(&messages[j], isDone); err != nil {
				return err
			}
		}
		s.written = time.Now()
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
	l.isBehind = l.isBehind || l.saved == 0
	l.saved, l.current.written = len(l.body), time.Now()
	if l.saved >= fullSegmentBytes {
		l.endSegment()
	}
	return nil
}

func (l *eventLog) endSegment() {
	l.full, l.current, l.body, l.saved = append(l.full, l.current), segment{number: l.current.number + 1, newest: Unknown}, l.body[:0], 0
}

// needsProgress lets a watermark that closed nothing wait a while. It only tells an idle source where to go on from.
func (l *eventLog) needsProgress(watermark Mark) bool {
	return l.isBehind || watermark != l.watermark && (watermark == End || l.watermark == Unknown || time.Since(l.savedAt) >= time.Second)
}

// saveProgress then deletes the segments that are needless.
func (l *eventLog) saveProgress(ctx context.Context, p progress, isNeedless func(segment) bool) error {
	if l.saved > 0 && isNeedless(l.current) {
		l.endSegment()
	}
	var kept, needless []segment
	for _, s := range l.full {
		if isNeedless(s) {
			needless = append(needless, s)
		} else {
			kept = append(kept, s)
		}
	}
	p.DoneBefore = l.doneBefore
	p.require(kept)
	if l.saved > 0 {
		p.require([]segment{l.current})
	}
	body, _ := json.Marshal(p) // it has only a text and numbers
	if err := l.put(ctx, progressName, progressFormat, body); err != nil {
		return err
	}
	l.full, l.isBehind, l.watermark, l.savedAt = kept, false, p.Watermark, time.Now()
	for _, s := range needless {
		if err := l.delete(ctx, s.name()); err != nil {
			return err
		}
	}
	return nil
}

// A record is all that a reducer gets of a message. It is the event time's seconds and nanoseconds
// and the number of keys, then each key, the payload and (from version 2) the id, each after its length.
// Numbers are signed varints.
func appendRecord(dst []byte, m *event.Message) []byte {
	for _, number := range [...]int64{m.EventTime.Unix(), int64(m.EventTime.Nanosecond()), int64(len(m.Keys))} {
		dst = binary.AppendVarint(dst, number)
	}
	for _, key := range m.Keys {
		dst = append(binary.AppendVarint(dst, int64(len(key))), key...)
	}
	dst = append(binary.AppendVarint(dst, int64(len(m.Payload))), m.Payload...)
	var buffer [16]byte
	id := m.ID.Append(buffer[:0])
	return append(binary.AppendVarint(dst, int64(len(id))), id...)
}

func readRecords(body []byte, version int) (messages []event.Message, err error) {
	r := recordReader{rest: body}
	for len(r.rest) > 0 && r.err == nil {
		m := event.Message{EventTime: time.Unix(r.number(), r.number()).UTC()}
		for keys := r.number(); keys > 0 && r.err == nil; keys-- {
			m.Keys = append(m.Keys, string(r.bytes()))
		}
		m.Payload = r.bytes()
		if version >= 2 {
			m.ID = event.IDFromBytes(r.bytes())
		}
		messages = append(messages, m)
	}
	return messages, r.err
}

type recordReader struct {
	rest []byte
	err  error
}

func (r *recordReader) number() int64 {
	number, size := binary.Varint(r.rest)
	if size <= 0 {
		r.err = state.ErrDamaged
		return 0
	}
	r.rest = r.rest[size:]
	return number
}

func (r *recordReader) bytes() (data []byte) {
	size := r.number()
	if size < 0 || size > int64(len(r.rest)) {
		r.err = state.ErrDamaged
		return nil
	}
	data, r.rest = r.rest[:size:size], r.rest[size:]
	return data
}
