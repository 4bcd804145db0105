// Package fill is the filter that replaces missing values.
package fill

import (
	"context"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
	"github.com/numastash/numastash/plugins/internal/fill"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "fill",
	Summary: "Replaces absent, null and empty values with a constant, a variable or a formula's result.",
}, build)

type settings struct {
	Fields config.Map[event.Ref, fill.RowMethod] `required:"true" desc:"Each field, and what it gets if it is missing."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s settings) apply(_ context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	var failures edit.Failures
	for _, field := range s.Fields {
		if fill.IsMissing(e.Stored(field.Key)) {
			failures.Add("cannot fill", field.Key.String(), field.Value.Set(e, field.Key))
		}
	}
	return failures.Err()
}
