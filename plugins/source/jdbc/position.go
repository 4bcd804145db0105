package jdbc

import (
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/kit/poll"
)

// progress is how far the rows are read. A copy of it is a snapshot.
type progress struct {
	span *span // nil before the first cursor
	// tracked holds the rows within the span, and untracked those whose tracking value is NULL or the like.
	tracked, untracked deliveredRows
	// nulls holds the rows that only the query for NULL gives.
	nulls deliveredRows
	// history is nil while the rows below the span are not known.
	history *history
	// dropped is the highest cursor of a delivered row that tracked no longer holds, or nil.
	dropped *int64
}

// forgetUnmet ends a query that has given all rows.
func (p *progress) forgetUnmet() {
	p.noteDropped(p.tracked.ForgetUnmet())
	p.untracked.ForgetUnmet()
}

func (p *progress) noteDropped(cursor int64) {
	if cursor != poll.NoCursor && (p.dropped == nil || cursor > *p.dropped) {
		p.dropped = new(cursor)
	}
}

// span is the cursors that are read again. Below it, only a recheck looks.
type span struct {
	Floor int64 `json:"floor,string"`
	Last  int64 `json:"last,string"`
	// Next was the last cursor at NextAt. Where the overlap trails, it is the next floor.
	Next   int64     `json:"next,string,omitzero"`
	NextAt time.Time `json:"next_at,omitzero"`
}

// trail follows a query that gave all rows. If that began an overlap after Next was read, the floor moves there.
func (s *span) trail(began, now time.Time) {
	if !s.NextAt.IsZero() {
		if began.Sub(s.NextAt) < defaultOverlap {
			return
		}
		s.Floor = max(s.Floor, s.Next)
	}
	s.Next, s.NextAt = s.Last, now.UTC()
}

type position struct {
	Span      *span       `json:"span,omitempty"`
	Tracked   *storedRows `json:"marked,omitempty"`
	Untracked *storedRows `json:"unmarked,omitempty"`
	Nulls     *storedRows `json:"nulls,omitempty"`
	History   *history    `json:"history,omitempty"`
	Dropped   *int64      `json:"dropped,string,omitempty"`
}

func (s *source) Position() (json.RawMessage, error) {
	p := &s.acknowledged
	return json.Marshal(position{p.span, p.tracked.store(), p.untracked.store(), p.nulls.store(), p.history, p.dropped})
}

func (s *source) Restore(stored json.RawMessage) error {
	var p position
	if err := json.Unmarshal(stored, &p); err != nil {
		return err
	}
	if p.Tracked != nil && p.Span == nil {
		return errors.New("it has rows but no position")
	}
	s.reading = progress{p.Span, p.Tracked.restore(), p.Untracked.restore(), p.Nulls.restore(), p.History, p.Dropped}
	s.acknowledged = s.reading
	return nil
}

// deliveredRows is a dedupe set that a checkpoint lists only while it is small, for one statement can give a million rows the same time.
type deliveredRows struct {
	poll.DedupeSet
	// digest stands for the rows from a restart until they are recounted.
	digest *digest
}

type storedRows struct {
	Rows   *poll.DedupeSet `json:"rows,omitempty"`
	Digest *digest         `json:"digest,omitempty"`
}

// digest tells whether many rows are the same as before, in whatever order.
type digest struct {
	Count int    `json:"count"`
	Sum   uint64 `json:"sum,string"`
}

// mostStoredRows bounds a checkpoint, in which a row takes about 12 bytes.
const mostStoredRows = 20_000

func digestOf(keys iter.Seq[poll.Key]) (d digest) {
	for key := range keys {
		d.Count++
		d.Sum += key.Hash
	}
	return d
}

// recounted takes the rows that are there now. Unless they are the digest's, all of them count as new, and it reports that they have changed.
func (d *deliveredRows) recounted(keys []poll.Key) (haveChanged bool) {
	if d.digest == nil {
		return false
	}
	haveChanged = digestOf(slices.Values(keys)) != *d.digest
	if !haveChanged {
		d.DedupeSet = poll.NewDedupeSet(keys)
	}
	d.digest = nil
	return haveChanged
}

func (d *deliveredRows) store() *storedRows {
	switch {
	case d.digest != nil:
		return &storedRows{Digest: d.digest}
	case d.Len() > mostStoredRows:
		return &storedRows{Digest: new(digestOf(d.Keys()))}
	case d.Len() > 0:
		return &storedRows{Rows: &d.DedupeSet}
	default:
		return nil
	}
}

func (s *storedRows) restore() deliveredRows {
	switch {
	case s == nil:
		return deliveredRows{}
	case s.Rows != nil:
		return deliveredRows{DedupeSet: *s.Rows}
	default:
		return deliveredRows{digest: s.Digest}
	}
}
