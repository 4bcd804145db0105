package flow

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/state"
	"github.com/numastash/numastash/pkg/window"
)

// Reducer is a reduce vertex.
type Reducer struct {
	Windows *window.Set
	// Store, if there is one, keeps the log of the open windows. A stream needs it.
	Store state.Store
	Log   *slog.Logger

	sources  []*timedSource // whose events come here without passing another reducer
	reducers []*Stage       // whose outputs do
}

// holder is a source that can hold back its own acknowledgements, in less memory than we could.
type holder interface {
	HoldAcks() (release func())
}

// reduction runs all the reducers, and the sources that feed them.
//
// Where a source cannot read its input again, the reducers log their events, and it is acknowledged after that.
// Otherwise nothing is acknowledged before the last result is stored, and a kill has all read again.
type reduction struct {
	sources  []*timedSource
	reducers []*Stage // each after those that feed it
	logs     bool
	// mustClose is set if the open windows' events would be lost with this process.
	mustClose bool
	acks      []func()
}

const (
	roundsUnderWay = 4
	maxUnsaved     = 1 << 20
)

func newReduction(stages []*Stage) *reduction {
	r, timed := &reduction{}, map[*Stage]*timedSource{}
	var add func(reducer *Stage)
	add = func(reducer *Stage) {
		if slices.Contains(r.reducers, reducer) {
			return
		}
		for _, s := range origins(stages, reducer) {
			if s.Reducer != nil {
				add(s)
				reducer.Reducer.reducers = append(reducer.Reducer.reducers, s)
				continue
			}
			if timed[s] == nil {
				timed[s] = &timedSource{Stage: s, timedBy: cmp.Or(s.Timing.Transformer, s), began: time.Now(), watermark: window.Unknown}
			}
			reducer.Reducer.sources = append(reducer.Reducer.sources, timed[s])
		}
		r.reducers = append(r.reducers, reducer)
	}
	for _, s := range stages {
		if s.Reducer != nil {
			add(s)
		}
	}
	isVolatile := false
	for _, s := range stages {
		if timed[s] != nil {
			r.sources, isVolatile = append(r.sources, timed[s]), isVolatile || s.Timing.Streams || s.Timing.ReadsOnce
		}
	}
	r.logs = isVolatile && !slices.ContainsFunc(r.reducers, func(s *Stage) bool { return s.Reducer.Store == nil })
	r.mustClose = isVolatile && !r.logs
	return r
}

// origins returns the sources and reducers from which only maps lead to a stage. No cycle lies before a reducer.
func origins(stages []*Stage, to *Stage) (found []*Stage) {
	for _, s := range stages {
		switch {
		case !slices.ContainsFunc(s.Edges, func(e Edge) bool { return e.To == to }):
		case s.Mapper != nil:
			found = append(found, origins(stages, s)...)
		default:
			found = append(found, s)
		}
	}
	return found
}

func (r *reduction) reads(s *Stage) bool {
	return slices.ContainsFunc(r.sources, func(timed *timedSource) bool { return timed.Stage == s })
}

// run returns the sources' errors. A reducer's abandons the flow.
func (r *reduction) run(ctx, drain context.Context, startDrain func(), abandon func(error)) error {
	if err := r.restore(ctx); err != nil {
		abandon(err)
		return nil
	}
	rounds := make(chan *round, roundsUnderWay)
	ending, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	var reading, settling sync.WaitGroup
	read := func(reader *roundReader) {
		s, isSettling := reader.timedSource, false
		if isSettling, s.err = reader.read(ctx); s.err != nil {
			startDrain()
		}
		if drain.Err() == nil || r.mustClose {
			reader.startRound(ctx, &round{isLast: true})
			reader.finishRound()
		}
		if isSettling {
			settling.Go(func() { s.err = cmp.Or(s.awaitEnd(ending), s.err) })
		}
	}
	var bounded []*roundReader
	for _, s := range r.sources {
		reader := &roundReader{timedSource: s, rounds: rounds}
		if source, ok := s.Source.(holder); ok && !r.logs {
			r.acks, reader.acksAtOnce = append(r.acks, source.HoldAcks()), true
		}
		if s.Timing.Streams {
			reading.Go(func() { read(reader) })
		} else {
			bounded = append(bounded, reader)
		}
	}
	// One after the other, since times of reading would order their events by luck.
	reading.Go(func() {
		for _, reader := range bounded {
			read(reader)
		}
	})
	go func() {
		reading.Wait()
		close(rounds)
	}()
	if err := r.reduceAll(ctx, rounds); err != nil {
		abandon(err)
		return nil
	}
	if len(r.acks) > 0 { // they are withheld
		stopWaiting()
	}
	settling.Wait()
	var errs []error
	for _, s := range r.sources {
		errs = append(errs, s.name(cmp.Or(s.err, s.unreadableError())))
	}
	return errors.Join(errs...)
}

func (r *reduction) restore(ctx context.Context) error {
	for _, s := range r.reducers {
		if s.Reducer.Store == nil {
			continue
		}
		// What fails again was stored before the log was.
		if err := s.Reducer.Windows.Restore(ctx, s.Reducer.Store, r.logs, func(event.Message) error { return nil }); err != nil {
			return s.name(err)
		}
		for _, source := range s.Reducer.sources {
			if restored := s.Reducer.Windows.Watermark(); source.watermark == window.Unknown || restored < source.watermark {
				source.watermark = restored
			}
		}
	}
	return nil
}

func (r *reduction) reduceAll(ctx context.Context, rounds <-chan *round) error {
	for next := range rounds {
		if err := next.await(ctx); err != nil {
			return err
		}
		next.from.advance(next)
		unsaved := 0
		for _, s := range r.reducers {
			if err := s.reduce(ctx, next); err != nil {
				return s.name(err)
			}
			unsaved += s.Reducer.Windows.Unsaved()
		}
		// Rounds that are already waiting share one write.
		if r.acks = append(r.acks, next.acks...); r.logs && (len(rounds) == 0 || unsaved >= maxUnsaved) {
			if err := r.commit(ctx); err != nil {
				return err
			}
		}
	}
	for _, s := range r.reducers {
		if open := s.Reducer.Windows.Len(); open > 0 {
			s.Reducer.Log.Info("the input is not complete, so windows stay open for the next run", "windows", open)
		}
	}
	if r.logs || !slices.ContainsFunc(r.sources, func(s *timedSource) bool { return s.watermark != window.End }) {
		return r.commit(ctx)
	}
	return nil
}

// commit saves the last reducer first, because the one before it then forgets the events that it has passed on.
func (r *reduction) commit(ctx context.Context) error {
	for _, s := range slices.Backward(r.reducers) {
		if err := s.Reducer.Windows.Save(ctx); err != nil {
			return s.name(err)
		}
	}
	for _, ack := range r.acks {
		ack()
	}
	r.acks = nil
	return nil
}

// reduce takes a round's events, closes what the watermark has passed, and waits for the outputs to arrive.
func (s *Stage) reduce(ctx context.Context, r *round) error {
	arrivals := r.take(s)
	out := outputs{ctx: ctx, from: s, receipt: r.begin()}
	out.receipt.path = s.Name
	emit := out.add
	for _, a := range arrivals {
		s.in.Add(int64(len(a.messages)))
		for i := range a.messages {
			if late, err := s.Reducer.Windows.Add(ctx, &a.messages[i], emit); err != nil {
				return err
			} else if late && s.late.Add(1) == 1 {
				s.Reducer.Log.Warn("dropping late events, as a cluster would: raise watermark.maxDelay",
					"event_time", a.messages[i].EventTime, "watermark", s.Reducer.Windows.Watermark().Time())
			}
		}
		event.RecycleBatch(a.messages)
	}
	if err := s.Reducer.Windows.Advance(ctx, s.Reducer.watermark(), emit); err != nil {
		return err
	}
	out.flush()
	out.receipt.release()
	return r.await(ctx)
}

func (r *Reducer) watermark() window.Mark {
	least := window.End
	for _, s := range r.sources {
		least = min(least, s.watermark)
	}
	for _, s := range r.reducers {
		least = min(least, s.Reducer.Windows.OutputWatermark())
	}
	return least
}

// outputs forwards a reducer's outputs in batches.
type outputs struct {
	ctx     context.Context
	from    *Stage
	receipt *receipt
	batch   []event.Message
	bytes   int
}

func (o *outputs) add(m event.Message) error {
	o.batch = append(o.batch, m)
	if o.bytes += len(m.Payload); len(o.batch) >= o.from.BatchSize || o.bytes >= maxQueueBytes {
		o.flush()
	}
	return o.ctx.Err()
}

func (o *outputs) flush() {
	if len(o.batch) > 0 {
		o.from.forward(o.ctx, o.batch, o.receipt)
		o.batch, o.bytes = nil, 0
	}
}
