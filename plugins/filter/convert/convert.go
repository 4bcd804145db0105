// Package convertfilter is the filter that changes one field's type.
package convertfilter

import (
	"context"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "convert",
	Summary: "Changes a field's type.",
}, build)

type settings struct {
	Field   event.Ref    `required:"true" desc:"The field to convert. If it is an array, each element is converted."`
	Type    convert.Type `required:"true" desc:"The new type: string, integer, long, float, double, boolean, integer_eu or float_eu."`
	Default string       `desc:"The value to use where the field cannot be converted. The event is then not tagged as a failure."`
	convert.Missing
}

func build(s settings, _ *node.Setup) (_ node.Filter, err error) {
	if s.Default != "" {
		s.Type, err = s.Type.Or(s.Default)
	}
	s.Type = s.Nullable(s.Type)
	return node.FilterFunc(s.apply), config.Wrong("DEFAULT", err)
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	if err := edit.Convert(e, s.Field, s.Type); err != nil {
		return fmt.Errorf("%s: %w", s.Field, err)
	}
	return nil
}
