package poll

import (
	"context"
	"errors"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

const (
	shortestWindow = time.Second
	// A window that was halved doubles again after so many have been read.
	windowsBeforeGrowth = 4
	// A window with a page that cannot be read is left behind after so many polls.
	pollsOfDamage = 3
)

// reader is one run of a source.
type reader struct {
	*source
	out      *node.Output
	record   *event.Event
	sent     position // ahead of acked
	end      time.Time
	overlap  time.Duration
	originID event.ID
	// readThrough is the end of the latest window that this run has read whole.
	readThrough time.Time

	window       time.Duration
	windowsRead  int // since that changed
	damagedPolls int
	warned       bool // of records before the window
	warnedOfTime bool
	// restartedAt is when a query was last begun anew, and is zero again once something new was sent.
	restartedAt time.Time
}

func (s *source) newReader(out *node.Output) (*reader, error) {
	r := &reader{source: s, out: out, record: event.New(s.setup.Limits), sent: s.acked, originID: event.NewID(s.Origin())}
	if s.Times == nil {
		return r, nil
	}
	start, end, err := s.Times.span(out.Execution())
	if err != nil {
		return nil, err
	}
	if err := RefuseEarlierStart(s.Times.Start, start, r.sent.Start); err != nil {
		return nil, err
	}
	if r.sent.Start.IsZero() {
		r.sent.Start = start.UTC()
	}
	r.end, r.overlap, r.window = end, s.Times.Overlap, s.Times.Window
	r.sent.moveTo(start.UTC())
	return r, r.commit()
}

// poll reads all that there is now.
func (r *reader) poll(ctx context.Context, isLast bool) (err error) {
	var damaged bool
	if r.Times == nil {
		for err = errRestart; errors.Is(err, errRestart); {
			r.sent.Untimed.Rewind()
			damaged, err = r.read(ctx, Window{})
		}
	} else {
		r.sent.Untimed.Rewind()
		damaged, err = r.readWindows(ctx, isLast)
	}
	if err != nil || damaged || r.sent.Untimed.ForgetUnmet() == NoCursor {
		return err
	}
	return r.commit()
}

func (r *reader) readWindows(ctx context.Context, isLast bool) (anyDamaged bool, err error) {
	horizon := r.setup.Now()
	if !r.end.IsZero() && r.end.Before(horizon) {
		horizon = r.end
	}
	for from := r.sent.From; from.Before(horizon); {
		w := Window{from, from.Add(min(r.window, horizon.Sub(from)))}
		damaged, err := r.read(ctx, w)
		switch {
		case errors.Is(err, errRestart):
			if r.sent.From.After(from) {
				from = r.sent.From
			}
			continue
		case err != nil:
			return false, err
		case damaged:
			r.damagedPolls++
			if !isLast && r.damagedPolls < pollsOfDamage {
				return true, nil
			}
			anyDamaged = true
		case r.damagedPolls >= pollsOfDamage || !w.To.Before(horizon):
			r.damagedPolls = 0
		}
		r.windowsRead++
		if r.windowsRead%windowsBeforeGrowth == 0 {
			r.window = min(2*r.window, r.Times.Window)
		}
		if w.To.After(r.readThrough) {
			r.readThrough = w.To
		}
		from = w.To
		if r.hasRead(w.To) {
			if err := r.commit(); err != nil {
				return false, err
			}
		}
	}
	return anyDamaged, nil
}

// hasRead moves the overlap up to a time, and reports whether that is a step on.
func (r *reader) hasRead(through time.Time) bool {
	before := r.sent.From
	r.sent.moveTo(through.Add(-r.overlap).UTC())
	return r.sent.From.After(before)
}

// commit makes what was sent part of the checkpoint, once it is acknowledged.
func (r *reader) commit() error {
	sent := r.sent
	return r.out.AfterAck(func() { r.acked = sent })
}
