// Package copyfilter is the filter that copies one field.
package copyfilter

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "copy",
	Summary: "Copies a field.",
}, build)

type settings struct {
	Source    event.Ref `required:"true" desc:"The field to copy."`
	Target    event.Ref `required:"true" desc:"The name of the copy."`
	Overwrite bool      `desc:"Whether a field that has that name is replaced. If not, the event passes untouched."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	if e.Get(s.Source).Kind() <= event.Null || !s.Overwrite && e.Stored(s.Target) != nil {
		return node.ErrSkip
	}
	return edit.Copy(e, s.Source, s.Target)
}
