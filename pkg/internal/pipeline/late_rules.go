package pipeline

import (
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// checkLateEvents refuses a reducer in front of which Numaflow would drop events without a word. It is called once all nodes are made.
func (p *Pipeline) checkLateEvents(r report, reducer *Vertex) {
	if c := reducer.UDF.Container; c == nil || c.Node == nil || len(c.failures) == 0 { // it drops what it cannot use
		return
	}
	unguarded := map[string][]string{}
	for _, edge := range p.Edges {
		if from := p.Vertex(edge.From); from != nil && !from.IsReduce() && !p.divertsLateEvents(from, reducer) {
			unguarded[edge.From] = append(unguarded[edge.From], edge.To)
		}
	}
	for _, source := range p.Vertices {
		if source.Source != nil && source.hasOwnTimes() && reachable(unguarded, source.Name)[reducer.Name] {
			r.refuseOnCluster(reducer.UDF.GroupBy.At, "the events of %s carry their own times, and Numaflow would drop the late ones unseen: "+
				"put a vertex with args: [map, late] in front of this one, and give it an edge for %s", source.Name, event.FailureLabel)
		}
	}
}

// divertsLateEvents reports whether a vertex tags late events, and has a way for them that does not lead to the reducer.
func (p *Pipeline) divertsLateEvents(v, reducer *Vertex) bool {
	holder := v.holders()[wire.Map]
	if holder == nil || holder.Container == nil {
		return false
	}
	i := slices.IndexFunc(holder.Container.failures, func(tags []string) bool { return slices.Contains(tags, node.Late) })
	return i >= 0 && slices.ContainsFunc(p.Routes(v), func(route Route) bool {
		to := p.Vertex(route.To)
		return to != nil && to != reducer && !p.Feeds(to, reducer) && route.Conditions.Takes(holder.Container.failures[i])
	})
}
