// Package runner runs a Pipeline or MonoVertex on one machine: in this process, or with
// each container as a process behind the SDK's sockets.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/builtin"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Options say how to run.
type Options struct {
	// Host has the catalog, log, metrics and streams that all nodes share.
	Host    node.Host
	General node.General
	// Binary, if set, is started for each container and driven over gRPC.
	Binary string
	Stderr io.Writer // for those processes
	// Once makes every source end.
	Once     bool
	HTTPAddr string
	// GiveUpAfter is how long a sink may keep failing, or a filter wait, when every source has an end.
	GiveUpAfter time.Duration
}

// Run is a pipeline whose nodes have started.
type Run struct {
	// Stages has one for each shard of a source, transformer, map, reducer and sink, named as --set names them.
	Stages []*flow.Stage

	options  Options
	pipeline *pipeline.Pipeline
	nodes    launcher
	http     *builtin.HTTPServer
	closers  []io.Closer
	// isDryRun keeps reducers away from their stores.
	isDryRun bool
	tracer   func(stage string) node.Tracer
}

// Unsupported lists the built-ins of Numaflow that a pipeline uses and we cannot imitate, and the nodes
// that lack a place for their state here.
func Unsupported(p *pipeline.Pipeline, once bool) []pipeline.Finding {
	findings := unlogged(p, once)
	refuse := func(at config.Position, vertex, message string) {
		findings = append(findings, pipeline.Finding{At: at, Vertex: vertex, Message: message, OnlyHere: true})
	}
	for _, c := range p.Containers() {
		if folder := c.StateOnVolume(); folder != "" {
			refuse(c.At, c.Label, "its state belongs on a pod's volume at "+folder+", which is not that volume here: add --state DIR")
		}
	}
	for _, v := range p.Vertices {
		if source := v.Source; source != nil && source.HTTP != nil && once {
			refuse(source.At, v.Name, "an http source has no end, so it cannot be run with --once")
		} else if source != nil && !slices.Contains([]string{"", "generator", "http", "kafka"}, source.BuiltIn()) {
			refuse(source.At, v.Name, "Numaflow's own "+source.BuiltIn()+" source cannot be run here; generator, http and kafka can")
		}
		if v.Sink == nil {
			continue
		}
		for role, d := range v.Sink.Destinations {
			if !slices.Contains([]string{"", "log", "blackhole", "kafka"}, d.BuiltIn()) {
				refuse(d.At, pipeline.Label(v.Name, role), "Numaflow's own "+d.BuiltIn()+" sink cannot be run here; log, blackhole and kafka can")
			}
		}
	}
	return findings
}

// Start makes the nodes of a pipeline that has no findings.
func Start(ctx context.Context, p *pipeline.Pipeline, options Options) (*Run, error) {
	r := &Run{options: options, pipeline: p}
	if !r.isBounded() {
		r.options.GiveUpAfter = 0
	}
	r.options.Host.GiveUpAfter = r.options.GiveUpAfter
	r.nodes = inProcess{r}
	if options.Binary != "" {
		r.nodes = overSockets{r}
	}
	for _, v := range p.Vertices {
		if err := r.addVertex(ctx, v); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", v.Name, err), r.close())
		}
	}
	for _, v := range p.Vertices {
		r.connect(v)
	}
	return r, nil
}

// Wait runs the pipeline to its end, and stops its nodes. For ctx and drain, see [flow.Run].
func (r *Run) Wait(ctx, drain context.Context) error {
	if r.http != nil {
		r.http.Serve()
	}
	return errors.Join(flow.Run(ctx, drain, r.Stages), r.close())
}

func (r *Run) close() error {
	var errs []error
	for _, closer := range r.closers {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}

func (r *Run) stages(label string) []*flow.Stage {
	return slices.DeleteFunc(slices.Clone(r.Stages), func(s *flow.Stage) bool { return s.Name != label })
}

func (r *Run) stage(vertex string, role wire.Role) *flow.Stage {
	return cmp.Or(r.stages(pipeline.Label(vertex, role))...)
}

func (r *Run) addStage(v *pipeline.Vertex, role wire.Role) *flow.Stage {
	limits, scale := r.pipeline.LimitsOf(v), 1
	if r.options.Binary == "" { // the limits count packs, which one process has no use for
		scale = r.pipeline.PackEvents(v)
	}
	stage := &flow.Stage{
		Name: pipeline.Label(v.Name, role), BatchSize: scale * int(limits.ReadBatchSize), ReadTimeout: limits.ReadTimeout,
		BufferLength: scale * max(1, int(limits.BufferMaxLength*limits.BufferUsageLimit/100)), Log: r.options.Host.Log,
	}
	r.Stages = append(r.Stages, stage)
	return stage
}

// A sink has no other replicas here to work while it waits for its disk or server.
const sinkBatchSize = 8 * flow.DefaultBatchSize

func (r *Run) addVertex(ctx context.Context, v *pipeline.Vertex) (err error) {
	switch {
	case v.Source != nil:
		err = r.addSource(ctx, v)
		for _, shard := range r.stages(v.Name) {
			shard.Timing = r.timing(v)
		}
	case v.IsReduce():
		err = r.addReducer(ctx, v)
	case v.UDF != nil:
		r.addStage(v, wire.Map).Mapper, err = r.nodes.mapper(ctx, v.UDF.Container)
	default:
		for role, destination := range v.Sink.Destinations {
			stage := r.addStage(v, role)
			if !r.pipeline.SetsBatchSize(v) {
				stage.BatchSize = sinkBatchSize
			}
			stage.Retry = retryOf(v.Sink.RetryStrategy)
			if stage.Retry.Then == flow.ThenFail {
				stage.Retry.GiveUpAfter = r.options.GiveUpAfter
			}
			if stage.Sink, err = r.newSink(ctx, v, role, destination); err != nil {
				return err
			}
		}
		primary := r.stage(v.Name, wire.Sink)
		primary.Fallback, primary.OnSuccess = r.stage(v.Name, wire.FallbackSink), r.stage(v.Name, wire.OnSuccessSink)
	}
	return err
}

func (r *Run) isBounded() bool {
	return !slices.ContainsFunc(r.pipeline.Vertices, func(v *pipeline.Vertex) bool { return isUnbounded(v, r.options.Once) })
}

// addSource adds a stage for each shard. They share one transformer.
func (r *Run) addSource(ctx context.Context, v *pipeline.Vertex) (err error) {
	shards := 1
	if v.Source.UDSource != nil {
		shards = v.Source.UDSource.Container.Shards
	}
	for shard := 0; shard < shards && err == nil; shard++ {
		r.addStage(v, wire.Source).Source, err = r.newSource(ctx, v, shard)
	}
	if err != nil || v.Source.Transformer == nil {
		return err
	}
	transformer := r.addStage(v, wire.Transformer)
	for _, source := range r.stages(v.Name) {
		source.Edges = []flow.Edge{{To: transformer}}
	}
	transformer.Mapper, err = r.nodes.mapper(ctx, v.Source.Transformer.Container)
	return err
}

func (r *Run) newSource(ctx context.Context, v *pipeline.Vertex, shard int) (flow.Source, error) {
	switch source, now := v.Source, r.options.General.Now.Now; {
	case source.Generator != nil:
		return builtin.NewGenerator(source.Generator, now, r.options.Once), nil
	case source.Kafka != nil:
		kafka, err := builtin.NewKafkaSource(r.pipeline, v, r.options.Host)
		return closeLater(r, kafka, err)
	case source.HTTP != nil:
		if r.http == nil {
			var err error
			if r.http, err = builtin.ListenHTTP(r.options.HTTPAddr, r.options.Host.Log); err != nil {
				return nil, err
			}
			r.closers = append(r.closers, r.http)
		}
		limit := node.MaxSocketBytes
		if !r.pipeline.IsMonoVertex() && source.Transformer == nil { // nothing could cut it into parts
			limit = r.options.General.MaxMessageBytes
		}
		return r.http.NewSource(v.Name, source.HTTP.Token, limit, now), nil
	default:
		replica := source.UDSource.Container.Replica(shard)
		if r.pipeline.FeedsReducer(v) {
			replica.SetDefault("STATE_INTERVAL", checkpointInterval)
			replica.SetDefault("STATE_AFTER_END", "refuse")
		}
		return r.nodes.source(ctx, replica)
	}
}

func (r *Run) newSink(ctx context.Context, v *pipeline.Vertex, role wire.Role, d *pipeline.Destination) (flow.Sink, error) {
	switch {
	case d.Log != nil:
		return &builtin.Log{Vertex: pipeline.Label(v.Name, role), Output: r.options.Host.Stdout}, nil
	case d.Kafka != nil:
		kafka, err := builtin.NewKafkaSink(r.pipeline, v, role, d.Kafka, r.options.Host)
		return closeLater(r, kafka, err)
	case d.Blackhole != nil:
		return builtin.Blackhole{}, nil
	default:
		return r.nodes.sink(ctx, d.UDSink.Container)
	}
}

func (r *Run) connect(v *pipeline.Vertex) {
	var edges []flow.Edge
	for _, route := range r.pipeline.Routes(v) {
		edge := flow.Edge{To: r.stage(route.To, route.Role), DiscardWhenFull: route.DiscardWhenFull}
		if route.Conditions != nil {
			edge.Takes = route.Conditions.Takes
		}
		edges = append(edges, edge)
	}
	for _, stage := range r.stages(r.lastLabel(v)) {
		stage.Edges, stage.FirstEdgeOnly = slices.Clone(edges), r.pipeline.IsMonoVertex()
	}
}

// lastLabel names the stages from which a vertex's edges start.
func (r *Run) lastLabel(v *pipeline.Vertex) string {
	return cmp.Or(r.stage(v.Name, wire.Transformer), r.stage(v.Name, "")).Name
}

// retryOf fills in Numaflow's defaults. It keeps steps in 16 bits, and ignores them under retry.
func retryOf(strategy pipeline.RetryStrategy) flow.Retry {
	backoff := strategy.Backoff
	retry := flow.Retry{
		Steps: math.MaxUint16, Interval: cmp.Or(backoff.Interval, time.Millisecond), Cap: backoff.Cap,
		Factor: *cmp.Or(backoff.Factor, new(1.0)), Jitter: backoff.Jitter,
		Then: map[string]flow.Exhausted{"fallback": flow.ThenFallback, "drop": flow.ThenDrop}[strategy.OnFailure],
	}
	if retry.Then != flow.ThenFail && backoff.Steps != nil {
		retry.Steps = int(uint16(*backoff.Steps))
	}
	return retry
}
