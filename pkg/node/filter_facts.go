package node

import (
	"context"
	"errors"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

func (s *Step) connectors() (all []func(context.Context) error) {
	for _, step := range s.all() {
		if connector, ok := step.filter.(Connector); ok {
			all = append(all, func(ctx context.Context) error { return s.variables.RedactError(connector.Connect(ctx)) })
		}
	}
	return all
}

func (s *Step) labels() (labels []string) {
	for _, step := range s.all() {
		labels = append(labels, step.traits.Labels...)
	}
	return labels
}

// Failures lists the sets of Numaflow tags with which a failed event can leave the step.
// A chain with wrong settings may hold a nil step, which has none.
func (s *Step) Failures() [][]string {
	if s == nil || s.drops() {
		return nil
	}
	var sets [][]string
	for _, inner := range s.traits.Steps {
		for _, tags := range inner.Failures() {
			sets = append(sets, append(tags, s.common.TagOnFailure...))
		}
	}
	if tags := s.failureTags(); len(tags) > 0 {
		sets = append(sets, append(slices.Clone(tags), event.FailureLabel))
	}
	return sets
}

// Failures lists the sets of Numaflow tags with which a failed event can leave the vertex.
func (m *Mapper) Failures() [][]string {
	sets := m.step.Failures()
	if m.link == Buffer && !m.step.drops() {
		sets = append(sets, parts.Tags())
	}
	return sets
}

// Labels lists those that the filter, or any step inside it, is known to give.
func (m *Mapper) Labels() []string {
	return m.step.labels()
}

// Connector returns what tries the servers of the filter and of the steps inside it, or nil if they have none.
func (m *Mapper) Connector() func(context.Context) error {
	connectors := m.step.connectors()
	if connectors == nil {
		return nil
	}
	return func(ctx context.Context) (err error) {
		for _, connect := range connectors {
			err = errors.Join(err, connect(ctx))
		}
		return err
	}
}
