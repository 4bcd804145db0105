package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/builtin"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// DryRun is a sample's run through a pipeline from one vertex on. It reads no source and writes no sink or store.
type DryRun struct {
	Host   node.Host
	Entry  *pipeline.Vertex
	Sample node.Sample
	// Tracer, if set, returns the tracer for the stage of a name.
	Tracer func(stage string) node.Tracer
	// Watch may set the hooks of the stage from which each vertex's edges start.
	// The vertex is nil for a stage that only hands the sample to the entry.
	Watch func(*pipeline.Vertex, *flow.Stage)
}

// Run returns when the sample has ended, and all windows are closed.
func (d DryRun) Run(ctx context.Context, p *pipeline.Pipeline) error {
	entry := d.Entry
	r := &Run{options: Options{Host: d.Host, Once: true}, pipeline: p, isDryRun: true, tracer: d.Tracer}
	r.nodes = inProcess{r}
	feed, err := entry.SampleFeed(d.Host, d.Sample)
	if err != nil {
		return err
	}
	source := r.addStage(entry, wire.Source)
	source.Source = feed
	r.closers = append(r.closers, feed)
	if entry.Source == nil {
		source.Name = "the sample"
	}
	reached := p.Reached(entry)
	for _, v := range reached {
		if err := r.addToDryRun(ctx, v); err != nil {
			_ = r.close() // the first error is the cause
			return fmt.Errorf("%s: %w", v.Name, err)
		}
	}
	for _, v := range reached {
		r.connect(v)
		if v.Sink == nil {
			d.Watch(v, r.stages(r.lastLabel(v))[0])
		}
	}
	source.Timing = r.timing(entry)
	if entry.Source == nil {
		source.Edges = []flow.Edge{{To: r.stage(entry.Name, "")}}
		d.Watch(nil, source)
	} else if entry.Source.Transformer != nil {
		source.Edges = []flow.Edge{{To: r.stage(entry.Name, wire.Transformer)}}
		d.Watch(nil, source)
	}
	if err := r.Wait(ctx, context.Background()); !errors.Is(err, flow.ErrUnreadable) { // which a test may well be about
		return err
	}
	return nil
}

func (r *Run) addToDryRun(ctx context.Context, v *pipeline.Vertex) (err error) {
	switch {
	case v.Sink != nil:
		for role := range v.Sink.Destinations {
			r.addStage(v, role).Sink = builtin.Blackhole{}
		}
	case v.Source == nil:
		err = r.addVertex(ctx, v)
	case v.Source.Transformer != nil:
		r.addStage(v, wire.Transformer).Mapper, err = r.nodes.mapper(ctx, v.Source.Transformer.Container)
	}
	return err
}
