package node

import (
	"github.com/numastash/numastash/pkg/config"
)

// Outline is a filter or a step of a chain, as it was written.
type Outline struct {
	// ID names it in traces and failure reasons. DefaultID is what that is without the option, such as 3.then.1-mutate.
	ID, DefaultID string
	Definition    *Definition
	// Options is null for a vertex's own filter, whose options are variables.
	Options config.Block
	// Filter may be nil, or half made, if the options are wrong.
	Filter Filter
	// Steps lacks those that are too wrong to be made.
	Steps []*Outline
}

type writtenStep struct {
	defaultID string
	options   config.Block
}

// Outline describes the filter of a host that is [Host].Checking.
func (m *Mapper) Outline() *Outline {
	return m.step.outline()
}

func (s *Step) outline() *Outline {
	o := &Outline{ID: s.id, DefaultID: s.written.defaultID, Definition: s.definition, Options: s.written.options, Filter: s.filter}
	for _, inner := range s.traits.Steps {
		if inner != nil {
			o.Steps = append(o.Steps, inner.outline())
		}
	}
	return o
}
