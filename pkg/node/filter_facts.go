package node

import (
	"context"
	"errors"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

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
	return m.step.failuresOver(m.link)
}

func (s *Step) failuresOver(link Link) [][]string {
	if link == Buffer && !s.drops() {
		return append(s.Failures(), parts.Tags())
	}
	return s.Failures()
}

// Labels lists those that the filter, or any step inside it, is known to give.
func (m *Mapper) Labels() (labels []string) {
	for _, step := range m.step.all() {
		labels = append(labels, step.traits.Labels...)
	}
	return labels
}

// Connector returns what tries the servers of the filter and of the steps inside it, or nil if they have none.
func (m *Mapper) Connector() func(context.Context) error {
	steps := slices.DeleteFunc(m.step.all(), func(step *Step) bool {
		_, connects := step.filter.(Connector)
		return !connects
	})
	if len(steps) == 0 {
		return nil
	}
	return func(ctx context.Context) (err error) {
		for _, step := range steps {
			err = errors.Join(err, step.filter.(Connector).Connect(ctx))
		}
		return m.step.variables.RedactError(err)
	}
}

// Remembers reports whether what the filter, or a step inside it, does to one event depends on earlier ones.
func (m *Mapper) Remembers() bool {
	return m.ordered || slices.ContainsFunc(m.step.all(), func(s *Step) bool { return s.definition.OneReplica })
}
