package short

import (
	"cmp"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// collectFailures has every node make dead letters, and leads those to their sink.
func (g *graph) collectFailures() {
	others := slices.Clone(g.vertices)
	letters := g.add(g.failures, Failures, wire.Sink)
	for _, v := range others {
		edges := g.edgesFrom(v)
		if v.kind == node.KindSource && slices.ContainsFunc(edges, func(e *edge) bool { return e.to.kind == node.KindSink }) {
			g.chainOf(v) // only a filter can tell what the source has failed on
		}
		if own := v.containers[wire.Sink]; own != nil && own.setDefault("ON_REJECT", "forward") {
			v.rejects = g.failures
			if g.failures.definition != nil {
				v.containers[wire.OnSuccessSink] = g.newContainer(g.failures, wire.OnSuccessSink)
			}
		}
		if c := cmp.Or(v.containers[wire.Map], v.containers[wire.Transformer]); c != nil {
			c.setDefault("ON_FAILURE", "dead_letter")
			g.leadLetters(v, cmp.Or(g.sealerOf(v), letters))
		}
	}
}

// leadLetters sends a vertex's dead letters to one other vertex, which may read its events too.
func (g *graph) leadLetters(from, to *vertex) {
	hasEdge := false
	for _, e := range g.edgesFrom(from) {
		if e.to == to {
			hasEdge = true
		} else {
			e.unless = append(e.unless, event.FailureLabel)
		}
	}
	if !hasEdge {
		g.edges = append(g.edges, &edge{line: g.failures.line, from: from, to: to, isForFailures: true})
	}
}

// sealerOf returns the nearest later vertex that may mask, or nil. Only that has a key for letters whose events are still plain.
func (g *graph) sealerOf(v *vertex) *vertex {
	for _, later := range g.after(v) {
		wouldCircle := v.mayMask() && slices.Contains(g.after(later), v)
		if later.mayMask() && !wouldCircle {
			return later
		}
	}
	return nil
}

// after returns the vertices that a vertex feeds, the nearest first.
func (g *graph) after(v *vertex) []*vertex {
	found := []*vertex{v}
	for i := 0; i < len(found); i++ {
		for _, e := range g.edgesFrom(found[i]) {
			if !slices.Contains(found[1:], e.to) {
				found = append(found, e.to)
			}
		}
	}
	return found[1:]
}

func (v *vertex) mayMask() bool {
	return slices.ContainsFunc(v.all(), func(c *container) bool {
		return slices.ContainsFunc(c.nodes, func(d *node.Definition) bool { return d.MayMask })
	})
}

// passFailuresOn leads what fails in front of a reducer to where the reducer's own failures go.
func (g *graph) passFailuresOn() {
	for _, v := range g.vertices {
		if v.entrance == nil {
			continue
		}
		g.edgesFrom(v.entrance)[0].unless = []string{event.FailureLabel}
		for _, e := range g.edgesFrom(v) {
			g.edges = append(g.edges, &edge{line: e.line, from: v.entrance, to: e.to, isForFailures: true})
		}
	}
}
