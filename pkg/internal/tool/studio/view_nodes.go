package studio

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/node"
)

// nodeView is a container's node, or a step inside it.
type nodeView struct {
	Key string `json:"key"`
	// Position is a step's, as in 3.then.1. ID is the name that it has in traces and among failures.
	Position string    `json:"position"`
	ID       string    `json:"id"`
	Kind     node.Kind `json:"kind"`
	// Name is empty for a step that is too wrong to be made.
	Name string `json:"name"`
	Line int    `json:"line"`
	// Condition is that of an if with then and else.
	Condition string    `json:"condition,omitempty"`
	Settings  []setting `json:"settings,omitempty"`
	// Patterns are those of a grok.
	Patterns []string `json:"patterns,omitempty"`
}

// The tools know no plugin, so they know these filters by their methods.
type (
	branch   interface{ Condition() string }
	grokStep interface {
		Patterns() (grok.Library, []string)
	}
)

// nodeLister lists the nodes of one container.
type nodeLister struct {
	*revision
	container *pipeline.Container
	secrets   concealer
	lineOf    func(position string) int
	nodes     []nodeView
}

// describeNodes lists a container's node, and then all steps inside it in the order in which they are written.
func (r *revision) describeNodes(c *pipeline.Container, secrets concealer) []nodeView {
	l := nodeLister{revision: r, container: c, secrets: secrets, lineOf: c.StepLines()}
	own := nodeView{Key: c.Label, Kind: c.Node.Kind, Name: c.Node.Name, Line: c.At.Line, Settings: l.settingsOfContainer()}
	if c.Outline == nil {
		return []nodeView{own}
	}
	l.add(own, c.Outline, "")
	if c.IsFromSecret(config.Prefix(c.Node.Name) + stepsOption) {
		for i := range l.nodes[1:] {
			l.withhold(&l.nodes[i+1])
		}
	}
	for _, f := range r.findings {
		key := nodeKey(f.Vertex, f.Step)
		if f.Vertex == c.Label && !slices.ContainsFunc(l.nodes, func(n nodeView) bool { return n.Key == key }) {
			l.nodes = append(l.nodes, nodeView{Key: key, Position: f.Step, Kind: node.KindFilter, Line: f.At.Line})
		}
	}
	slices.SortStableFunc(l.nodes[1:], func(a, b nodeView) int {
		return slices.CompareFunc(strings.Split(a.Position, "."), strings.Split(b.Position, "."), comparePositionParts)
	})
	return l.nodes
}

// withhold leaves only the name of a step that is written in a Secret.
func (l *nodeLister) withhold(step *nodeView) {
	step.Settings, step.Patterns = []setting{{Name: "settings", Remark: "from a Secret, " + notShown}}, nil
	if step.Condition != "" {
		step.Condition = hidden
	}
	delete(l.groks, step.Key)
}

// comparePositionParts takes two numbers, or then and else.
func comparePositionParts(a, b string) int {
	numberA, _ := strconv.Atoi(a) // a word counts as 0
	numberB, _ := strconv.Atoi(b)
	return cmp.Or(numberA-numberB, strings.Compare(b, a))
}

// add takes the prefix of the positions, since a chain inside a chain counts its steps anew.
func (l *nodeLister) add(shown nodeView, outline *node.Outline, prefix string) {
	shown.ID = l.pipeline.Redact(outline.ID)
	condition, isBranch := outline.Filter.(branch)
	if isBranch {
		shown.Condition = l.showText(condition.Condition())
	}
	if step, isGrok := outline.Filter.(grokStep); isGrok {
		_, patterns := step.Patterns()
		shown.Patterns, l.groks[shown.Key] = l.pipeline.RedactAll(patterns), step
	}
	l.nodes = append(l.nodes, shown)
	if !isBranch && shown.Position != "" {
		prefix = shown.Position + ".steps."
	}
	for _, inner := range outline.Steps {
		position, _, _ := strings.Cut(inner.DefaultID, "-")
		position = prefix + position
		l.add(nodeView{
			Key: nodeKey(l.container.Label, position), Position: position, Kind: node.KindFilter, Name: inner.Definition.Name,
			Line: l.lineOf(position), Settings: l.settingsOfStep(inner.Definition, inner.Options),
		}, inner, prefix)
	}
}
