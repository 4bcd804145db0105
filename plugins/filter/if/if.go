// Package iffilter is the filter that lets through the events that meet a condition.
package iffilter

import (
	"context"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "if",
	Summary: "Lets through the events that meet a condition, and drops or labels the rest.",
}, build)

type settings struct {
	Condition condition.Condition `required:"true" desc:"What an event must meet."`
	Then      string              `default:"then" desc:"The Numaflow tag of an event that meets it."`
	Else      string              `desc:"The Numaflow tag of the other events. Without it they are dropped."`
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.KeepsNothing = true
	setup.Traits.Labels = []string{s.Then}
	if s.Else != "" {
		setup.Traits.Labels = []string{s.Then, s.Else}
	}
	if s.Then == "" {
		return nil, config.Wrongf("THEN", "must not be empty")
	}
	return &s, nil
}

func (s *settings) Apply(_ context.Context, e *event.Event) error {
	holds, err := s.Condition.Holds(e)
	switch {
	case err != nil:
		return err
	case holds:
		e.Label(s.Then)
	case e.Unparsed():
		return node.ErrUnparsed
	case s.Else != "":
		e.Label(s.Else)
	default:
		e.Drop()
	}
	return nil
}
