package flow_test

import (
	"context"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
)

type reusingCounter struct {
	counter
	reuses bool
}

func (c *reusingCounter) ReuseMemory() { c.reuses = true }

type passing struct{ keepsNothing bool }

func (p passing) KeepsNothing() bool { return p.keepsNothing }

func (passing) Map(_ context.Context, batch []event.Message) ([]event.Message, int, error) {
	return batch, 0, nil
}

type forgettingStore struct{ store }

func (*forgettingStore) KeepsNothing() bool { return true }

func TestASourceReusesMemoryOnlyIfNothingKeepsAMessage(t *testing.T) {
	for name, c := range map[string]struct {
		change func(filter, sink *flow.Stage)
		want   bool
	}{
		"all say so":           {func(_, _ *flow.Stage) {}, true},
		"a filter does not":    {func(filter, _ *flow.Stage) { filter.Mapper = passing{} }, false},
		"a sink does not tell": {func(_, sink *flow.Stage) { sink.Sink = &store{} }, false},
		"an edge is watched":   {func(filter, _ *flow.Stage) { filter.Watch = func(int, event.Message) {} }, false},
		"an edge is tapped":    {func(filter, _ *flow.Stage) { filter.Tap = func(*flow.Stage, []event.Message) {} }, false},
	} {
		source := &reusingCounter{counter: counter{total: 3}}
		sink := &flow.Stage{Sink: &forgettingStore{}}
		filter := &flow.Stage{Mapper: passing{keepsNothing: true}, Edges: []flow.Edge{{To: sink}}}
		c.change(filter, sink)
		err := flow.Run(t.Context(), t.Context(), []*flow.Stage{{Source: source, Edges: []flow.Edge{{To: filter}}}, filter, sink})
		if err != nil || source.reuses != c.want {
			t.Errorf("where %s, reuse is %v (%v)", name, source.reuses, err)
		}
	}
}
