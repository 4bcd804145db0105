package pipeline

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
)

// positionOfProblem returns where a wrong setting is written: its variable or, inside a chain, its step and there its option.
func (c *Container) positionOfProblem(problem *config.Problem) config.Position {
	at := c.positionOf(problem.Name)
	inStep, isInStep := errors.AsType[*config.StepProblem](problem.Err)
	if !isInStep {
		return at
	}
	steps, firstLine := c.stepsAsWritten(problem.Name)
	step := follow(steps, strings.Split(inStep.Position, "."))
	if step == nil {
		return at
	}
	at.Line = firstLine + step.Line
	if option, isNamed := errors.AsType[*config.Problem](inStep.Err); isNamed && step.Kind == yaml.MappingNode && len(step.Content) == 2 {
		if key := keyOf(step.Content[1], option.Name); key != nil {
			at.Line = firstLine + key.Line
		}
	}
	return at
}

// stepOf returns the position of the step that an error is about, or "".
func stepOf(err error) string {
	if inStep, isInStep := errors.AsType[*config.StepProblem](err); isInStep {
		return inStep.Position
	}
	return ""
}

// StepLines returns what gives the line of the step at a position, or 0 where that is not known.
func (c *Container) StepLines() func(position string) int {
	steps, firstLine := c.stepsAsWritten("CHAIN_STEPS")
	return func(position string) int {
		if step := follow(steps, strings.Split(position, ".")); step != nil {
			return firstLine + step.Line
		}
		return 0
	}
}

// stepsAsWritten returns those of the short form, or those in a variable that is written as a block and the line before them.
func (c *Container) stepsAsWritten(name string) (steps *yaml.Node, line int) {
	if c.steps != nil {
		return c.steps, 0
	}
	i := slices.IndexFunc(c.Env, func(v envVar) bool { return v.Name == name })
	if _, isOverridden := c.overridden[name]; i < 0 || isOverridden || c.Env[i].blockLine == 0 {
		return nil, 0
	}
	steps, _ = config.Parse(c.Env[i].Value) // or the chain would have found no step
	return steps, c.Env[i].blockLine
}

// follow returns the step at a position such as 3.then.1, or nil.
func follow(n *yaml.Node, position []string) *yaml.Node {
	for _, part := range position {
		n = config.Resolve(n)
		number, err := strconv.Atoi(part)
		switch {
		case n == nil:
			return nil
		case err == nil && n.Kind == yaml.SequenceNode && number <= len(n.Content):
			n = n.Content[number-1]
		case err != nil && keyOf(n, part) != nil:
			n = n.Content[slices.Index(n.Content, keyOf(n, part))+1]
		default:
			return nil
		}
	}
	return n
}

// keyOf returns a mapping's own key of a name, or nil.
func keyOf(mapping *yaml.Node, name string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, name) {
			return mapping.Content[i]
		}
	}
	return nil
}
