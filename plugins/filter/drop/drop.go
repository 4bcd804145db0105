// Package drop is the filter that drops every event.
package drop

import (
	"context"
	_ "embed"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "drop",
	Summary: "Drops every event, for use under a condition in a chain.",
	Doc:     doc,
}, build)

func build(struct{}, *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		e.Drop()
		return nil
	}), nil
}
