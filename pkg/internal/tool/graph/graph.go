// Package graph draws a pipeline with its conditions.
package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Graph has a box for each vertex, and for each fallback and onSuccess sink.
type Graph struct {
	name  string
	boxes []box
}

type box struct {
	name, does string
	isSource   bool
	arrows     []arrow
}

type arrow struct {
	to, label string
}

// Of returns a valid pipeline's graph.
func Of(p *pipeline.Pipeline) *Graph {
	g := &Graph{name: p.Name}
	for _, v := range p.Vertices {
		b := box{name: v.Name, does: console.Printable(v.Describe("")), isSource: v.Source != nil}
		for _, route := range p.Routes(v) {
			label := console.Printable(route.Conditions.String())
			if p.IsMonoVertex() && label == "" && len(b.arrows) > 0 {
				label = "all else"
			}
			if route.DiscardWhenFull {
				label = strings.TrimPrefix(label+", dropped when full", ", ")
			}
			b.arrows = append(b.arrows, arrow{route.Target(), label})
		}
		g.boxes = append(g.boxes, b)
		if v.Sink != nil {
			g.addFurtherSinks(v)
		}
	}
	return g
}

func (g *Graph) addFurtherSinks(v *pipeline.Vertex) {
	primary := len(g.boxes) - 1
	for role := range v.Sink.Destinations {
		if label := map[wire.Role]string{wire.FallbackSink: "if rejected", wire.OnSuccessSink: "once stored"}[role]; label != "" {
			if role == v.RejectsTo() {
				label = "if rejected"
			}
			g.boxes = append(g.boxes, box{name: pipeline.Label(v.Name, role), does: console.Printable(v.Describe(role))})
			g.boxes[primary].arrows = append(g.boxes[primary].arrows, arrow{pipeline.Label(v.Name, role), label})
		}
	}
}

func (g *Graph) index(name string) int {
	return slices.IndexFunc(g.boxes, func(b box) bool { return b.name == name })
}

// Text is a tree from each source. What follows a box that is there twice is drawn once.
func (g *Graph) Text() string {
	var text strings.Builder
	drawn := map[string]bool{}
	var draw func(b box, indent string)
	draw = func(b box, indent string) {
		if drawn[b.name] {
			fmt.Fprintf(&text, "%s (see above)\n", b.name)
			return
		}
		drawn[b.name] = true
		fmt.Fprintf(&text, "%s (%s)\n", b.name, b.does)
		for i, a := range b.arrows {
			fork, below := "├─", "│   "
			if i == len(b.arrows)-1 {
				fork, below = "└─", "    "
			}
			if a.label != "" {
				fork += " " + a.label + " ─"
			}
			text.WriteString(indent + fork + "▶ ")
			draw(g.boxes[g.index(a.to)], indent+below)
		}
	}
	for _, isSource := range []bool{true, false} {
		for _, b := range g.boxes {
			if b.isSource == isSource && !drawn[b.name] {
				draw(b, "")
			}
		}
	}
	return text.String()
}

// Mermaid is a flowchart. Its ids are numbers, since a name such as end is a keyword there.
func (g *Graph) Mermaid() string {
	escape := strings.NewReplacer("#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;", "`", "#96;").Replace
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	for i, b := range g.boxes {
		fmt.Fprintf(&text, "  v%d[\"%s<br>%s\"]\n", i, escape(b.name), escape(b.does))
	}
	for i, b := range g.boxes {
		for _, a := range b.arrows {
			label := ""
			if a.label != "" {
				label = `|"` + escape(a.label) + `"|`
			}
			fmt.Fprintf(&text, "  v%d -->%s v%d\n", i, label, g.index(a.to))
		}
	}
	return text.String()
}

// DOT is for Graphviz.
func (g *Graph) DOT() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	var text strings.Builder
	fmt.Fprintf(&text, "digraph \"%s\" {\n  rankdir=LR\n  node [shape=box, style=rounded]\n", escape(g.name))
	for _, b := range g.boxes {
		fmt.Fprintf(&text, "  \"%s\" [label=\"%[1]s\\n%s\"]\n", escape(b.name), escape(b.does))
	}
	for _, b := range g.boxes {
		for _, a := range b.arrows {
			fmt.Fprintf(&text, "  \"%s\" -> \"%s\"", escape(b.name), escape(a.to))
			if a.label != "" {
				fmt.Fprintf(&text, " [label=\"%s\"]", escape(a.label))
			}
			text.WriteString("\n")
		}
	}
	return text.String() + "}\n"
}
