// Package drop is the filter that drops events.
package drop

import (
	"context"
	"math/rand/v2"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "drop",
	Summary: "Drops every event, or a share of them, for use under a condition in a chain.",
}, build)

type settings struct {
	Percentage float64 `default:"100" desc:"How many of a hundred events are dropped. Each is chosen at random."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	if s.Percentage < 0 || s.Percentage > 100 {
		return nil, config.Wrongf("PERCENTAGE", "must be from 0 to 100")
	}
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		if rand.Float64()*100 < s.Percentage {
			e.Drop()
		}
		return node.ErrSkip
	}), nil
}
