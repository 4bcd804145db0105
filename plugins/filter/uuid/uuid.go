// Package uuid is the filter that gives an event a random UUID.
package uuid

import (
	"context"

	"github.com/google/uuid"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "uuid",
	Summary: "Sets a field to a random UUID.",
}, build)

type settings struct {
	Target    event.Ref `required:"true" desc:"Where the UUID goes."`
	Overwrite bool      `desc:"Whether it replaces a value that is there."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	if !s.Overwrite && e.Stored(s.Target).Kind() > event.Null {
		return nil
	}
	return e.Set(s.Target, e.NewString(uuid.NewString()))
}
