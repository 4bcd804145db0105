package flow

import (
	"context"
	"log/slog"
	"math/bits"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// forward gives a stage's outputs to the edges that take them.
func (s *Stage) forward(ctx context.Context, messages []event.Message, r *ackTracker) {
	if s.Observer == nil {
		s.route(ctx, messages, r)
		return
	}
	for one := range slices.Chunk(messages, 1) {
		done := s.Observer.Emit(&one[0])
		s.route(ctx, one, r)
		done()
	}
}

func (s *Stage) route(ctx context.Context, messages []event.Message, r *ackTracker) {
	routed, failed := make([]bool, len(messages)), 0
	for i := range messages {
		if messages[i].Failed() {
			failed++
		}
	}
	s.out.Add(int64(len(messages)))
	s.failed.Add(int64(failed))
	if r.epoch != nil {
		r.epoch.observe(s, messages)
	}
	for i, edge := range s.Edges {
		taken := s.choose(edge, messages, routed)
		for j := 0; s.Watch != nil && j < len(taken); j++ {
			s.Watch(i, taken[j])
		}
		if edge.DiscardWhenFull {
			free := min(edge.To.queue.free(), len(taken))
			s.dropped.Add(int64(len(taken) - free))
			taken = taken[:free]
		}
		s.tap(edge.To, taken)
		waits := !edge.closesCycle && !edge.DiscardWhenFull
		switch {
		case r.epoch == nil || !edge.leadsToReducer:
			edge.To.accept(ctx, taken, r, waits)
		case edge.To.Reducer != nil:
			r.epoch.arrive(edge.To, r.path+string(rune(i)), taken)
		default:
			branch := r.inner(func() {})
			branch.path += string(rune(i))
			edge.To.accept(ctx, taken, branch, waits)
			branch.release()
		}
	}
	for i, isRouted := range routed {
		if !isRouted {
			s.reportUnrouted(&messages[i])
		}
	}
}

func (s *Stage) reportUnrouted(m *event.Message) {
	soFar := s.unrouted.Add(1)
	if s.Log == nil || bits.OnesCount64(uint64(soFar)) > 1 { // a line each time that the count has doubled
		return
	}
	attributes := []slog.Attr{slog.String("vertex", s.Name), slog.Int64("so_far", soFar)}
	if mapper, ok := s.Mapper.(*node.Mapper); !ok || !mapper.Masks() {
		attributes = append(attributes, slog.Any("tags", m.Tags))
	}
	s.Log.LogAttrs(context.Background(), slog.LevelWarn, "no edge takes an event, so it is discarded, as on a cluster", attributes...)
}

// choose shares the slice for as long as the edge takes every message.
func (s *Stage) choose(edge Edge, messages []event.Message, routed []bool) []event.Message {
	taken := messages[:0:0]
	for i := range messages {
		if s.FirstEdgeOnly && routed[i] || edge.Takes != nil && !edge.Takes(messages[i].Tags) {
			continue
		}
		routed[i] = true
		if len(taken) == i {
			taken = messages[: i+1 : i+1]
		} else {
			taken = append(taken, messages[i])
		}
	}
	return taken
}

func (s *Stage) accept(ctx context.Context, messages []event.Message, r *ackTracker, blocks bool) {
	for chunk := range slices.Chunk(messages, s.BatchSize) {
		s.queue.push(ctx, newBatch(chunk, r), blocks)
	}
}
