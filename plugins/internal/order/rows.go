package order

import (
	"github.com/numastash/numastash/pkg/event"
)

// Groups gathers members by the values of some fields. Values are the same as [AppendIdentity] has it.
type Groups[Member any] struct {
	By []event.Ref
	// All has each group's members. The groups are in the order of their first ones.
	All [][]Member

	places   map[string]int
	identity []byte
}

// Add puts a member into an event's group.
func (g *Groups[Member]) Add(e *event.Event, member Member) {
	g.identity = g.identity[:0]
	for _, field := range g.By {
		g.identity = AppendIdentity(g.identity, e.Get(field))
	}
	place, known := g.places[string(g.identity)]
	if !known {
		if g.places == nil {
			g.places = map[string]int{}
		}
		place, g.All = len(g.All), append(g.All, nil)
		g.places[string(g.identity)] = place
	}
	g.All[place] = append(g.All[place], member)
}
