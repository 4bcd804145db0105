package flow

import (
	"context"
	"runtime"

	"github.com/numastash/numastash/pkg/event"
)

// job is one batch in a map.
type job struct {
	from    batch
	out     []event.Message
	dropped int
	err     error
	done    chan struct{}
}

// mapInTurn maps one batch after another.
func (s *Stage) mapInTurn(ctx context.Context) error {
	for batches := s.queue.pop(ctx, 0); batches != nil; batches = s.queue.pop(ctx, 0) {
		j := &job{from: batches[0]}
		if s.Observer.Enter(&j.from.messages[0]) {
			j.out, j.dropped, j.err = s.Mapper.Map(ctx, j.from.messages)
		}
		if j.err != nil {
			return j.err
		}
		s.forwardMapped(ctx, j)
		s.Observer.Exit()
	}
	return nil
}

// mapAll maps as many batches at once as there are cores, and forwards them in order.
func (s *Stage) mapAll(ctx context.Context) error {
	jobs := make(chan *job, runtime.GOMAXPROCS(0))
	go func() {
		defer close(jobs)
		for batches := s.queue.pop(ctx, 0); batches != nil; batches = s.queue.pop(ctx, 0) {
			j := &job{from: batches[0], done: make(chan struct{})}
			select {
			case jobs <- j:
			case <-ctx.Done():
				return
			}
			go func() {
				defer close(j.done)
				j.out, j.dropped, j.err = s.Mapper.Map(ctx, j.from.messages)
			}()
			if mapper, ok := s.Mapper.(orderer); ok && mapper.IsOrdered() {
				<-j.done
			}
		}
	}()
	for j := range jobs {
		<-j.done
		if j.err != nil {
			return j.err
		}
		s.forwardMapped(ctx, j)
	}
	return nil
}

func (s *Stage) forwardMapped(ctx context.Context, j *job) {
	s.in.Add(int64(len(j.from.messages)))
	s.dropped.Add(int64(j.dropped))
	r, out := j.from.tracker, j.out
	if mapper, ok := s.Mapper.(recycler); ok {
		r = r.forSlice(func() { mapper.Recycle(out) })
		j.from.tracker.release()
	}
	s.forward(ctx, out, r)
	r.release()
}

// orderer is a [Mapper] that may need its batches one after another.
type orderer interface {
	IsOrdered() bool
}
