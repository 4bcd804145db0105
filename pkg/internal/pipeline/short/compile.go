package short

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Target says what to compile for.
type Target struct {
	// Needs is nil for this machine. For a cluster it tells what each node has shown when it was made here.
	Needs func(vertex string, role wire.Role) Needs
	// Shape, unless it is Cheapest, overrules the form's.
	Shape Shape
	// Packs says that no vertex needs single events.
	Packs bool
}

// Compiled is a form as Kubernetes resources.
type Compiled struct {
	// Resources are the Pipeline or MonoVertex, and then what it needs.
	Resources []*yaml.Node
	// Notes say what the user must still see to.
	Notes []*Error
	steps map[place]*yaml.Node
	// Conditions are the edges' as they were written, by the names of their two vertices.
	Conditions map[[2]string]string
}

type place struct {
	vertex string
	role   wire.Role
}

// StepsOf returns the steps of a chain with their lines, or nil.
func (c *Compiled) StepsOf(vertex string, role wire.Role) *yaml.Node {
	return c.steps[place{vertex, role}]
}

type compiler struct {
	*graph
	Target
	Compiled
	isMono     bool
	configMaps []*configMap
	// extras are the Services and claims.
	extras []*yaml.Node
}

// Compile writes the resources. Each part of the error is an [*Error].
func (f *Form) Compile(target Target) (*Compiled, error) {
	own := *f
	own.errs = nil
	c := &compiler{graph: own.newGraph(), Target: target, Compiled: Compiled{steps: map[place]*yaml.Node{}}}
	if own.errs != nil {
		return nil, errors.Join(own.errs...)
	}
	for _, v := range c.vertices {
		for role, own := range v.containers {
			own.home = place{v.name, role}
		}
	}
	c.chooseShape()
	c.Conditions = map[[2]string]string{}
	for _, e := range c.edges {
		c.Conditions[[2]string{e.from.name, e.to.name}] = e.condition
	}
	c.placeSteps()
	c.notePlainSecrets()
	kind, spec := "Pipeline", c.pipelineSpec
	if c.isMono {
		kind, spec = "MonoVertex", c.monoVertexSpec
	}
	resource := newResource("numaflow.numaproj.io/v1alpha1", kind, f.Name, y.Entry("spec", spec()))
	c.Resources = append([]*yaml.Node{resource}, c.extras...)
	for _, m := range c.configMaps {
		c.Resources = append(c.Resources, m.resource())
	}
	for _, resource := range c.Resources {
		y.At(f.line, resource)
	}
	return &c.Compiled, errors.Join(own.errs...)
}

func (c *compiler) note(line int, format string, args ...any) {
	c.Notes = append(c.Notes, &Error{config.Position{File: c.file, Line: line}, fmt.Sprintf(format, args...)})
}

func newResource(apiVersion, kind, name string, body y.Entries) *yaml.Node {
	return y.Map(y.Pair("apiVersion", apiVersion), y.Pair("kind", kind), y.Entry("metadata", y.Under("name", y.Text(name))), body)
}

// all returns a vertex's containers in a fixed order.
func (v *vertex) all() (containers []*container) {
	for _, role := range slices.Sorted(maps.Keys(v.containers)) {
		containers = append(containers, v.containers[role])
	}
	return containers
}

func (c *compiler) notePlainSecrets() {
	for _, v := range c.vertices {
		for _, own := range v.all() {
			for _, key := range own.plainSecrets {
				c.note(key.Line, `%s is copied into the resources as plain text: if it holds a secret, write "${NAME}", and put NAME into the Secret %s`, key.Value, c.Name)
			}
		}
	}
}

// Numaflow starts no pipeline of more than 96 KiB, in which JSON's escapes and all the vertices count too.
const maxInlineBytes = 32 << 10

// placeSteps gives each chain its steps: in a variable if all together are short, and else in a file.
func (c *compiler) placeSteps() {
	total := 0
	texts := map[*container]string{}
	for _, v := range c.vertices {
		for _, chain := range v.all() {
			if chain.steps != nil {
				c.steps[place{v.name, chain.role}], texts[chain] = chain.steps, chain.stepsText()
				total += len(texts[chain])
			}
		}
	}
	for _, v := range c.vertices {
		for _, chain := range v.all() {
			text, name := texts[chain], chain.home.vertex+".steps.yaml"
			switch {
			case text == "":
			case total <= maxInlineBytes:
				chain.set(variable{line: chain.line, name: "CHAIN_STEPS", value: forKubernetes(text)})
			case c.require(len(text) <= maxConfigMapBytes, chain.line, "the steps of %s come to %d KiB, and a ConfigMap holds 1 MiB: split them into stages", v.name, len(text)>>10):
				c.addFile(chain, name, text)
				chain.set(variable{line: chain.line, name: "CHAIN_STEPS_FILE", value: name})
			}
		}
	}
}

func (c *compiler) pipelineSpec() *yaml.Node {
	vertices, edges, limits := y.List(), y.List(), y.Inline(y.Map(c.askForPacks()))
	for _, v := range c.vertices {
		pod := c.newPod(v.name, v)
		n := y.Map(y.Pair("name", v.name), pod.workload(v.groupBy == nil), pod.role(v))
		n.HeadComment = v.comment
		vertices.Content = append(vertices.Content, y.At(v.line, n))
	}
	for _, e := range c.edges {
		n := y.Map(y.Pair("from", e.from.name), y.Pair("to", e.to.name), y.Entry("conditions", e.conditions()))
		edges.Content = append(edges.Content, y.At(e.line, y.Fitted(n)))
	}
	return y.Map(y.Entry("limits", y.NonEmpty(limits)), y.Entry("watermark", c.watermark()), y.Entry("vertices", vertices), y.Entry("edges", edges), y.Entry("templates", c.templates()))
}

// conditions returns nil for an edge that takes everything.
func (e *edge) conditions() *yaml.Node {
	switch {
	case e.isForFailures:
		return y.Under("tags", y.Under("values", y.Texts(event.FailureLabel)))
	case e.unless != nil:
		return y.Under("tags", y.Map(y.Pair("operator", "not"), y.Entry("values", y.Texts(e.unless...))))
	default:
		return nil
	}
}

// watermark returns nil for a pipeline without windows. A quiet source's time moves on with the clock, so that the last window closes.
func (c *compiler) watermark() *yaml.Node {
	if c.maxDelay == 0 {
		return nil
	}
	const step = 5 * time.Second
	idle := y.Map(y.Pair("threshold", max(c.maxDelay, step).String()), y.Pair("incrementBy", step.String()), y.Pair("stepInterval", step.String()), y.Pair("initSourceDelay", "1m"))
	return y.Map(y.Pair("maxDelay", c.maxDelay.String()), y.Entry("idleSource", y.Inline(idle)))
}

// monoVertexSpec puts all into one pod. Dead letters bypass the sink, to the one that gets its rejected events.
func (c *compiler) monoVertexSpec() *yaml.Node {
	var bypass *yaml.Node
	if c.failures != nil {
		bypass = y.Inline(y.Under("onSuccess", (&edge{isForFailures: true}).conditions()))
	}
	// Numaflow waits so long for each batch that is not full.
	limits := y.Inline(y.Map(c.askForPacks(), y.Pair("readTimeout", "10ms")))
	vertices := c.row()
	pod := c.newPod("", vertices...)
	spec := y.Map(pod.workload(true), y.Entry("limits", limits), y.Entry("bypass", bypass))
	for _, v := range vertices {
		role := pod.role(v)
		role[0].HeadComment = v.comment
		y.Add(spec, y.Entries{role[0], y.At(v.line, role[1])})
	}
	y.Add(spec, c.monoSecurity())
	return spec
}

// role returns a vertex's source, udf or sink.
func (p *pod) role(v *vertex) y.Entries {
	switch v.kind {
	case node.KindSource:
		source := p.destination(v.part, v.containers[wire.Source], "udsource")
		y.Add(source, y.Entry("transformer", p.holder(v.containers[wire.Transformer])))
		return y.Entry("source", source)
	case node.KindSink:
		sink := p.destination(v.part, v.containers[wire.Sink], "udsink")
		y.Add(sink, y.Entry("fallback", p.destination(v.fallback, v.containers[wire.FallbackSink], "udsink")),
			y.Entry("onSuccess", p.destination(v.rejects, v.containers[wire.OnSuccessSink], "udsink")))
		return y.Entry("sink", sink)
	default:
		udf := p.holder(v.containers[wire.Map])
		y.Add(udf, y.Entry("groupBy", v.groupBy))
		return y.Entry("udf", udf)
	}
}

// destination returns a part's container under a key, or else its built-in. It is nil for a nil part.
func (p *pod) destination(from *part, c *container, key string) *yaml.Node {
	switch {
	case from == nil:
		return nil
	case c != nil:
		return y.Under(key, p.holder(c))
	}
	builtIn := y.At(from.line, y.Map())
	for name, options := range p.entries(from.options, BuiltIn) {
		y.Add(builtIn, y.Entries{y.Copy(name), y.Copy(options)})
	}
	return builtIn
}

// holder returns nil for a nil container.
func (p *pod) holder(c *container) *yaml.Node {
	if c == nil {
		return nil
	}
	env := y.List()
	for _, v := range c.env {
		env.Content = append(env.Content, y.At(v.line, v.tree(p.Name)))
	}
	n := y.Map(y.Pair("image", c.imageName()), y.Entry("args", c.args()), y.Entry("env", y.NonEmpty(env)), p.extras[c])
	return y.At(c.line, y.Under("container", n))
}

// replicas returns the number that is given for a vertex, or that its shards need, or 0.
func (c *compiler) replicas(v *vertex) int {
	if text := c.text(v.keys, "replicas"); text != "" {
		count, err := strconv.Atoi(text)
		c.require(err == nil && count > 0, v.keys["replicas"].Line, "replicas must be a whole number from 1 up")
		return count
	}
	if source := v.containers[wire.Source]; source != nil {
		if shards := source.find(source.variableOf("shards")); shards != nil {
			count, _ := strconv.Atoi(shards.value) // the source reports anything else
			return count
		}
	}
	return 0
}
