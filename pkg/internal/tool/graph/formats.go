package graph

import (
	"fmt"
	"slices"
	"strings"
)

func (g *Graph) index(name string) int {
	return slices.IndexFunc(g.Boxes, func(b Box) bool { return b.Name == name })
}

// Text is a tree from each source. What follows a box that is there twice is drawn once.
func (g *Graph) Text() string {
	var text strings.Builder
	drawn := map[string]bool{}
	var draw func(b Box, indent string)
	draw = func(b Box, indent string) {
		if drawn[b.Name] {
			fmt.Fprintf(&text, "%s (see above)\n", b.Name)
			return
		}
		drawn[b.Name] = true
		fmt.Fprintf(&text, "%s (%s)\n", b.Name, b.Does)
		for i, a := range b.Arrows {
			fork, below := "├─", "│   "
			if i == len(b.Arrows)-1 {
				fork, below = "└─", "    "
			}
			if a.Label != "" {
				fork += " " + a.Label + " ─"
			}
			text.WriteString(indent + fork + "▶ ")
			draw(g.Boxes[g.index(a.To)], indent+below)
		}
	}
	for _, isSource := range []bool{true, false} {
		for _, b := range g.Boxes {
			if (b.Vertex.Source != nil) == isSource && !drawn[b.Name] {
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
	for i, b := range g.Boxes {
		fmt.Fprintf(&text, "  v%d[\"%s<br>%s\"]\n", i, escape(b.Name), escape(b.Does))
	}
	for i, b := range g.Boxes {
		for _, a := range b.Arrows {
			label := ""
			if a.Label != "" {
				label = `|"` + escape(a.Label) + `"|`
			}
			fmt.Fprintf(&text, "  v%d -->%s v%d\n", i, label, g.index(a.To))
		}
	}
	return text.String()
}

// DOT is for Graphviz.
func (g *Graph) DOT() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	var text strings.Builder
	fmt.Fprintf(&text, "digraph \"%s\" {\n  rankdir=LR\n  node [shape=box, style=rounded]\n", escape(g.pipeline.Name))
	for _, b := range g.Boxes {
		fmt.Fprintf(&text, "  \"%s\" [label=\"%[1]s\\n%s\"]\n", escape(b.Name), escape(b.Does))
	}
	for _, b := range g.Boxes {
		for _, a := range b.Arrows {
			fmt.Fprintf(&text, "  \"%s\" -> \"%s\"", escape(b.Name), escape(a.To))
			if a.Label != "" {
				fmt.Fprintf(&text, " [label=\"%s\"]", escape(a.Label))
			}
			text.WriteString("\n")
		}
	}
	return text.String() + "}\n"
}
