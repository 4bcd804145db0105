package replay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/node"
)

// Summary is what became of the letters.
type Summary struct {
	replayed, repeats, failed, left atomic.Int64

	mu      sync.Mutex
	reasons []error // of the first that were left
}

const maxReasons = 20

// leave notes a letter that is not replayed.
func (s *Summary) leave(reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.left.Add(1) <= maxReasons {
		s.reasons = append(s.reasons, reason)
	}
}

// watch counts each failure where it ends: on its way into a sink, or in a sink's answer.
func (s *Summary) watch(stages []*flow.Stage) {
	for _, stage := range stages {
		if stage.Sink != nil {
			stage.Sink = rejectionCounter{stage.Sink, &s.failed}
			continue
		}
		stage.Watch = func(edge int, m event.Message) {
			if stage.Source == nil && stage.Edges[edge].To.Sink != nil && m.Failed() && !parts.IsLater(m.Payload) {
				s.failed.Add(1)
			}
		}
	}
}

type rejectionCounter struct {
	flow.Sink
	count *atomic.Int64
}

func (c rejectionCounter) Write(ctx context.Context, batch []event.Message) ([]node.Result, error) {
	results, err := c.Sink.Write(ctx, batch)
	for _, result := range results {
		if result.Status != node.Failed && result.Reason != "" {
			c.count.Add(1)
		}
	}
	return results, err
}

func (s *Summary) String() string {
	text := fmt.Sprintf("%d replayed, %d failed again, %d not replayed", s.replayed.Load(), s.failed.Load(), s.left.Load())
	if repeats := s.repeats.Load(); repeats > 0 {
		text += fmt.Sprintf(", %d skipped as repeats", repeats)
	}
	return text
}

// Err is nil if every letter was replayed, and none failed again.
func (s *Summary) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := errors.Join(s.reasons...)
	if more := s.left.Load() - maxReasons; more > 0 {
		err = errors.Join(err, fmt.Errorf("%d more were not replayed", more))
	}
	if s.failed.Load() > 0 {
		err = errors.Join(err, errors.New("some events have failed again, and went where this pipeline's failures go"))
	}
	return err
}
