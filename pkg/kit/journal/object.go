package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"
)

// Rotation says when an object is closed. A limit of 0 is none.
type Rotation struct {
	// Bytes is exceeded only by an object of one event.
	Bytes int
	// Age counts from an object's first event, and Idle from its last.
	Age, Idle time.Duration
}

// Object is events that are uploaded together.
type Object struct {
	Prefix string
	// Format is that of the process that wrote the events.
	Format json.RawMessage
	// Attempt is for Upload to note what it needs to know if it is called again.
	Attempt string

	journal     *Journal
	pieces      []piece
	bytes       int
	first, last time.Time
	alarm       *time.Timer
}

// Bytes is the size of its events.
func (o *Object) Bytes() int {
	return o.bytes
}

// Read hands over whole events, in order. It hands over none if another replica has uploaded them all.
func (o *Object) Read(ctx context.Context, take func(events []byte) error) error {
	read := func(p piece) ([]byte, error) { return p.read(ctx, o.journal.options.Store) }
	return readAhead(o.pieces, read, func(p piece, events []byte, err error) error {
		switch _, isUnreadable := errors.AsType[unreadable](err); {
		case isUnreadable:
			o.journal.setAside(p.segment.name, err)
			return nil
		case err != nil:
			return fmt.Errorf("STATE_URL: %w", err)
		case events == nil:
			return nil
		default:
			return take(events)
		}
	})
}

type (
	objectKey   struct{ format, prefix string }
	openObjects map[objectKey]*Object
)

func (open openObjects) find(format json.RawMessage, prefix string) *Object {
	return open[objectKey{string(format), prefix}]
}

func (open openObjects) bytes(format json.RawMessage, prefix string) int {
	if object := open.find(format, prefix); object != nil {
		return object.bytes
	}
	return 0
}

// hold takes on a segment, and puts its pieces into objects. The methods from here on are called with mu held.
func (j *Journal) hold(h header, open openObjects) {
	s, limit, now := h.Pieces[0].segment, j.options.Rotation.Bytes, time.Now()
	j.held[s.name], j.bytes = s, j.bytes+s.weight
	for _, p := range h.Pieces {
		key := objectKey{string(h.Format), p.Prefix}
		if open[key] != nil && limit > 0 && open[key].bytes+p.Length > limit {
			j.closeObject(open, open[key])
		}
		if open[key] == nil {
			open[key] = &Object{Prefix: p.Prefix, Format: h.Format, journal: j, first: now}
		}
		object := open[key]
		object.pieces, object.bytes, object.last = append(object.pieces, p), object.bytes+p.Length, now
		if limit > 0 && object.bytes >= limit {
			j.closeObject(open, object)
		}
	}
}

func (j *Journal) closeObject(open openObjects, object *Object) {
	if object.alarm != nil {
		object.alarm.Stop()
	}
	delete(open, objectKey{string(object.Format), object.Prefix})
	j.queueUpload(object)
}

func (j *Journal) closeAll(open openObjects) {
	for _, object := range open {
		j.closeObject(open, object)
	}
}

// setAlarm has an object closed in time, if it is still open.
func (j *Journal) setAlarm(object *Object) {
	if object == nil || object.alarm != nil {
		return
	}
	object.alarm = time.AfterFunc(j.options.Rotation.timeLeft(object), func() {
		j.writing.Lock()
		defer j.writing.Unlock()
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.open.find(object.Format, object.Prefix) != object {
			return
		}
		if left := j.options.Rotation.timeLeft(object); left > 0 {
			object.alarm.Reset(left)
		} else {
			j.closeObject(j.open, object)
		}
	})
}

func (r Rotation) timeLeft(object *Object) time.Duration {
	left := time.Duration(math.MaxInt64)
	if r.Age > 0 {
		left = r.Age - time.Since(object.first)
	}
	if r.Idle > 0 {
		left = min(left, r.Idle-time.Since(object.last))
	}
	return left
}
