package runner

import (
	"context"
	"slices"

	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

func (r *Run) addReducer(ctx context.Context, v *pipeline.Vertex) error {
	c := v.UDF.Container
	store, err := r.hostOf(c).WindowStore(c.Node)
	if err != nil {
		return err
	}
	if r.isDryRun {
		store = nil
	}
	shape, endpoint := v.Windows()
	reduction, err := r.hostOf(c).NewReduction(c.Node)
	if err != nil {
		return err
	}
	reducer, err := r.nodes.reducer(ctx, c, reduction, endpoint)
	r.addStage(v, wire.Map).Reducer = &flow.Reducer{
		Windows: window.NewSet(shape, reducer), Node: reduction, IsRemote: reducer != window.Reducer(reduction),
		Store: store, Log: r.options.Host.Log.With("vertex", v.Name),
	}
	return err
}

// What a killed source had not checkpointed must be among the events whose ids a reducer remembers.
const checkpointInterval = "50ms"

// timing says how a source vertex makes its watermark.
func (r *Run) timing(v *pipeline.Vertex) flow.Timing {
	watermark := r.pipeline.Watermark
	timing := flow.Timing{Transformer: r.stage(v.Name, wire.Transformer), MaxDelay: watermark.MaxDelay, Log: r.options.Host.Log.With("vertex", v.Name)}
	if !r.isDryRun { // or a sample stands in for the source
		timing.Unbounded = isUnbounded(v, r.options.Once) || isPaced(v)
		timing.Partitioned = v.HasPartitions()
		timing.ReadsOnce = v.Source.UDSource != nil && v.Source.UDSource.Container.Node.ReadsStdin
	}
	if idle := watermark.IdleSource; idle != nil {
		timing.IdleAfter, timing.IdleStep, timing.IdleIncrement, timing.IdleStart = idle.Threshold, idle.StepInterval, idle.IncrementBy, idle.InitSourceDelay
	}
	return timing
}

// isUnbounded reports whether a vertex is a source without an end.
func isUnbounded(v *pipeline.Vertex, once bool) bool {
	if once || v.Source == nil {
		return false
	}
	return v.Source.UDSource == nil || v.Source.UDSource.Container != nil && v.Source.UDSource.Container.Unbounded
}

// isPaced reports whether a vertex is a source that cannot reach its end before it is acknowledged.
func isPaced(v *pipeline.Vertex) bool {
	if v.Source == nil || v.Source.UDSource == nil {
		return false
	}
	c := v.Source.UDSource.Container
	return c != nil && c.Node != nil && c.Node.PacedByAcks
}

// unlogged lists the reducers whose open windows a kill would lose. A cluster keeps that log itself.
func unlogged(p *pipeline.Pipeline, once bool) (findings []pipeline.Finding) {
	i := slices.IndexFunc(p.Vertices, func(source *pipeline.Vertex) bool {
		return (isUnbounded(source, once) || isPaced(source)) && p.FeedsReducer(source)
	})
	if i < 0 {
		return nil
	}
	problem := "the source " + p.Vertices[i].Name + " has no end, so open windows need a log that outlives a kill: add --state DIR, or --once to read only what there is"
	if isPaced(p.Vertices[i]) {
		problem = "the source " + p.Vertices[i].Name + " must be acknowledged while windows are open, so they need a log that outlives a kill: add --state DIR"
	}
	for _, v := range p.Vertices {
		if !v.IsReduce() {
			continue
		}
		if c := v.UDF.Container; c != nil && c.Node != nil {
			if store, err := c.Host(node.Host{}).WindowStore(c.Node); store == nil && err == nil {
				findings = append(findings, pipeline.Finding{At: v.At, Vertex: v.Name, OnlyHere: true, Message: problem})
			}
		}
	}
	return findings
}
