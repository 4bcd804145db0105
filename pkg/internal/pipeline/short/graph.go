package short

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// graph is the vertices and edges that a form stands for.
type graph struct {
	*Form
	vertices []*vertex
	edges    []*edge
	// exits are the vertices that a name in from stands for.
	exits    map[string][]*vertex
	topSteps *vertex // nil if they have no vertex
	maxDelay time.Duration
}

type vertex struct {
	*part
	name string
	// containers are by role. A built-in has none in its own role.
	containers map[wire.Role]*container
	groupBy    *yaml.Node
	// entrance is the chain in front of a reducer.
	entrance *vertex
	// rejects is the sink that gets what this one rejects, with the reasons.
	rejects *part
}

type edge struct {
	line      int
	from, to  *vertex
	condition string // until the edge has its tags
	// An event takes the edge if it has none of unless, or, with isForFailures, if it has failed.
	unless        []string
	isForFailures bool
}

const defaultMaxDelay = time.Minute

func (f *Form) newGraph() *graph {
	g := &graph{Form: f, exits: map[string][]*vertex{}}
	for _, p := range f.sources {
		v := g.add(p, p.name, wire.Source)
		g.exits[p.name] = []*vertex{v}
		if steps := p.keys[Steps]; !isNull(steps) {
			g.addSteps(g.chainOf(v), steps)
		}
	}
	g.addTopSteps()
	var readers []*vertex
	for _, p := range f.stages {
		readers = append(readers, g.addStage(p))
	}
	for _, p := range f.sinks {
		readers = append(readers, g.addSink(p))
	}
	for _, v := range readers {
		g.connect(v)
	}
	for _, v := range slices.Clone(g.vertices) {
		g.route(v)
	}
	if f.failures != nil {
		g.collectFailures()
	} else {
		g.passFailuresOn()
	}
	return g
}

func (g *graph) add(p *part, name string, role wire.Role) *vertex {
	v := &vertex{part: p, name: name, containers: map[wire.Role]*container{}}
	isTaken := slices.ContainsFunc(g.vertices, func(other *vertex) bool { return other.name == name })
	g.require(!isTaken, p.line, "the name %s is taken", name)
	if p.definition != nil {
		v.containers[role] = g.newContainer(p, role)
	}
	g.vertices = append(g.vertices, v)
	return v
}

// addChain adds a vertex whose steps are still to come.
func (g *graph) addChain(p *part, name string) *vertex {
	stage := &part{name: p.name, line: p.line, comment: p.comment, kind: node.KindFilter, keys: p.keys}
	v := g.add(stage, name, wire.Map)
	g.chainOf(v)
	return v
}

// chainOf returns the container that runs a vertex's steps. A source gets a transformer for them.
func (g *graph) chainOf(v *vertex) *container {
	role := wire.Map
	if v.kind == node.KindSource {
		role = wire.Transformer
	}
	if v.containers[role] == nil {
		v.containers[role] = g.newChain(v.part, role)
	}
	return v.containers[role]
}

func (g *graph) addTopSteps() {
	sources, steps := slices.Clone(g.vertices), g.keys[Steps]
	g.exits[Steps] = sources
	hasWindows := slices.ContainsFunc(g.stages, func(p *part) bool { return p.kind == node.KindReducer })
	if hasWindows {
		for _, source := range sources {
			g.chainOf(source) // only a transformer can make @timestamp the event time
		}
	}
	if isNull(steps) {
		return
	}
	if hasWindows && steps.Kind == yaml.SequenceNode {
		count := g.countForSources(steps.Content)
		for _, source := range sources {
			g.addSteps(g.chainOf(source), y.List(steps.Content[:count]...))
			g.exits[source.name] = nil
		}
		if count == len(steps.Content) {
			return
		}
		steps = y.At(steps.Content[count].Line, y.List(steps.Content[count:]...))
	}
	v := g.addChain(&part{line: steps.Line}, Steps)
	g.addSteps(g.chainOf(v), steps)
	g.topSteps, g.exits[Steps] = v, []*vertex{v}
	for _, source := range sources {
		g.edges = append(g.edges, &edge{line: source.line, from: source, to: v})
	}
}

// countForSources returns how many steps come before the first that must see the events of all sources.
func (g *graph) countForSources(steps []*yaml.Node) int {
	count := len(steps)
	for i, step := range steps {
		trial := g.newChain(&part{}, wire.Map)
		g.inspectSteps(trial, y.List(y.Copy(step)))
		if trial.remembers() {
			count = min(count, i)
		}
		setsTime := slices.ContainsFunc(trial.nodes, func(d *node.Definition) bool { return d.Name == "date" })
		g.require(!setsTime || i < count, step.Line, "a window would not follow this date: move it before the filter that remembers events")
	}
	return count
}

// addStage returns the vertex at which the stage reads.
func (g *graph) addStage(p *part) *vertex {
	if p.kind == node.KindFilter {
		v := g.addChain(p, p.name)
		g.addSteps(g.chainOf(v), p.keys[Steps])
		g.exits[p.name] = []*vertex{v}
		return v
	}
	// Numaflow tells only a map which events are late, and drops them unseen in front of a reducer.
	entrance := g.addChain(p, p.name+"-in")
	g.addSteps(g.chainOf(entrance), y.At(p.line, y.List(y.Under("late", y.Inline(y.Map())))))
	by := p.keys["by"]
	if !isNull(by) {
		g.addSteps(g.chainOf(entrance), y.At(by.Line, y.List(y.Under("key", y.Inline(y.Under("fields", by))))))
	}
	v := g.add(p, p.name, wire.Map)
	if reducer := v.containers[wire.Map]; !isNull(by) && optionOf(reducer.definition, "group_by").Name != "" { // or a result would not say whose it is
		reducer.setDefault("group_by", forKubernetes(OptionText(y.Copy(by))))
	}
	storage := y.Under("persistentVolumeClaim", y.Map(y.Pair("volumeSize", "1Gi"), y.Pair("accessMode", "ReadWriteOnce")))
	v.groupBy = y.Map(y.Entry("window", g.window(p)), y.Entry("keyed", y.Bare(strconv.FormatBool(!isNull(by)))), y.Entry("storage", y.Inline(storage)))
	v.entrance, g.exits[p.name] = entrance, []*vertex{v}
	g.edges = append(g.edges, &edge{line: p.line, from: entrance, to: v})
	delay, err := time.ParseDuration(cmp.Or(g.text(p.keys, "max_delay"), defaultMaxDelay.String()))
	g.require(err == nil && delay > 0, cmp.Or(p.keys["max_delay"], p.options).Line, "max_delay must be a duration such as 30s or 5m")
	g.maxDelay = max(g.maxDelay, delay)
	return entrance
}

func (g *graph) window(p *part) *yaml.Node {
	window := p.keys["window"]
	if !g.require(!isNull(window), p.line, "%s needs a window, such as window: 1m", p.name) {
		return y.Map()
	}
	if window.Kind == yaml.ScalarNode {
		return y.Inline(y.Under("fixed", y.Under("length", window)))
	}
	shape := "fixed"
	for key := range g.entries(window, "window") {
		shape = cmp.Or(map[string]string{"slide": "sliding", "timeout": "session"}[key.Value], shape)
	}
	return y.Inline(y.Under(shape, window))
}

func (g *graph) addSink(p *part) *vertex {
	v := g.add(p, p.name, wire.Sink)
	if p.fallback == nil {
		return v
	}
	if p.fallback.definition != nil {
		v.containers[wire.FallbackSink] = g.newContainer(p.fallback, wire.FallbackSink)
	}
	if own := v.containers[wire.Sink]; own != nil {
		own.setDefault("ON_REJECT", "fallback")
	}
	return v
}

// connect adds the edges that from and if stand for.
func (g *graph) connect(v *vertex) {
	shared := g.condition(v.keys["if"])
	for name, own := range g.inputsOf(v.part) {
		exits, isKnown := g.exits[name.Value]
		g.require(isKnown, name.Line, "there is no source or stage %q%s", name.Value, config.Suggest(name.Value, g.exitNames()))
		g.require(!isKnown || exits != nil, name.Line, "with a window the top steps run in each source, so %s cannot be read without them: move them into the steps of the sources that need them", name.Value)
		both, line := cmp.Or(shared, own), cmp.Or(v.keys["if"], name).Line
		if shared != "" && own != "" {
			both = "(" + shared + ") and (" + own + ")"
		}
		for _, from := range exits {
			g.edges = append(g.edges, &edge{line: line, from: from, to: v, condition: both})
		}
	}
}

// condition checks one that may be absent. Its variables are not known yet, and a digit can stand wherever they can.
func (g *graph) condition(written *yaml.Node) string {
	text := g.scalar(written, "a condition")
	if text != "" {
		_, err := condition.Parse(config.Reference.ReplaceAllString(text, "0"))
		g.require(err == nil, written.Line, "the condition: %v", err)
	}
	return text
}

func (g *graph) exitNames() (names []string) {
	for _, p := range slices.Concat(g.sources, g.stages) {
		names = append(names, p.name)
	}
	return append(names, Steps)
}

// inputsOf gives each name in from, with its condition or "".
func (g *graph) inputsOf(p *part) func(yield func(name *yaml.Node, condition string) bool) {
	return func(yield func(*yaml.Node, string) bool) {
		from := p.keys["from"]
		switch {
		case isNull(from):
			yield(y.At(p.line, y.Text(Steps)), "")
		case from.Kind == yaml.ScalarNode:
			yield(from, "")
		case from.Kind == yaml.SequenceNode:
			for _, name := range from.Content {
				yield(name, "")
			}
		default:
			for name, own := range g.entries(from, "from") {
				yield(name, g.condition(own))
			}
		}
	}
}

func (g *graph) edgesFrom(v *vertex) []*edge {
	return slices.DeleteFunc(slices.Clone(g.edges), func(e *edge) bool { return e.from != v })
}

// route turns the conditions of a vertex's edges into its last step.
//
// An event is tagged for the edges that it skips, not for those that it takes. So what the step
// cannot classify, such as a part of an oversize event, is delivered and not discarded.
func (g *graph) route(v *vertex) {
	edges := g.edgesFrom(v)
	if !g.require(v.kind == node.KindSink || len(edges) > 0, v.line, "nothing reads %s: name it in the from of a sink or stage", v.name) {
		return
	}
	if !slices.ContainsFunc(edges, func(e *edge) bool { return e.condition != "" }) {
		return
	}
	if v.groupBy != nil { // a reducer has no steps
		exit := g.addChain(&part{line: v.line}, v.name+"-out")
		for _, e := range edges {
			e.from = exit
		}
		g.edges = append(g.edges, &edge{line: v.line, from: v, to: exit})
		v = exit
	}
	if only := edges[0]; len(edges) == 1 {
		drop := y.List(y.Under("drop", y.Inline(y.Map())))
		g.addSteps(g.chainOf(v), y.At(only.line, y.List(y.Map(y.Pair("if", "!("+only.condition+")"), y.Entry("then", drop)))))
		return
	}
	rules := y.Map()
	for _, e := range edges {
		if e.condition != "" {
			e.unless = []string{"skip-" + e.to.name}
			y.Add(rules, y.Entries{y.At(e.line, y.Text(e.unless[0])), y.At(e.line, y.Text("!("+e.condition+")"))})
		}
	}
	route := y.At(rules.Content[0].Line, y.Under("route", y.Under("rules", rules)))
	route.HeadComment = "An event goes everywhere that it is not tagged to skip."
	g.addSteps(g.chainOf(v), y.List(route))
}
