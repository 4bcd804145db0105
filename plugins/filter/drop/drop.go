// Package drop is the filter that drops events.
package drop

import (
	"context"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/chance"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "drop",
	Summary: "Drops every event, or a share of them, for use under a condition in a chain.",
}, build)

type settings struct {
	Percentage float64 `default:"100" desc:"How many of a hundred events are dropped. They are chosen as by the sample filter."`
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if s.Percentage < 0 || s.Percentage > 100 {
		return nil, config.Wrongf("PERCENTAGE", "must be from 0 to 100")
	}
	setup.Traits.KeepsNothing = true
	draws := chance.New(0, setup)
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		if s.Percentage == 100 || draws.OfEvent(e)*100 < s.Percentage {
			e.Drop()
		}
		return node.ErrSkip
	}), nil
}
