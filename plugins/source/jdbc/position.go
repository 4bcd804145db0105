package jdbc

import (
	"encoding/json"
	"errors"
)

// progress is how far the rows are read. A copy of it is a snapshot.
type progress struct {
	span *span // nil before the first mark
	// marked holds the rows within the span, and unmarked those whose tracking value is NULL or the like.
	marked, unmarked ledger
}

// span is the marks that are read again. All below it is done.
type span struct {
	Floor int64 `json:"floor,string"`
	Last  int64 `json:"last,string"`
}

type position struct {
	Span     *span         `json:"span,omitempty"`
	Marked   *storedLedger `json:"marked,omitempty"`
	Unmarked *storedLedger `json:"unmarked,omitempty"`
}

func (s *source) Position() (json.RawMessage, error) {
	p := &s.acknowledged
	return json.Marshal(position{p.span, p.marked.store(), p.unmarked.store()})
}

func (s *source) Restore(stored json.RawMessage) error {
	var p position
	if err := json.Unmarshal(stored, &p); err != nil {
		return err
	}
	if p.Marked != nil && p.Span == nil {
		return errors.New("it has rows but no position")
	}
	s.reading = progress{p.Span, restoreLedger(p.Marked), restoreLedger(p.Unmarked)}
	s.acknowledged = s.reading
	return nil
}
