// Package strip is the filter that removes the white space around texts.
package strip

import (
	"context"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "strip",
	Summary: "Removes the white space at both ends of fields.",
}, build)

type settings struct {
	Fields config.List[event.Ref] `required:"true" desc:"The fields to strip."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	var failures edit.Failures
	for _, field := range s.Fields {
		failures.Add("strip", field.String(), edit.Strip(e, field))
	}
	return failures.Err()
}
