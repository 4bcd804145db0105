package pipeline

import (
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// IsReduce reports whether the vertex has windows.
func (v *Vertex) IsReduce() bool {
	return v.UDF != nil && v.UDF.GroupBy != nil
}

// Windows returns a reduce vertex's windows, and the server that Numaflow calls for them.
func (v *Vertex) Windows() (window.Shape, wire.Endpoint) {
	g := v.UDF.GroupBy
	shape, streaming := window.Shape{Keyed: g.Keyed, Lateness: g.AllowedLateness}, false
	switch w := g.Window; {
	case w.Session != nil:
		shape.Timeout = w.Session.Timeout
		return shape, wire.SessionReduce
	case w.Sliding != nil:
		shape.Length, shape.Slide, streaming = w.Sliding.Length, w.Sliding.Slide, w.Sliding.Streaming
	case w.Fixed != nil:
		shape.Length, shape.Slide, streaming = w.Fixed.Length, w.Fixed.Length, w.Fixed.Streaming
	}
	if streaming {
		return shape, wire.ReduceStream
	}
	return shape, wire.Reduce
}

// Feeds reports whether a path leads from one vertex to another.
func (p *Pipeline) Feeds(from, to *Vertex) bool {
	next := map[string][]string{}
	for _, edge := range p.Edges {
		next[edge.From] = append(next[edge.From], edge.To)
	}
	return reachable(next, from.Name)[to.Name]
}

// FeedsReducer reports whether a path leads from a vertex to a reducer.
func (p *Pipeline) FeedsReducer(from *Vertex) bool {
	return slices.ContainsFunc(p.Vertices, func(v *Vertex) bool { return v.IsReduce() && p.Feeds(from, v) })
}

// maxOverlap bounds the windows that one event opens, which take memory even when they may hold nothing.
const maxOverlap = 100_000

// checkWindows refuses what Numaflow accepts, but in which a numastash reducer would give nothing or lose events.
func (p *Pipeline) checkWindows(r report, v *Vertex) {
	g := v.UDF.GroupBy
	shape, _ := v.Windows()
	r.require(g.Window.Accumulator == nil, g.At, "numastash's reducers need a fixed, sliding or session window, not an accumulator")
	r.require(!p.Watermark.Disabled, g.At, "with watermark.disabled no window would ever close")
	r.require(shape.Slide <= shape.Length || shape.Length == 0, g.At, "a slide that is longer than the length would leave events in no window")
	r.require(shape.Slide <= 0 || shape.Length/shape.Slide <= maxOverlap, g.At, "each event would be in more than %d windows: make the slide longer", maxOverlap)
	isFractional := func(d time.Duration) bool { return d%time.Millisecond != 0 }
	r.require(!slices.ContainsFunc([]time.Duration{shape.Length, shape.Slide, shape.Timeout}, isFractional), g.At, "a window's durations must be whole milliseconds")
}

// checkEventTime refuses a map in a transformer's place where a window would then go by the time of reading.
func (p *Pipeline) checkEventTime(r report, v *Vertex, c *Container) {
	r.require(c.Role != wire.Transformer || c.SetsEventTime || !p.FeedsReducer(v), c.At, "before a window, args must be [transform, %s], so that @timestamp becomes the event time", c.Node.Name)
}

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
