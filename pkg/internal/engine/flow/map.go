package flow

import (
	"context"
	"runtime"

	"github.com/numastash/numastash/pkg/event"
)

// mapInTurn maps one batch after another.
func (s *Stage) mapInTurn(ctx context.Context) error {
	for batches := s.queue.pop(ctx, 0); batches != nil; batches = s.queue.pop(ctx, 0) {
		var out []event.Message
		var dropped int
		var err error
		if s.Observer.Enter(&batches[0].messages[0]) {
			out, dropped, err = s.Mapper.Map(ctx, batches[0].messages)
		}
		if err != nil {
			return err
		}
		s.forwardMapped(ctx, batches[0], out, dropped)
		s.Observer.Exit()
	}
	return nil
}

// workers is how many batches a map has in hand at once: one for each core, and one that waits for its turn to leave.
func (s *Stage) workers() int {
	if mapper, ok := s.Mapper.(orderer); ok && mapper.IsOrdered() {
		return 1
	}
	return runtime.GOMAXPROCS(0) + 1
}

// baton lets one worker at a time take a batch. It holds the channel that is closed when the last batch taken has left.
type baton chan chan struct{}

func newBaton() baton {
	b, none := make(baton, 1), make(chan struct{})
	close(none)
	b <- none
	return b
}

// mapAll is one of a map's workers. It forwards its batches itself, in the order of taking, since each hand-off wakes a thread.
func (s *Stage) mapAll(ctx context.Context, b baton) error {
	for {
		earlierLeft := <-b
		batches, left := s.queue.pop(ctx, 0), make(chan struct{})
		b <- left
		if batches == nil {
			return nil
		}
		out, dropped, err := s.Mapper.Map(ctx, batches[0].messages)
		select {
		case <-earlierLeft:
		case <-ctx.Done():
			return nil
		}
		if err != nil {
			return err
		}
		s.forwardMapped(ctx, batches[0], out, dropped)
		close(left)
	}
}

func (s *Stage) forwardMapped(ctx context.Context, from batch, out []event.Message, dropped int) {
	s.in.Add(int64(len(from.messages)))
	s.dropped.Add(int64(dropped))
	r := from.tracker
	if mapper, ok := s.Mapper.(recycler); ok {
		r = r.forSlice(func() { mapper.Recycle(out) })
		from.tracker.release()
	}
	s.forward(ctx, out, r)
	r.release()
}

// orderer is a [Mapper] that may need its batches one after another.
type orderer interface {
	IsOrdered() bool
}
