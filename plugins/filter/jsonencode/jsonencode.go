// Package jsonencode is the filter that writes a field as a text of JSON.
package jsonencode

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "json_encode",
	Summary:    "Writes a field's value as a text of JSON.",
	FailureTag: "_jsongeneratefailure",
}, build)

type settings struct {
	Source event.Ref `required:"true" desc:"The field to write."`
	Target event.Ref `desc:"Where the text goes. Without it, the text replaces the field."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	if s.Target.IsZero() {
		s.Target = s.Source
	}
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		return e.Set(s.Target, e.NewString(e.Build(e.Get(s.Source).AppendJSON)))
	}), nil
}
