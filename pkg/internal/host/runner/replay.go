package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// StartReplay is [Start] with one bounded source in place of the pipeline's own, which do not start.
// Each of its messages enters at the vertex that its only Numaflow tag names.
func StartReplay(ctx context.Context, p *pipeline.Pipeline, options Options, letters flow.Source) (*Run, error) {
	r := &Run{options: options, pipeline: p}
	r.options.Host.GiveUpAfter = options.GiveUpAfter
	r.nodes = inProcess{r}
	source := &flow.Stage{Name: "(letters)", Source: letters, Timing: flow.Timing{MaxDelay: p.Watermark.MaxDelay, Log: options.Host.Log}}
	r.Stages = append(r.Stages, source)
	for _, v := range p.Vertices {
		if err := r.addToReplay(ctx, v); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", v.Name, err), r.close())
		}
	}
	for _, v := range p.Vertices {
		r.connect(v)
		isForIt := func(tags []string) bool { return tags[0] == v.Name }
		source.Edges = append(source.Edges, flow.Edge{To: r.entrance(v), Takes: isForIt})
	}
	return r, nil
}

func (r *Run) addToReplay(ctx context.Context, v *pipeline.Vertex) (err error) {
	switch {
	case v.Source == nil:
		err = r.addVertex(ctx, v)
	case v.Source.Transformer != nil:
		r.addStage(v, wire.Transformer).Mapper, err = r.nodes.mapper(ctx, v.Source.Transformer.Container)
	default:
		r.addStage(v, wire.Source).Mapper = untagger{}
	}
	return err
}

func (r *Run) entrance(v *pipeline.Vertex) *flow.Stage {
	return cmp.Or(r.stage(v.Name, wire.Transformer), r.stage(v.Name, ""))
}

// SealKeys returns those of the filters that an event meets from a vertex on.
func (r *Run) SealKeys(from *pipeline.Vertex) (keys []node.SealKey) {
	for _, v := range r.pipeline.Reached(from) {
		if mapper, ok := r.entrance(v).Mapper.(*node.Mapper); ok {
			keys = append(keys, mapper.SealKeys()...)
		}
	}
	return keys
}

// untagger stands in for a source without a transformer, whose messages have no tags.
type untagger struct{}

func (untagger) Map(_ context.Context, batch []event.Message) ([]event.Message, int, error) {
	out := slices.Clone(batch)
	for i := range out {
		out[i].Tags = nil
	}
	return out, 0, nil
}
