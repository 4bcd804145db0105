// Package coerce is the filter that fills a null field.
package coerce

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "coerce",
	Summary: "Replaces a null with a default.",
}, build)

type settings struct {
	Field   event.Ref      `required:"true" desc:"The field, which must be there and null."`
	Default event.Template `required:"true" desc:"The text that it gets."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		return edit.Coerce(e, s.Field, s.Default)
	}), nil
}
