package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
)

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
	epochsUnderWay = 4
	// A write to the log waits for no more bytes of events than this, and for no more batches.
	maxUnsaved, maxUnacknowledged = 1 << 20, 256
)

func newReduction(stages []*Stage) *reduction {
	r, timed := &reduction{}, map[*Stage]*timedSource{}
	var add func(reducer *Stage)
	add = func(reducer *Stage) {
		if slices.Contains(r.reducers, reducer) {
			return
		}
		for _, s := range upstreams(stages, reducer) {
			if s.Reducer != nil {
				add(s)
				reducer.Reducer.reducers = append(reducer.Reducer.reducers, s)
				continue
			}
			if timed[s] == nil {
				timed[s] = &timedSource{
					Stage: s, timedBy: cmp.Or(s.Timing.Transformer, s), began: window.MarkOf(time.Now()),
					watermark: window.Unknown, byPartition: map[int32]window.Mark{},
				}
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
			r.sources = append(r.sources, timed[s])
			isVolatile = isVolatile || s.Timing.Unbounded || s.Timing.ReadsOnce
		}
	}
	r.logs = isVolatile && r.canLog()
	r.mustClose = isVolatile && !r.logs
	return r
}

func (r *reduction) canLog() bool {
	return !slices.ContainsFunc(r.reducers, func(s *Stage) bool { return s.Reducer.Store == nil })
}

// upstreams returns the sources and reducers from which only maps lead to a stage. No cycle lies before a reducer.
func upstreams(stages []*Stage, to *Stage) (found []*Stage) {
	for _, s := range stages {
		switch {
		case !slices.ContainsFunc(s.Edges, func(e Edge) bool { return e.To == to }):
		case s.Mapper != nil:
			found = append(found, upstreams(stages, s)...)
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
	defer func() {
		for _, s := range r.reducers {
			s.Reducer.Windows.Close()
		}
	}()
	if err := r.restore(ctx); err != nil {
		abandon(err)
		return nil
	}
	epochs := make(chan *epoch, epochsUnderWay)
	ending, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	var reading, draining sync.WaitGroup
	read := func(reader *epochReader) {
		s, isDraining := reader.timedSource, false
		if isDraining, s.err = reader.read(ctx); s.err != nil {
			startDrain()
		}
		if drain.Err() == nil || r.mustClose {
			reader.startEpoch(ctx, &epoch{isLast: true})
			reader.finishEpoch()
		}
		if isDraining {
			draining.Go(func() { s.err = cmp.Or(s.awaitEnd(ending), s.err) })
		}
	}
	var bounded []*epochReader
	for _, s := range r.sources {
		reader := &epochReader{timedSource: s, epochs: epochs}
		if source, ok := s.Source.(holder); ok && !r.logs {
			r.acks, reader.acksAtOnce = append(r.acks, source.HoldAcks()), true
		}
		if s.Timing.Unbounded {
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
		close(epochs)
	}()
	if err := r.reduceAll(ctx, epochs); err != nil {
		abandon(err)
		return nil
	}
	if len(r.acks) > 0 { // they are held back
		stopWaiting()
	}
	draining.Wait()
	errs := []error{r.clearLogs(ctx)}
	for _, s := range r.sources {
		errs = append(errs, s.name(cmp.Or(s.err, s.unreadableError())))
	}
	return errors.Join(errs...)
}

// restore opens the windows of an earlier run. What fails in them goes on again, since it may not have failed then.
func (r *reduction) restore(ctx context.Context) error {
	replay := &epoch{}
	for _, s := range r.reducers {
		if slices.ContainsFunc(r.sources, (*timedSource).mayRepeat) {
			s.Reducer.Windows.SkipRepeats()
		}
		if s.Reducer.Store == nil {
			continue
		}
		if err := s.emitDuring(ctx, replay, func(emit node.Emit) error {
			return s.Reducer.Windows.Restore(ctx, s.Reducer.Store, r.logs, emit)
		}); err != nil {
			return s.name(err)
		}
	}
	// A window that is partly in the log must get there whole, or a kill at the end would leave that part to be a result of its own.
	if r.canLog() && slices.ContainsFunc(r.reducers, func(s *Stage) bool { return s.Reducer.Windows.Len() > 0 }) {
		r.logs = true
		for _, s := range r.reducers {
			s.Reducer.Windows.Record()
		}
	}
	// A kill may have come between two reducers' saves, so only the least watermark is safe for a source.
	for _, source := range r.sources {
		source.watermark = window.End
	}
	for _, s := range r.reducers {
		for _, source := range s.Reducer.sources {
			source.watermark = min(source.watermark, s.Reducer.Windows.Watermark())
		}
	}
	return r.reduceEpoch(ctx, replay)
}

func (r *reduction) reduceEpoch(ctx context.Context, next *epoch) error {
	for _, s := range r.reducers {
		if err := s.emitDuring(ctx, next, func(emit node.Emit) error { return s.reduce(ctx, next.take(s), emit) }); err != nil {
			return s.name(err)
		}
	}
	return nil
}

func (r *reduction) reduceAll(ctx context.Context, epochs <-chan *epoch) error {
	for next := range epochs {
		if err := next.await(ctx); err != nil {
			return err
		}
		next.from.advance(next)
		if err := r.reduceEpoch(ctx, next); err != nil {
			return err
		}
		// Epochs that are already waiting share one write.
		r.acks = append(r.acks, next.acks...)
		if r.logs && (len(epochs) == 0 || len(r.acks) >= maxUnacknowledged || slices.ContainsFunc(r.reducers, hasMuchUnsaved)) {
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

// clearLogs comes after the sources have saved their positions, so that a kill cannot have a window's last events come without the others.
func (r *reduction) clearLogs(ctx context.Context) error {
	if slices.ContainsFunc(r.sources, func(s *timedSource) bool { return s.err != nil }) {
		return nil
	}
	for _, s := range slices.Backward(r.reducers) {
		if err := s.Reducer.Windows.Clear(ctx); err != nil {
			return s.name(err)
		}
	}
	return nil
}

func hasMuchUnsaved(s *Stage) bool {
	return s.Reducer.Windows.Unsaved() >= maxUnsaved
}
