package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Run runs the stages until every source has ended and all that it read is acknowledged.
// The end of drain stops the sources, and the rest still finishes. The end of ctx abandons all.
// A source that fails drains the run; any other stage that fails abandons it.
func Run(ctx, drain context.Context, stages []*Stage) error {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	drain, startDrain := context.WithCancel(drain)
	defer startDrain()
	prepare(ctx, stages)
	reuseMemory(stages)

	var sources, others sync.WaitGroup
	errs := make([]error, len(stages)+1)
	windowed := newReduction(stages)
	if len(windowed.reducers) > 0 {
		sources.Go(func() { errs[len(stages)] = windowed.run(ctx, drain, startDrain, abandon) })
	}
	for i, s := range stages {
		switch {
		case s.Source != nil:
			context.AfterFunc(drain, s.Source.Stop)
			if !windowed.reads(s) {
				sources.Go(func() { errs[i] = s.name(s.read(ctx, startDrain)) })
			}
		case s.Mapper != nil && s.Observer != nil:
			others.Go(func() { abandon(s.name(s.mapInTurn(ctx))) })
		case s.Mapper != nil:
			baton := newBaton()
			for range s.workers() {
				others.Go(func() { abandon(s.name(s.mapAll(ctx, baton))) })
			}
		case s.Sink != nil:
			others.Go(func() { abandon(s.name(s.writeAll(ctx))) })
		}
	}
	sources.Wait()
	if cause := context.Cause(ctx); cause != nil {
		// A stage may be stuck in a write that nothing can interrupt, so none is waited for.
		return cause
	}
	abandon(nil)
	others.Wait()
	return errors.Join(errs...)
}

func prepare(ctx context.Context, stages []*Stage) {
	for _, s := range stages {
		s.BatchSize, s.ReadTimeout = cmp.Or(s.BatchSize, DefaultBatchSize), cmp.Or(s.ReadTimeout, time.Second)
		maxBytes := maxQueueBytes
		if s.takesLargeBatches() {
			maxBytes = maxSinkQueueBytes
		}
		s.queue.open(ctx, cmp.Or(s.BufferLength, DefaultBufferLength), maxBytes)
	}
	// An edge that closes a cycle never blocks, so no stage can wait for itself. What it
	// adds still fills the buffer, which holds back the edges that lead into the cycle.
	visited, onPath := map[*Stage]bool{}, map[*Stage]bool{}
	var visit func(s *Stage)
	visit = func(s *Stage) {
		visited[s], onPath[s] = true, true
		for i := range s.Edges {
			edge := &s.Edges[i]
			edge.closesCycle = onPath[edge.To]
			if !visited[edge.To] {
				visit(edge.To)
			}
			edge.leadsToReducer = edge.To.Reducer != nil || slices.ContainsFunc(edge.To.Edges, func(e Edge) bool { return e.leadsToReducer })
		}
		onPath[s] = false
	}
	for _, s := range stages {
		if s.Source != nil {
			visit(s)
		}
	}
}

func (s *Stage) name(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.Name, err)
}

func (s *Stage) read(ctx context.Context, startDrain func()) error {
	drained := make(chan struct{})
	everything := newAckTracker(func() { close(drained) })
	err := s.readAll(ctx, everything)
	if err != nil {
		startDrain()
	}
	everything.release()
	select {
	case <-drained:
	case <-ctx.Done():
	}
	return cmp.Or(err, s.unreadableError())
}

func (s *Stage) countRead(messages []event.Message) {
	for i := range messages {
		if slices.Contains(messages[i].SourceTags, event.SourceFailure) {
			s.unreadable.Add(1)
		}
	}
	s.in.Add(int64(len(messages)))
}

// ErrUnreadable is wrapped by the error of a run that has ended, but in which a source reported bad input.
var ErrUnreadable = errors.New("some input could not be read")

func (s *Stage) unreadableError() error {
	if count := s.unreadable.Load(); count > 0 {
		return fmt.Errorf("%w: see the events tagged %s (%d)", ErrUnreadable, event.SourceFailure, count)
	}
	return nil
}

// Queues take any one message, so without this a run of huge ones would fill every place along the way.
const maxUnackedBytes = 24 << 20

func (s *Stage) readAll(ctx context.Context, everything *ackTracker) error {
	unacked := semaphore.NewWeighted(maxUnackedBytes)
	for ctx.Err() == nil {
		batch, err := s.Source.Read(ctx, s.BatchSize, s.ReadTimeout)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if len(batch.Messages) == 0 {
			continue
		}
		weight := int64(min(event.PayloadBytes(batch.Messages), maxUnackedBytes))
		if err := unacked.Acquire(ctx, weight); err != nil {
			return err
		}
		s.countRead(batch.Messages)
		everything.hold()
		ack := batch.Ack // which may be long in coming, and must not keep the messages
		r := newAckTracker(func() {
			ack()
			unacked.Release(weight)
			everything.release()
		})
		s.forwardBatch(ctx, batch, r)
		r.release()
	}
	return ctx.Err()
}

func (s *Stage) forwardBatch(ctx context.Context, batch node.Batch, r *ackTracker) {
	r = r.forSlice(batch.Recycle)
	s.forward(ctx, batch.Messages, r)
	r.release()
}
