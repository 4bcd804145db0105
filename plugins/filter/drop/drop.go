// Package drop is the filter that drops every event.
package drop

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "drop",
	Summary: "Drops every event, for use under a condition in a chain.",
}, build)

func build(struct{}, *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		e.Drop()
		return nil
	}), nil
}
