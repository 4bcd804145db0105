// Package key is the filter that sets a message's Numaflow keys.
package key

import (
	"context"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "key",
	Summary: "Sets Numaflow's keys from fields.",
}, build)

type settings struct {
	Fields config.List[event.Ref] `required:"true" desc:"The fields whose values become the keys, in order."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s settings) apply(_ context.Context, e *event.Event) error {
	keys := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		value := e.Get(field)
		if !value.IsScalar() {
			return fmt.Errorf("%s is %s, so it cannot be a key", field, value.Kind())
		}
		keys[i] = value.Text()
	}
	e.SetKeys(keys)
	return nil
}
