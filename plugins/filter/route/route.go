// Package route is the filter that labels events by conditions, for edges to choose from.
package route

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "route",
	Summary: "Gives each event the Numaflow tags of the rules that it meets.",
}, build)

type settings struct {
	Rules   config.Map[string, condition.Condition] `required:"true" desc:"Each Numaflow tag with its condition, in order."`
	Mode    string                                  `default:"all" oneof:"all,first" desc:"Whether an event gets the tag of every rule that it meets, or of the first."`
	Default string                                  `default:"unmatched" desc:"The Numaflow tag of an event that meets no rule."`
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	var errs config.Checks
	for _, rule := range s.Rules {
		setup.Traits.Labels = append(setup.Traits.Labels, rule.Key)
		errs.WrongIf(rule.Key == "", "RULES", "the tag for %s is empty", rule.Value)
	}
	setup.Traits.Labels = append(setup.Traits.Labels, s.Default)
	errs.WrongIf(s.Default == "", "DEFAULT", "must not be empty")
	return &s, errors.Join(errs...)
}

func (s *settings) Apply(_ context.Context, e *event.Event) (failure error) {
	isDecided := false
	for i := range s.Rules {
		rule := &s.Rules[i]
		holds, err := rule.Value.Holds(e)
		if holds {
			e.Label(rule.Key)
		} else if err != nil && failure == nil {
			failure = fmt.Errorf("%s: %w", rule.Key, err)
		}
		isDecided = isDecided || holds || err != nil
		if isDecided && s.Mode == "first" {
			break
		}
	}
	if !isDecided {
		e.Label(s.Default)
	}
	return failure
}
