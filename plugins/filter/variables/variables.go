// Package variables is the filter that gives variables new values.
package variables

import (
	"context"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
	"github.com/numastash/numastash/plugins/internal/fill"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "variables",
	Summary: "Sets variables that travel with the event, for #{name} in later templates.",
}, build)

type settings struct {
	Set config.Map[variable, fill.Method] `required:"true" desc:"Each variable, and its new value."`
}

type variable struct {
	name  string
	field event.Ref
}

func (v *variable) UnmarshalText(text []byte) error {
	v.name, v.field = string(text), event.VariableRef(string(text))
	if !event.IsVariableName(v.name) {
		return fmt.Errorf("%q is no name: start with a letter or _, and go on with those, digits, . and -", text)
	}
	return nil
}

func (variable) Syntax() string { return "name" }

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s settings) apply(_ context.Context, e *event.Event) error {
	var failures edit.Failures
	for _, set := range s.Set {
		failures.Add("cannot set", set.Key.name, set.Value.Set(e, set.Key.field))
	}
	return failures.Err()
}
