package chain

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

var (
	_ node.GroupFilter = sequence(nil)
	_ node.GroupFilter = (*branch)(nil)
)

// ApplyToGroup takes all the events through one step before the next, as Logstash does with a batch.
func (s sequence) ApplyToGroup(ctx context.Context, events []*event.Event, errs []error) {
	for _, step := range s {
		step.ApplyToOutputs(ctx, events, errs)
	}
}

func (b *branch) ApplyToGroup(ctx context.Context, events []*event.Event, errs []error) {
	var then, otherwise []int
	for i, e := range events {
		switch holds, err := b.condition.Holds(e); {
		case err != nil:
			errs[i] = err
		case holds:
			then = append(then, i)
		default:
			otherwise = append(otherwise, i)
		}
	}
	b.then.applyToChosen(ctx, events, errs, then)
	b.otherwise.applyToChosen(ctx, events, errs, otherwise)
}

func (s sequence) applyToChosen(ctx context.Context, events []*event.Event, errs []error, places []int) {
	chosen, stops := make([]*event.Event, len(places)), make([]error, len(places))
	for i, at := range places {
		chosen[i] = events[at]
	}
	s.ApplyToGroup(ctx, chosen, stops)
	for i, at := range places {
		errs[at] = stops[i]
	}
}
