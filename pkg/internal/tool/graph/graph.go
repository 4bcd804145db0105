// Package graph draws a pipeline with its conditions.
package graph

import (
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Graph has a box for each vertex, and for each fallback and onSuccess sink.
type Graph struct {
	Boxes []Box

	pipeline *pipeline.Pipeline
}

// Box is a vertex, or one of its further sinks.
type Box struct {
	Name, Does string
	Vertex     *pipeline.Vertex
	Arrows     []Arrow
}

// Arrow is a way from a box to another.
type Arrow struct {
	To, Label string
	// IsForFailures says that only failed or rejected events take it.
	IsForFailures bool
}

// Of returns a pipeline's graph. In one that is not valid, an arrow may lead to no box.
func Of(p *pipeline.Pipeline) *Graph {
	g := &Graph{pipeline: p}
	for _, v := range p.Vertices {
		b := Box{Name: v.Name, Does: console.Printable(v.Describe("")), Vertex: v}
		for _, route := range p.Routes(v) {
			arrow := g.arrowOf(v, route)
			if p.IsMonoVertex() && arrow.Label == "" && len(b.Arrows) > 0 {
				arrow.Label = "all else"
			}
			if route.DiscardWhenFull {
				arrow.Label = strings.TrimPrefix(arrow.Label+", dropped when full", ", ")
			}
			b.Arrows = append(b.Arrows, arrow)
		}
		g.Boxes = append(g.Boxes, b)
		if v.Sink != nil {
			g.addFurtherSinks(v)
		}
	}
	return g
}

// arrowOf labels an edge of the short form with the user's condition, and not with the tags that were made of it.
func (g *Graph) arrowOf(from *pipeline.Vertex, route pipeline.Route) Arrow {
	label := route.Conditions.String()
	isForFailures := label == event.FailureLabel
	if g.pipeline.Short != nil && isForFailures {
		label = "if failed"
	} else if g.pipeline.Short != nil {
		label = g.pipeline.WrittenCondition(from.Name, route.To)
	}
	return Arrow{To: route.Target(), Label: console.Printable(label), IsForFailures: isForFailures}
}

func (g *Graph) addFurtherSinks(v *pipeline.Vertex) {
	primary := len(g.Boxes) - 1
	for role := range v.Sink.Destinations {
		if role == wire.Sink {
			continue
		}
		label := pipeline.Label(v.Name, role)
		arrow := Arrow{To: g.BoxOf(label), Label: "once stored"}
		if role == wire.FallbackSink || role == v.RejectsTo() {
			arrow.Label, arrow.IsForFailures = "if rejected", true
		}
		if arrow.To == label {
			g.Boxes = append(g.Boxes, Box{Name: label, Does: console.Printable(v.Describe(role)), Vertex: v})
		}
		g.Boxes[primary].Arrows = append(g.Boxes[primary].Arrows, arrow)
	}
}

// BoxOf names the box of a container or a stage. A transformer is in that of its source.
// In the short form, each sink's copy of the failures sink is in that one's.
func (g *Graph) BoxOf(label string) string {
	if g.pipeline.Short != nil && strings.HasSuffix(label, pipeline.Label("", wire.OnSuccessSink)) {
		return short.Failures
	}
	return strings.TrimSuffix(label, pipeline.Label("", wire.Transformer))
}
