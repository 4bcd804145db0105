package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/builtin"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow"
)

// DryRun runs a sample through a pipeline from one vertex on. It reads no source and writes no sink or store.
// Watch is told of each message that goes down an edge, on many goroutines but in order for each edge.
func DryRun(ctx context.Context, p *pipeline.Pipeline, host node.Host, entry *pipeline.Vertex, sample node.Sample, watch func(from, to string, m event.Message)) error {
	r := &Run{options: Options{Host: host, Once: true}, pipeline: p, isDryRun: true}
	r.nodes = inProcess{r}
	feed, err := entry.SampleFeed(host, sample)
	if err != nil {
		return err
	}
	source := r.addStage(entry, numaflow.Source)
	source.Source, r.closers = feed, append(r.closers, feed)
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
		for _, stage := range r.stages(r.lastLabel(v)) {
			stage.Watch = func(to *flow.Stage, m event.Message) { watch(v.Name, to.Name, m) }
		}
	}
	source.Timing = r.timing(entry)
	if entry.Source == nil {
		source.Edges = []flow.Edge{{To: r.stage(entry.Name, "")}}
	} else if entry.Source.Transformer != nil {
		source.Edges = []flow.Edge{{To: r.stage(entry.Name, numaflow.Transformer)}}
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
		r.addStage(v, numaflow.Transformer).Mapper, err = r.nodes.mapper(ctx, v.Source.Transformer.Container)
	}
	return err
}
