package jdbc

import (
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
)

// ties counts the equal rows of one query, which come among those of one mark.
type ties struct {
	mark   int64
	counts map[uint64]int32
}

// add returns how often the query has now given the row.
func (t *ties) add(key poll.Key) int {
	const mostReused = 8 // clearing a map takes as long as it once was large
	if t.counts == nil || key.Mark != t.mark && len(t.counts) > mostReused {
		t.counts = map[uint64]int32{}
	} else if key.Mark != t.mark {
		clear(t.counts)
	}
	t.mark = key.Mark
	t.counts[key.Hash]++
	return int(t.counts[key.Hash])
}

// idOf is for each row of a query from the floor. The ledger lets the nth of equal rows pass only once, so that
// names one event, except where the ledger has dropped a row that may come back.
func (r *reader) idOf(row entry, equal *ties) event.ID {
	if dropped := r.reading.dropped; !row.marked || dropped != nil && row.key.Mark <= *dropped {
		return event.ID{}
	}
	return row.key.EventID(r.originID, equal.add(row.key))
}

// caughtUp ends the use of the checkpoint's rows. Those that the query has not given are dropped.
func (p *progress) caughtUp() {
	if recall := p.marked.recall; recall != nil {
		p.noteDropped(recall.HighestUnmet())
	}
	p.marked.caughtUp()
}

// forgetUnmet ends a query that has given all rows. One that it lacked is new if it comes back.
func (p *progress) forgetUnmet() {
	p.noteDropped(p.marked.forgetUnmet())
	p.unmarked.forgetUnmet()
}

func (p *progress) noteDropped(mark int64) {
	if mark != noMark && (p.dropped == nil || mark > *p.dropped) {
		p.dropped = new(mark)
	}
}
