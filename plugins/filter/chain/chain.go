// Package chain is the filter that runs other filters, one after another, on one parsed event.
package chain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "chain",
	Summary:      "Runs many filters in one vertex, with if, then and else.",
	WholePayload: true,
}, build)

type settings struct {
	Steps     document `verbatim:"true" desc:"The filters to run, in order, each with its options in lower case."`
	StepsFile string   `file:"true" desc:"A YAML file that holds those steps, in place of STEPS. It is read at start-up."`
}

// document is the steps as written. Unlike a [config.List] it is always YAML, so it may start with a comment.
type document struct {
	config.Block
}

func (d *document) Decode(text string) error {
	parsed, err := config.Parse(text)
	if err != nil {
		return err
	}
	return d.UnmarshalYAML(parsed)
}

func (d *document) read(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file %s is %w", path, node.ErrNotHere)
	}
	if err != nil {
		return err
	}
	return d.Decode(string(text))
}

func (document) SettingType() config.Type {
	return config.Type{Kind: config.KindList, Item: &config.Type{Kind: config.KindAny, Name: "steps"}}
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	option := "STEPS"
	switch {
	case s.StepsFile != "" && setup.Given(option):
		return nil, config.Wrongf("STEPS_FILE", "%s is set too", setup.Name(option))
	case s.StepsFile != "":
		option = "STEPS_FILE"
		if err := s.Steps.read(s.StepsFile); err != nil {
			return nil, config.Wrong(option, err)
		}
	case !setup.Given(option):
		return nil, config.Wrongf(option, "is %w, and neither is %s", config.ErrUnset, setup.Name("STEPS_FILE"))
	}
	steps, err := readSteps(setup, s.Steps.Block, "")
	if len(steps) == 0 {
		return nil, config.Wrongf(option, "must not be empty")
	}
	setup.Traits.Steps, setup.Traits.KeepsNothing = steps, true
	return steps, config.Wrong(option, err)
}

type sequence []*node.Step

func (s sequence) Apply(ctx context.Context, e *event.Event) error {
	for _, step := range s {
		var err error
		if e.IsOnlyOutput() {
			err = step.Apply(ctx, e)
		} else {
			err = applyToOutputs(ctx, step, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func applyToOutputs(ctx context.Context, step *node.Step, e *event.Event) error {
	for out := range e.Outputs {
		if err := step.Apply(ctx, out); err != nil {
			return err
		}
	}
	return nil
}

// branch chooses steps. If its condition fails, it runs neither side.
type branch struct {
	condition       condition.Condition
	written         string // the condition, before its variables are read
	then, otherwise sequence
	tracer          node.Tracer
}

// Condition is for those who show the chain.
func (b *branch) Condition() string {
	return b.written
}

func (b *branch) Apply(ctx context.Context, e *event.Event) error {
	holds, err := b.condition.Holds(e)
	if b.tracer != nil && err == nil {
		b.tracer.NoteLater(func() []string { return []string{fmt.Sprint(b.condition, " is ", holds)} })
	}
	switch {
	case err != nil:
		return err
	case holds:
		return b.then.Apply(ctx, e)
	default:
		return b.otherwise.Apply(ctx, e)
	}
}
