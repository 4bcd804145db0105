package jdbc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// reader runs the queries. Every one of them, be it a page or a retry, starts at the floor and
// goes up in the tracking column's order, and the dedupe sets drop what was delivered before.
type reader struct {
	*source
	out        *node.Output
	upstreamID event.ID

	pending      []event.Message
	pendingBytes int
	// Of this query's cursors, last is the highest, and present the highest that is not after clock.
	last, present, clock int64
	began                time.Time
	warnedOfFuture       bool
	// repeats is how many rows of the last query were not new.
	repeats int
	// cuts is how often this poll has failed after rows that it does not remember.
	cuts int

	nextRecheck time.Time
	// waited is the time for which a recheck was held back by the pipeline.
	waited time.Duration
}

const (
	chunkRows  = 500
	chunkBytes = 1 << 20
	mostCuts   = 3
)

// entry is a row. Its payload is valid until the next.
type entry struct {
	payload   []byte
	key       poll.Key
	hasCursor bool
	id        event.ID
}

func (r *reader) remembers() bool {
	return r.TrackingColumn != "" || len(r.KeyColumns) > 0
}

// poll reads all that is new. A statement that always fails at the same row must not repeat
// the rows before it without end.
func (r *reader) poll(ctx context.Context) error {
	r.cuts = 0
	return r.out.Retry(ctx, func() error {
		err := r.attempt(ctx)
		if err == nil || ctx.Err() != nil || r.cuts == 0 || r.cuts < mostCuts && !retry.IsMisconfigured(err) {
			return err
		}
		if r.out.Streams() {
			r.log.Warn("the query failed in mid-result; waiting for the next poll", "error", err)
			return nil
		}
		return retry.Permanent(err)
	})
}

func (r *reader) attempt(ctx context.Context) error {
	if r.TrackingColumn != "" && r.scale.column == nil {
		if err := r.describe(ctx); err != nil {
			return err
		}
	}
	if err := r.checkTimes(ctx); err != nil {
		return err
	}
	if err := r.recount(ctx); err != nil {
		return err
	}
	for {
		q := r.query()
		if r.PageSize > 0 { // it must grow past any number of ties, and in few steps
			q.Limit = r.PageSize + 2*r.repeats
		}
		complete, err := r.page(ctx, q)
		if err != nil {
			return err
		}
		if complete {
			return r.recheck(ctx)
		}
	}
}

// page reports whether it has seen the end of the rows.
func (r *reader) page(ctx context.Context, q database.Query) (complete bool, err error) {
	r.reading.tracked.Rewind()
	r.reading.untracked.Rewind()
	rows := 0
	r.began = r.now()
	r.repeats, r.last, r.present, r.clock = 0, poll.NoCursor, poll.NoCursor, r.scale.at(r.began)
	err = r.each(ctx, q, func(row entry) error {
		rows++
		nth := r.admit(row)
		if nth == 0 {
			r.repeats++
			return nil
		}
		row.id = r.idOf(row, nth)
		return r.deliver(row)
	})
	complete = err == nil && (q.Limit == 0 || rows < q.Limit)
	if complete {
		r.reading.forgetUnmet()
		r.advance()
		if r.scale.trails && r.reading.span != nil {
			next := *r.reading.span
			next.trail(r.began, r.now())
			r.moveTo(next)
		}
	}
	if err != nil && rows > 0 && !r.remembers() {
		r.cuts++
	}
	err = cmp.Or(r.flush(), err) // the dedupe sets count what is pending as delivered
	r.last = poll.NoCursor       // what follows moves no floor
	return complete, err
}

// admit returns what [poll.DedupeSet.Admit] does.
func (r *reader) admit(row entry) (nth int) {
	switch read := r.reading.span; {
	case !r.remembers():
		return 1
	case !row.hasCursor:
		return r.reading.untracked.Admit(row.key)
	case read != nil && row.key.Cursor < read.Floor:
		return 0
	}
	r.warnOfFuture(row.key.Cursor)
	r.last = row.key.Cursor
	if r.last <= r.clock {
		r.present = r.last
	}
	return r.reading.tracked.Admit(row.key)
}

// idOf is for a row of a query from the floor. The nth of equal rows is admitted only once, so that
// names one event, except where a row was dropped that may come back.
func (r *reader) idOf(row entry, nth int) event.ID {
	if dropped := r.reading.dropped; !row.hasCursor || dropped != nil && row.key.Cursor <= *dropped {
		return event.ID{}
	}
	return row.key.EventID(r.upstreamID, nth)
}

func (r *reader) warnOfFuture(cursor int64) {
	if r.warnedOfFuture || !r.scale.isTime || cursor <= r.clock+defaultOverlap.Microseconds() {
		return
	}
	r.warnedOfFuture = true
	r.log.Warn("a row is dated in the future; every query reads such rows again until then. Is TIMEZONE right?",
		"column", r.TrackingColumn, "value", time.UnixMicro(cursor).UTC().Format(time.DateTime))
}

// advance moves the span up to the rows that were read. The floor never falls, though OVERLAP may have been less.
func (r *reader) advance() {
	if r.last == poll.NoCursor {
		return
	}
	next := *cmp.Or(r.reading.span, &span{Floor: poll.NoCursor, Last: poll.NoCursor})
	next.Last = max(next.Last, r.last)
	switch {
	case r.scale.trails: // but not past this query, which may have late rows yet to give
		next.Floor = max(next.Floor, min(r.last, r.reading.tracked.CursorOfLast(mostTrailingRows)))
	case r.present != poll.NoCursor:
		next.Floor = max(next.Floor, r.scale.floor(r.present))
	}
	r.moveTo(next)
}

func (r *reader) moveTo(next span) {
	r.reading.span = &next
	r.remember(r.reading.tracked.Forget(next.Floor))
}

func (r *reader) deliver(row entry) error {
	r.pending = append(r.pending, event.Message{Payload: bytes.Clone(row.payload), ID: row.id})
	r.pendingBytes += len(row.payload)
	if len(r.pending) < chunkRows && r.pendingBytes < chunkBytes {
		return nil
	}
	return r.flush()
}

func (r *reader) flush() error {
	began := time.Now()
	defer func() { r.waited += time.Since(began) }()
	r.advance()
	err := r.out.Send(r.pending...)
	sent := r.reading
	r.pending, r.pendingBytes = r.pending[:0], 0
	if err == nil {
		err = r.out.AfterAck(func() { r.acknowledged = sent })
	}
	if err != nil {
		return retry.Permanent(err)
	}
	return nil
}

func (r *reader) each(ctx context.Context, q database.Query, each func(entry) error) error {
	var h *shape
	order := cursorOrder{poll.NoCursor}
	return r.db.Each(ctx, q, func(row database.Row) (err error) {
		if h == nil {
			if h, err = r.newShape(row.Columns); err != nil {
				return err
			}
		}
		h.write(row)
		e, cursor := entry{payload: h.payload}, int64(0)
		if h.tracking >= 0 {
			if cursor, e.hasCursor, err = r.scale.cursor(row.Values[h.tracking], h.values[h.tracking]); err != nil {
				return err
			}
		}
		if !e.hasCursor {
			cursor = 0
		} else if err := order.check(cursor, h.values[h.tracking]); err != nil {
			return err
		}
		if r.remembers() {
			e.key = poll.KeyOf(cursor, h.identify())
		}
		return each(e)
	})
}

// cursorOrder checks that cursors come in order.
type cursorOrder struct{ previous int64 }

func (o *cursorOrder) check(cursor int64, written []byte) error {
	if cursor < o.previous {
		return retry.Permanent(fmt.Errorf("the database sorts %s of the tracking column after a higher value; are its values written in several ways?", written))
	}
	o.previous = cursor
	return nil
}

var errEnough = errors.New("the rest is new")

// recount reads the rows of which the checkpoint has only a digest, and sends nothing.
func (r *reader) recount(ctx context.Context) error {
	p := &r.reading
	if p.tracked.digest == nil && p.untracked.digest == nil {
		return nil
	}
	var tracked, untracked []poll.Key
	err := r.each(ctx, r.query(), func(row entry) error {
		switch {
		case !row.hasCursor:
			untracked = append(untracked, row.key)
		case p.span != nil && p.span.Floor <= row.key.Cursor && row.key.Cursor <= p.span.Last:
			tracked = append(tracked, row.key)
		case p.untracked.digest == nil && row.key.Cursor > p.span.Last:
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if p.tracked.recounted(tracked) {
		p.noteDropped(p.span.Last)
	}
	p.untracked.recounted(untracked)
	return nil
}
