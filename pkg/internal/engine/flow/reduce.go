package flow

import (
	"context"
	"log/slog"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/state"
)

// Reducer is a reduce vertex.
type Reducer struct {
	Windows *window.Set
	// Node tags the late events, and knows how much memory the windows take if they are in this process.
	Node *node.Reduction
	// IsRemote says that they are in another.
	IsRemote bool
	// Store, if there is one, keeps the log of the open windows. An unbounded source needs it.
	Store state.Store
	Log   *slog.Logger

	sources      []*timedSource // whose events come here without passing another reducer
	reducers     []*Stage       // whose outputs do
	payloadBytes int64          // of all events so far
}

// emitDuring forwards what some work emits, and waits until that is stored or at the next reducers.
func (s *Stage) emitDuring(ctx context.Context, r *epoch, work func(node.Emit) error) error {
	out := outputs{ctx: ctx, from: s, tracker: r.begin()}
	out.tracker.path = s.Name
	if err := work(out.add); err != nil {
		return err
	}
	out.flush()
	out.tracker.release()
	return r.await(ctx)
}

// reduce adds an epoch's events, and closes what the watermark has then passed.
func (s *Stage) reduce(ctx context.Context, arrivals []arrival, emit node.Emit) error {
	for _, a := range arrivals {
		s.in.Add(int64(len(a.messages)))
		for i := range a.messages {
			if err := s.addToWindows(ctx, &a.messages[i], emit); err != nil {
				return err
			}
		}
		event.RecycleBatch(a.messages)
	}
	return s.Reducer.Windows.Advance(ctx, s.Reducer.watermark(s.isCrowded()), emit)
}

func (s *Stage) addToWindows(ctx context.Context, m *event.Message, emit node.Emit) error {
	if s.Observer != nil {
		defer s.Observer.Exit()
		if !s.Observer.Enter(m) {
			return nil
		}
	}
	s.Reducer.payloadBytes += int64(len(m.Payload))
	late, err := s.Reducer.Windows.Add(ctx, m, emit)
	if !late {
		return err
	}
	s.late.Add(1)
	return s.Reducer.Node.Late(m, s.Reducer.Windows.Watermark().Time(), emit)
}

// isCrowded takes the worst for a remote reducer: that it keeps every event, as a group of its own.
func (s *Stage) isCrowded() bool {
	r := s.Reducer
	if r.IsRemote {
		return r.Node.WouldBeCrowded(int64(r.Windows.Len())+s.in.Load(), r.payloadBytes)
	}
	return r.Node.IsCrowded()
}

// watermark waits for the end of a bounded source, so that none of its events is late, for as long as memory allows.
func (r *Reducer) watermark(isCrowded bool) window.Mark {
	least := window.End
	for _, s := range r.sources {
		if s.hasEndAhead() && !isCrowded {
			return window.Unknown
		}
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
	tracker *ackTracker
	batch   []event.Message
	bytes   int
}

func (o *outputs) add(m event.Message) error {
	o.batch = append(o.batch, m)
	o.bytes += len(m.Payload)
	if len(o.batch) >= o.from.BatchSize || o.bytes >= maxQueueBytes {
		o.flush()
	}
	return o.ctx.Err()
}

func (o *outputs) flush() {
	if len(o.batch) > 0 {
		o.from.forward(o.ctx, o.batch, o.tracker)
		o.batch, o.bytes = nil, 0
	}
}
