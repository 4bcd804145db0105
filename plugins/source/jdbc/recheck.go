package jdbc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

const (
	// An unbounded source pauses for so many times as long as a recheck has taken, which bounds the load on the database.
	recheckPauses = 20
	// All rows are counted again after so long for each of the older ones.
	countPausePerRow = time.Millisecond
)

// recheck delivers the rows that no query from the floor gives: those that have appeared below it, and those without a tracking value.
func (r *reader) recheck(ctx context.Context) error {
	if r.TrackingColumn == "" || time.Now().Before(r.nextRecheck) {
		return nil
	}
	r.waited = 0
	began := time.Now()
	if err := r.deliverNulls(ctx); err != nil {
		return err
	}
	if err := r.deliverLate(ctx); err != nil {
		return err
	}
	r.nextRecheck = time.Now().Add(recheckPauses * (time.Since(began) - r.waited))
	return nil
}

func (r *reader) deliverNulls(ctx context.Context) error {
	if r.nullsStatement == nil {
		return nil
	}
	p := &r.reading
	p.untracked.Rewind() // it holds those that the statement gives by itself
	if p.nulls.digest != nil {
		var keys []poll.Key
		err := r.each(ctx, r.nullsQuery(), func(row entry) error {
			if !p.untracked.WasDelivered(row.key) {
				keys = append(keys, row.key)
			}
			return nil
		})
		if err != nil {
			return err
		}
		p.nulls.recounted(keys)
	}
	p.nulls.Rewind()
	err := r.each(ctx, r.nullsQuery(), func(row entry) error {
		if p.untracked.WasDelivered(row.key) || p.nulls.Admit(row.key) == 0 {
			return nil
		}
		return r.deliver(row)
	})
	if err == nil {
		p.nulls.ForgetUnmet()
	}
	return cmp.Or(r.flush(), err)
}

// survey is what lies below the floor now.
type survey struct {
	history
	// late is the cursors that have more rows than were delivered, and repeats the delivered rows that share them.
	late    cursorCounts
	repeats int64
	// lost is by how many the older rows have grown.
	lost int64
}

func (r *reader) deliverLate(ctx context.Context) error {
	if r.RecheckRows == 0 || r.reading.span == nil || r.reading.span.Floor == poll.NoCursor {
		return nil
	}
	found, err := r.survey(ctx)
	if err != nil {
		return err
	}
	if found.late.rows > 0 {
		if err := r.deliverAt(ctx, &found.late); err != nil {
			return err
		}
	}
	if found.repeats > 0 {
		r.log.Warn("late rows share their tracking values with rows that were delivered, so those came again; a longer OVERLAP avoids that", "repeats", found.repeats)
	}
	if found.lost > 0 {
		reason := fmt.Errorf("%d of the rows appeared too far behind the position to be told from the others, and were not read; STATE_RESET reads all again", found.lost)
		if err := r.out.Fail(node.Input{Name: r.db.String()}, reason); err != nil {
			return retry.Permanent(err)
		}
	}
	r.reading.history = &found.history
	return r.flush()
}

// survey reads the tracking column alone. Without a history, it takes all that is there as delivered.
func (r *reader) survey(ctx context.Context) (found survey, err error) {
	known, now := r.reading.history, r.now().UTC()
	found.history = history{From: poll.NoCursor, CountedAt: now}
	from := int64(poll.NoCursor)
	countsOlder := known != nil && known.From != poll.NoCursor && now.Sub(known.CountedAt) >= time.Duration(known.Older)*countPausePerRow
	if known != nil {
		found.From = known.From
		if !countsOlder {
			from, found.Older, found.CountedAt = known.From, known.Older, known.CountedAt
		}
	}
	older := int64(0)
	counter := tally{each: func(cursor, rows int64) {
		if known != nil && cursor < known.From {
			older += rows
			return
		}
		found.add(cursor, rows, r.RecheckRows)
		if known == nil {
			return
		}
		if delivered := known.Recent.rowsAt(cursor); rows > delivered {
			found.late.add(cursor, rows)
			found.repeats += delivered
		}
	}}
	q := r.queryFrom(from)
	q.OnlyOrderColumn = true
	var written []byte
	order := cursorOrder{poll.NoCursor}
	err = r.db.Each(ctx, q, func(row database.Row) error {
		written = r.db.AppendJSON(written[:0], row.Columns[0].Kind, row.Values[0])
		cursor, hasCursor, err := r.scale.cursor(row.Values[0], written)
		if err != nil || !hasCursor || cursor >= r.reading.span.Floor {
			return err
		}
		counter.add(cursor)
		return order.check(cursor, written)
	})
	counter.flush()
	if countsOlder {
		found.Older += older
		found.lost = older - known.Older
	}
	return found, err
}

// deliverAt delivers all rows that have one of the cursors.
func (r *reader) deliverAt(ctx context.Context, late *cursorCounts) error {
	rows := 0
	err := r.each(ctx, r.queryFrom(late.least()), func(row entry) error {
		switch {
		case row.hasCursor && late.last.endsBefore(row.key.Cursor):
			return errEnough
		case row.hasCursor && late.rowsAt(row.key.Cursor) > 0:
			rows++
			return r.deliver(row)
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err != nil && rows > 0 {
		r.cuts++
	}
	return cmp.Or(r.flush(), err)
}

func (r *reader) queryFrom(cursor int64) database.Query {
	q := r.query()
	q.Arguments[lastValue] = r.scale.lastValue(&span{Floor: cursor})
	return q
}

func (s *source) nullsQuery() database.Query {
	q := s.query()
	q.Statement, q.OnlyNulls = s.nullsStatement, true
	return q
}

// remember keeps the cursors of the rows that the floor has passed.
func (r *reader) remember(passed iter.Seq[poll.Key]) {
	if r.reading.history == nil {
		return
	}
	next := *r.reading.history
	counter := tally{each: func(cursor, rows int64) { next.add(cursor, rows, r.RecheckRows) }}
	for key := range passed {
		counter.add(key.Cursor)
	}
	counter.flush()
	r.reading.history = &next
}
