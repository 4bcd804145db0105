// Package clone is the filter that makes copies of an event.
package clone

import (
	"context"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "clone",
	Summary: "Passes an event on, and a named copy of it for each of some names.",
}, build)

type settings struct {
	Clones config.List[string] `required:"true" desc:"A name for each copy. It goes into the field type, or under the Elastic Common Schema into the tags."`
	node.ECS
}

type filter struct {
	names    []string
	usesTags bool
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{names: s.Clones, usesTags: s.UsesECS(setup)}
	setup.Traits.Undecorated = func(output int) bool { return output == 0 }
	if f.usesTags {
		setup.Traits.Tags = node.Tags(s.Clones)
	}
	return f, nil
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	if _, err := e.Derive(nil); err != nil {
		return err
	}
	for _, name := range f.names {
		clone, err := e.Derive(nil)
		if err != nil {
			return err
		}
		if f.usesTags {
			clone.AddTag(name)
		} else {
			clone.Root().Put("type", e.NewString(name))
		}
	}
	return nil
}
