package short

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/event"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Shape is how the parts of a form are shared out among pods.
type Shape string

// The shapes. Every one gives the same events, ids and checkpoints.
const (
	// Cheapest is a MonoVertex if that fits, and else a Pipeline whose sources run the top steps if they can.
	Cheapest   Shape = ""
	MonoVertex Shape = "monovertex"
	// Pipeline has a vertex for each part, as on this machine.
	Pipeline Shape = "pipeline"
)

// chooseShape sets isMono, and moves the steps if it may.
func (c *compiler) chooseShape() {
	asked, line := Shape(c.text(c.keys, "shape")), cmp.Or(c.keys["shape"], &yaml.Node{Line: c.line}).Line
	c.require(slices.Contains([]Shape{Cheapest, MonoVertex, Pipeline}, asked), line, "shape must be %s or %s", MonoVertex, Pipeline)
	shape, obstacle := cmp.Or(c.Shape, asked), c.obstacleToMonoVertex()
	if !c.require(obstacle == "" || shape != MonoVertex && asked != MonoVertex, line, "%s", obstacle) {
		return
	}
	c.isMono = shape == MonoVertex || shape == Cheapest && obstacle == "" && !slices.ContainsFunc(c.vertices, c.needsBuffer)
	if shape == Cheapest && !c.isMono {
		c.moveStepsIntoSources()
	}
}

// row returns the vertices that a MonoVertex has. Its dead letters go to the sink that gets the rejected events.
func (c *compiler) row() []*vertex {
	return slices.DeleteFunc(slices.Clone(c.vertices), func(v *vertex) bool { return v.part == c.failures })
}

func (c *compiler) obstacleToMonoVertex() string {
	row := c.row()
	edges := slices.DeleteFunc(slices.Clone(c.edges), func(e *edge) bool { return e.isForFailures })
	switch {
	case len(c.sources) != 1 || len(c.sinks) != 1 || c.stages != nil || len(edges) != len(row)-1:
		return "a MonoVertex has one source, its steps and one sink, in a row"
	case c.failures != nil && row[len(row)-1].rejects == nil:
		return "in a MonoVertex with failures, the sink must send its rejected events there too"
	case c.failures != nil && row[0].containers[wire.Transformer] != nil && c.sealerOf(row[0]) != nil:
		return "in a MonoVertex, what the source's own steps fail on would leave unmasked: move them to the top steps"
	default:
		return ""
	}
}

// needsBuffer reports whether a vertex has several pods of its own, must keep an order, or has senders that cannot wait while a sink is down.
func (c *compiler) needsBuffer(v *vertex) bool {
	return c.replicas(v) > 1 || c.cannotWait(v) || slices.ContainsFunc(v.all(), func(own *container) bool { return c.needsOf(own).IsOrdered })
}

// cannotWait reports whether a vertex is a source that loses what arrives while it is held up.
func (c *compiler) cannotWait(v *vertex) bool {
	if own := v.containers[wire.Source]; own != nil {
		return c.needsOf(own).CannotResend
	}
	return v.isBuiltInSource() && slices.ContainsFunc(v.options.Content, func(n *yaml.Node) bool { return n.Value == "nats" })
}

func (v *vertex) isBuiltInSource() bool {
	return v.kind == node.KindSource && v.definition == nil
}

// moveStepsIntoSources saves a buffer: the vertex of the top steps becomes each source's transformer.
func (c *compiler) moveStepsIntoSources() {
	sources, steps := c.vertices[:len(c.sources)], c.topSteps
	if steps == nil {
		return
	}
	chain := steps.containers[wire.Map]
	isOnePod := len(sources) == 1 && c.replicas(sources[0]) <= 1
	hasOtherWork := func(source *vertex) bool {
		return source.containers[wire.Transformer] != nil || len(c.edgesFrom(source)) > 1
	}
	if needs := c.needsOf(chain); needs.IsOrdered || needs.Remembers && !isOnePod {
		return
	}
	if slices.ContainsFunc(sources, hasOtherWork) || slices.ContainsFunc(sources, c.cannotWait) { // any step may be slow, or wait for its server
		return
	}
	exits := c.edgesFrom(steps)
	c.edges = slices.DeleteFunc(c.edges, func(e *edge) bool { return e.from == steps || e.to == steps })
	for _, source := range sources {
		own := *chain
		own.role, own.env = wire.Transformer, slices.Clone(chain.env)
		source.containers[wire.Transformer] = &own
		for _, exit := range exits {
			moved := *exit
			moved.from = source
			c.edges = append(c.edges, &moved)
		}
	}
	c.vertices = slices.DeleteFunc(c.vertices, func(v *vertex) bool { return v == steps })
}

// A batch then has up to 2,000 events, and a buffer a million.
const packEvents, batchPacks, bufferPacks = 200, 10, 5000

// WithoutPacks is the note on a vertex that keeps a pipeline from having packs.
func WithoutPacks(vertex, obstacle string) string {
	return "events travel singly, at ten times the cost of packs, for the sake of " + vertex + ": " + obstacle
}

// askForPacks has our sources write packs, and returns the limits for them. It returns nil if the form has its own setting.
func (c *compiler) askForPacks() (limits y.Entries) {
	isOpen := func(v *vertex) bool {
		source := v.containers[wire.Source]
		return source != nil && source.find(node.PackEvents) == nil
	}
	if !c.Packs || !slices.ContainsFunc(c.vertices, isOpen) {
		return nil
	}
	if i := slices.IndexFunc(c.vertices, (*vertex).isBuiltInSource); i >= 0 {
		obstacle := fmt.Sprintf("Numaflow's own sources make no packs, and would get batches of %d events", batchPacks)
		c.note(c.vertices[i].line, "%s", WithoutPacks(c.vertices[i].name, obstacle))
		return nil
	}
	for _, v := range c.vertices {
		if isOpen(v) {
			v.containers[wire.Source].set(variable{name: node.PackEvents, value: strconv.Itoa(packEvents)})
		}
		c.listEdgeTags(v)
	}
	limits = y.Entry("readBatchSize", y.Int(batchPacks))
	if c.isMono {
		return limits
	}
	return slices.Concat(limits, y.Pair("readTimeout", "250ms"), y.Entry("bufferMaxLength", y.Int(bufferPacks)))
}

// listEdgeTags tells a vertex's filter which tags choose its edges, so that no other parts a pack.
func (c *compiler) listEdgeTags(v *vertex) {
	var tags []string
	for _, e := range c.edgesFrom(v) {
		tags = append(tags, e.unless...)
		if e.isForFailures {
			tags = append(tags, event.FailureLabel)
		}
	}
	if filter := cmp.Or(v.containers[wire.Map], v.containers[wire.Transformer]); filter != nil {
		slices.Sort(tags)
		filter.set(variable{name: node.EdgeTags, value: "[" + strings.Join(slices.Compact(tags), ", ") + "]"})
	}
}
