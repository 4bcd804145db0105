package node

import (
	"context"
	"errors"

	"github.com/numastash/numastash/pkg/event"
)

// Stub stands in for a filter in test and trace. The common options of its step still apply.
type Stub struct {
	// Fields are set in each event, unless there is a Failure.
	Fields  []StubField
	Failure string
}

// StubField is a field that a [Stub] sets.
type StubField struct {
	Name  event.Ref
	Value *event.Value
}

// Stubs are by one of the names in [Mapper.StepNames].
type Stubs map[string]*Stub

// Apply sets the fields, or fails.
func (s *Stub) Apply(_ context.Context, e *event.Event) error {
	if s.Failure != "" {
		return errors.New(s.Failure)
	}
	for _, field := range s.Fields {
		if err := e.Set(field.Name, e.Adopt(field.Value)); err != nil {
			return err
		}
	}
	return nil
}

// names returns those by which a stub can mean the step, the most exact first.
func (s *Step) names(vertex string) []string {
	return []string{vertex + "/" + s.id, s.id, s.definition.Name}
}

// StepNames lists the names of the filter and its steps: each one's id, also after the vertex and a slash, and its filter's name.
func (m *Mapper) StepNames() (names []string) {
	for _, step := range m.step.all() {
		names = append(names, step.names(m.vertexName)...)
	}
	return names
}

// useStub puts the host's stub in the place of a step's filter, if there is one.
func (s *Setup) useStub(step *Step) bool {
	for _, name := range step.names(s.Place.Vertex) {
		if stub := s.host.Stubs[name]; stub != nil {
			step.filter, step.traits = stub, Traits{FilterTraits: FilterTraits{FailureTag: step.traits.FailureTag}}
			return true
		}
	}
	return false
}
