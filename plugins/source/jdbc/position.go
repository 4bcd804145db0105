package jdbc

import (
	"encoding/json"
	"errors"
	"time"
)

// progress is how far the rows are read. A copy of it is a snapshot.
type progress struct {
	span *span // nil before the first mark
	// marked holds the rows within the span, and unmarked those whose tracking value is NULL or the like.
	marked, unmarked ledger
	// nulls holds the rows that only the query for NULL gives.
	nulls ledger
	// history is nil while the rows below the span are not known.
	history *history
	// dropped is the highest mark of a delivered row that marked no longer holds, or nil.
	dropped *int64
}

// span is the marks that are read again. Below it, only a recheck looks.
type span struct {
	Floor int64 `json:"floor,string"`
	Last  int64 `json:"last,string"`
	// Next was the last mark at NextAt. Where the overlap trails, it is the next floor.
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
	Span     *span         `json:"span,omitempty"`
	Marked   *storedLedger `json:"marked,omitempty"`
	Unmarked *storedLedger `json:"unmarked,omitempty"`
	Nulls    *storedLedger `json:"nulls,omitempty"`
	History  *history      `json:"history,omitempty"`
	Dropped  *int64        `json:"dropped,string,omitempty"`
}

func (s *source) Position() (json.RawMessage, error) {
	p := &s.acknowledged
	return json.Marshal(position{p.span, p.marked.store(), p.unmarked.store(), p.nulls.store(), p.history, p.dropped})
}

func (s *source) Restore(stored json.RawMessage) error {
	var p position
	if err := json.Unmarshal(stored, &p); err != nil {
		return err
	}
	if p.Marked != nil && p.Span == nil {
		return errors.New("it has rows but no position")
	}
	s.reading = progress{p.Span, restoreLedger(p.Marked), restoreLedger(p.Unmarked), restoreLedger(p.Nulls), p.History, p.Dropped}
	s.acknowledged = s.reading
	return nil
}
