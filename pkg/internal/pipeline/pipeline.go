package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Pipeline is a Pipeline, or a MonoVertex seen as the vertices source, udf and sink in a row.
type Pipeline struct {
	At              config.Position
	Name, Namespace string
	Vertices        []*Vertex
	Edges           []*Edge
	Watermark       Watermark
	Catalog         node.Catalog // that it was read with
	// Bypass is nil unless this is a MonoVertex.
	Bypass *Bypass
	// Short is nil unless it was written in the short form.
	Short *short.Form

	conditions map[[2]string]string // of the short form's edges

	spec    pipelineSpec
	mono    *Workload
	loader  *loader
	secrets []*config.Variables // of all containers but sinks
}

func newPipeline(r *resource[pipelineSpec]) *Pipeline {
	return &Pipeline{
		At: r.At, Name: r.Metadata.Name, Namespace: cmp.Or(r.Metadata.Namespace, "default"),
		Vertices: r.Spec.Vertices, Edges: r.Spec.Edges, Watermark: r.Spec.Watermark, spec: r.Spec,
	}
}

func newMonoVertex(r *resource[monoVertexSpec]) *Pipeline {
	p := newPipeline(&resource[pipelineSpec]{At: r.At, Metadata: r.Metadata, Spec: pipelineSpec{Limits: r.Spec.Limits}})
	p.Bypass, p.mono = &r.Spec.Bypass, &r.Spec.Workload
	add := func(name string, part Workload) {
		if last := len(p.Vertices) - 1; last >= 0 {
			p.Edges = append(p.Edges, &Edge{At: part.At, From: p.Vertices[last].Name, To: name})
		}
		p.Vertices = append(p.Vertices, &Vertex{Name: name, Workload: part})
	}
	if source := r.Spec.Source; source != nil {
		add("source", Workload{At: source.At, Source: source})
	}
	if udf := r.Spec.UDF; udf != nil {
		add("udf", Workload{At: udf.At, UDF: udf})
	}
	if sink := r.Spec.Sink; sink != nil {
		add("sink", Workload{At: sink.At, Sink: sink})
	}
	return p
}

// IsMonoVertex reports whether all runs in one pod, without buffers.
func (p *Pipeline) IsMonoVertex() bool {
	return p.mono != nil
}

// Kind is the resource's kind.
func (p *Pipeline) Kind() string {
	if p.IsMonoVertex() {
		return "MonoVertex"
	}
	return "Pipeline"
}

// Vertex returns the vertex with a name, or nil.
func (p *Pipeline) Vertex(name string) *Vertex {
	if i := slices.IndexFunc(p.Vertices, func(v *Vertex) bool { return v.Name == name }); i >= 0 {
		return p.Vertices[i]
	}
	return nil
}

// VertexCalled returns the vertex whose dead letters give a name, or nil.
func (p *Pipeline) VertexCalled(name string) *Vertex {
	for _, v := range p.Vertices {
		if slices.ContainsFunc(v.containers(), func(c *Container) bool { return c.declared[node.VertexName] == name }) {
			return v
		}
	}
	return p.Vertex(name)
}

func (p *Pipeline) vertexNames() []string {
	names := make([]string, len(p.Vertices))
	for i, v := range p.Vertices {
		names[i] = v.Name
	}
	return names
}

// LimitsOf returns a vertex's limits, with the pipeline's and Numaflow's defaults filled in.
func (p *Pipeline) LimitsOf(v *Vertex) Limits {
	own, shared := v.Limits, p.spec.Limits
	return Limits{
		ReadBatchSize:    cmp.Or(own.ReadBatchSize, shared.ReadBatchSize, 500),
		ReadTimeout:      cmp.Or(own.ReadTimeout, shared.ReadTimeout, time.Second),
		BufferMaxLength:  cmp.Or(own.BufferMaxLength, shared.BufferMaxLength, 30_000),
		BufferUsageLimit: cmp.Or(own.BufferUsageLimit, shared.BufferUsageLimit, 80),
	}
}

// SetsBatchSize reports whether the YAML gives a vertex a readBatchSize.
func (p *Pipeline) SetsBatchSize(v *Vertex) bool {
	return cmp.Or(v.Limits.ReadBatchSize, p.spec.Limits.ReadBatchSize) > 0
}

// Route is a way on from a vertex.
type Route struct {
	To string
	// Role is that of the sink which a bypass skips to; empty for any other route.
	Role            wire.Role
	Conditions      *Conditions
	DiscardWhenFull bool
}

// Routes returns the ways on from a vertex. In a Pipeline a message goes down each that takes
// it, in a MonoVertex down the first.
func (p *Pipeline) Routes(from *Vertex) []Route {
	var routes []Route
	if p.IsMonoVertex() && from.Sink == nil {
		routes = p.Bypass.routes()
	}
	for _, edge := range p.Edges {
		// With bypass.sink, nothing else reaches the sink.
		if edge.From == from.Name && (!p.IsMonoVertex() || p.Bypass.Sink == nil || edge.To != "sink") {
			routes = append(routes, Route{To: edge.To, Conditions: edge.Conditions, DiscardWhenFull: edge.OnFull == "discardLatest"})
		}
	}
	return routes
}

func (b *Bypass) routes() []Route {
	return slices.DeleteFunc([]Route{
		{To: "sink", Role: wire.Sink, Conditions: b.Sink},
		{To: "sink", Role: wire.FallbackSink, Conditions: b.Fallback},
		{To: "sink", Role: wire.OnSuccessSink, Conditions: b.OnSuccess},
	}, func(route Route) bool { return route.Conditions == nil })
}

// Takes reports whether a message with these tags passes. Without conditions, all do.
func (c *Conditions) Takes(tags []string) bool {
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	switch {
	case c == nil:
		return true
	case c.Tags.Operator == "and":
		return !slices.ContainsFunc(c.Tags.Values, func(tag string) bool { return !has(tag) })
	case c.Tags.Operator == "not":
		return !slices.ContainsFunc(c.Tags.Values, has)
	default:
		return slices.ContainsFunc(c.Tags.Values, has)
	}
}

// BuiltIn names the source if it is one of Numaflow's own.
func (s *Source) BuiltIn() string {
	return cmp.Or(slices.DeleteFunc(s.kinds(), func(kind string) bool { return kind == "udsource" })...)
}

func (s *Source) kinds() []string {
	return present(map[string]bool{
		"udsource": s.UDSource != nil, "generator": s.Generator != nil, "http": s.HTTP != nil, "kafka": s.Kafka != nil,
		"nats": s.NATS != nil, "jetstream": s.JetStream != nil, "pulsar": s.Pulsar != nil, "serving": s.Serving != nil, "sqs": s.SQS != nil,
	})
}

// BuiltIn names the sink if it is one of Numaflow's own.
func (d *Destination) BuiltIn() string {
	return cmp.Or(slices.DeleteFunc(d.kinds(), func(kind string) bool { return kind == "udsink" })...)
}

func (d *Destination) kinds() []string {
	return present(map[string]bool{
		"udsink": d.UDSink != nil, "log": d.Log != nil, "blackhole": d.Blackhole != nil, "kafka": d.Kafka != nil,
		"pulsar": d.Pulsar != nil, "serve": d.Serve != nil, "sqs": d.SQS != nil,
	})
}

func present(keys map[string]bool) []string {
	maps.DeleteFunc(keys, func(_ string, isPresent bool) bool { return !isPresent })
	return slices.Sorted(maps.Keys(keys))
}

// Destinations yields a sink's primary, fallback and onSuccess sinks, as far as it has them.
func (s *Sink) Destinations(yield func(wire.Role, *Destination) bool) {
	_ = yield(wire.Sink, &s.Destination) &&
		(s.Fallback == nil || yield(wire.FallbackSink, s.Fallback)) &&
		(s.OnSuccess == nil || yield(wire.OnSuccessSink, s.OnSuccess))
}

// holders returns the vertex's places for users' containers.
func (v *Vertex) holders() map[wire.Role]*Holder {
	holders := map[wire.Role]*Holder{}
	if v.Source != nil {
		holders[wire.Source], holders[wire.Transformer] = v.Source.UDSource, v.Source.Transformer
	}
	if v.UDF != nil {
		holders[wire.Map] = &v.UDF.Holder
	}
	if v.Sink != nil {
		for role, destination := range v.Sink.Destinations {
			holders[role] = destination.UDSink
		}
	}
	maps.DeleteFunc(holders, func(_ wire.Role, holder *Holder) bool { return holder == nil })
	return holders
}

// Label names a vertex's container as --set does: out, or out.fallback.
func Label(vertex string, role wire.Role) string {
	switch role {
	case wire.Transformer:
		return vertex + ".transformer"
	case wire.FallbackSink:
		return vertex + ".fallback"
	case wire.OnSuccessSink:
		return vertex + ".onSuccess"
	default:
		return vertex
	}
}
