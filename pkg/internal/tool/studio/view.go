package studio

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/graph"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// pipelineView is all that the page knows of the files. It holds no secret. The page's types.d.ts has its twin, as of all answers.
type pipelineView struct {
	Version  string `json:"version"`
	File     string `json:"file"`
	TestFile string `json:"testFile"`
	Name     string `json:"name"`
	Form     string `json:"form"`
	IsValid  bool   `json:"isValid"`
	IsLive   bool   `json:"isLive"`
	// IsOutdated says that the files have changed since the run began.
	IsOutdated bool          `json:"isOutdated"`
	Boxes      []boxView     `json:"boxes"`
	Edges      []edgeView    `json:"edges"`
	Findings   []findingView `json:"findings"`
}

type boxView struct {
	Name string    `json:"name"`
	Kind node.Kind `json:"kind"`
	Does string    `json:"does"`
	Line int       `json:"line"`
	// Nodes is empty for one of Numaflow's built-ins, and for someone else's image.
	Nodes []nodeView `json:"nodes"`
}

type edgeView struct {
	From          string `json:"from"`
	To            string `json:"to"`
	Label         string `json:"label"`
	IsForFailures bool   `json:"isForFailures"`
}

type findingView struct {
	Severity pipeline.Severity `json:"severity"`
	At       string            `json:"at"`
	Box      string            `json:"box"`
	// Node is the key of the node or step that it concerns, if there is one.
	Node    string `json:"node"`
	Message string `json:"message"`
}

func (r *revision) describe(path string) *pipelineView {
	view := &pipelineView{File: path, IsValid: r.isValid, Boxes: []boxView{}, Edges: []edgeView{}, Findings: []findingView{}}
	secrets := concealerOf(r.pipeline)
	for _, f := range r.findings {
		shown := findingView{Severity: f.Severity(), At: f.At.String(), Node: nodeKey(f.Vertex, f.Step), Message: secrets.hideInMessage(f.Message)}
		if r.graph != nil {
			shown.Box = r.graph.BoxOf(f.Vertex)
		}
		view.Findings = append(view.Findings, shown)
	}
	p := r.pipeline
	if p == nil {
		return view
	}
	view.File, view.TestFile, view.Name, view.Form = p.At.File, pipetest.PathFor(p.At.File), p.Name, p.Kind()
	if p.Short != nil {
		view.Form = "Short form"
	}
	containers := p.Containers()
	for _, box := range r.graph.Boxes {
		if slices.ContainsFunc(view.Boxes, func(b boxView) bool { return b.Name == box.Name }) {
			continue // which is a finding
		}
		shown := boxView{Name: box.Name, Kind: kindOf(box.Vertex), Does: box.Does, Line: box.Vertex.At.Line, Nodes: []nodeView{}}
		for _, c := range containersOf(box, containers) {
			shown.Nodes = append(shown.Nodes, r.describeNodes(c, secrets)...)
		}
		view.Boxes = append(view.Boxes, shown)
		view.addEdges(box, r.graph, secrets)
	}
	return view
}

func (v *pipelineView) addEdges(from graph.Box, g *graph.Graph, secrets concealer) {
	for _, arrow := range from.Arrows {
		isRepeat := slices.ContainsFunc(v.Edges, func(e edgeView) bool { return e.From == from.Name && e.To == arrow.To })
		if !isRepeat && slices.ContainsFunc(g.Boxes, func(b graph.Box) bool { return b.Name == arrow.To }) {
			v.Edges = append(v.Edges, edgeView{From: from.Name, To: arrow.To, Label: secrets.hideInSetting(arrow.Label), IsForFailures: arrow.IsForFailures})
		}
	}
}

// countNodes counts the boxes too, so that there is at least one.
func (v *pipelineView) countNodes() int {
	count := len(v.Boxes)
	for _, box := range v.Boxes {
		count += len(box.Nodes)
	}
	return count
}

// containersOf returns a box's numastash containers, in the order in which events pass them.
func containersOf(box graph.Box, all []*pipeline.Container) (own []*pipeline.Container) {
	for _, label := range []string{box.Name, pipeline.Label(box.Name, wire.Transformer)} {
		if i := slices.IndexFunc(all, func(c *pipeline.Container) bool { return c.Label == label }); i >= 0 && all[i].Node != nil {
			own = append(own, all[i])
		}
	}
	return own
}

func kindOf(v *pipeline.Vertex) node.Kind {
	switch {
	case v.Source != nil:
		return node.KindSource
	case v.IsReduce():
		return node.KindReducer
	case v.Sink != nil:
		return node.KindSink
	default:
		return node.KindFilter
	}
}

// nodeKey names a container's node, or with a position one of its steps.
func nodeKey(label, position string) string {
	return strings.TrimSuffix(label+"/"+position, "/")
}
