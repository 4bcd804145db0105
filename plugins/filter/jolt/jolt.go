// Package jolt is the filter that reshapes the payload by a Jolt specification.
package jolt

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/filter/jolt/internal/jolt"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "jolt",
	Summary:      "Reshapes JSON by a Jolt specification.",
	Parses:       true,
	WholePayload: true,
}, build)

type settings struct {
	Spec    config.Document `required:"true" verbatim:"true" desc:"The chain: a list of operations, each with its spec."`
	Context config.Document `desc:"An object whose values a modify reads with ^."`
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	var wrongContext error
	if kind := s.Context.Value().Kind(); kind != event.Absent && kind != event.Object {
		wrongContext = config.Wrongf("CONTEXT", "is %s, not an object", kind)
	}
	if s.Spec.Value() == nil {
		return nil, wrongContext
	}
	chain, err := jolt.Compile(s.Spec.Value(), s.Context.Value(), setup.MaxRecordBytes)
	if err != nil {
		return nil, errors.Join(config.Wrong("SPEC", err), wrongContext)
	}
	for _, warning := range chain.Warnings {
		setup.Log.Warn("jolt skips a function for the next in its list", "reason", warning)
	}
	return filter{chain}, wrongContext
}

type filter struct {
	chain *jolt.Chain
}

func (f filter) Apply(_ context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	payload, err := e.Payload()
	if err != nil {
		return fmt.Errorf("the payload is %w", err)
	}
	result, err := f.chain.Apply(e.Arena, payload)
	if err == nil && result != payload {
		e.SetPayload(result)
	}
	return err
}
