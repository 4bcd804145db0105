// Package rename is the filter that renames one field.
package rename

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "rename",
	Summary: "Renames a field.",
}, build)

type settings struct {
	Source    event.Ref `required:"true" desc:"The field to rename."`
	Target    event.Ref `required:"true" desc:"Its new name."`
	Overwrite bool      `desc:"Whether a field that has that name is replaced. If not, the event passes untouched."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	if e.Get(s.Source) == nil || !s.Overwrite && e.Stored(s.Target) != nil {
		return node.ErrSkip
	}
	return e.Move(s.Source, s.Target)
}
