// Package trace leads events through a pipeline one at a time, and tells what happens to each.
package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
)

// An event that has passed so many vertices is taken to circle without end.
const maxHops = 50

type tracer struct {
	*page
	pipeline *pipeline.Pipeline
	mappers  map[*pipeline.Vertex]*node.Mapper
	windows  map[*pipeline.Vertex]*window.Set
	hops     int
	circles  bool // the event at hand has met maxHops, so its other ways, which may be countless, are not followed
}

// Run traces a sample that enters at a vertex. Windows close when it ends, so no event is late.
func Run(ctx context.Context, p *pipeline.Pipeline, host node.Host, entry *pipeline.Vertex, sample node.Sample, to io.Writer) error {
	t := &tracer{page: &page{to: to, redact: p.Redact}, pipeline: p, mappers: map[*pipeline.Vertex]*node.Mapper{}, windows: map[*pipeline.Vertex]*window.Set{}}
	host.Tracer = &steps{page: t.page}
	for _, v := range p.Reached(entry) {
		if err := t.start(v, host); err != nil {
			return fmt.Errorf("%s: %w", v.Name, err)
		}
	}
	feed, err := entry.SampleFeed(host, sample)
	if err != nil {
		return err
	}
	if err := errors.Join(t.readAll(ctx, feed, entry), feed.Close()); err != nil {
		return err
	}
	return errors.Join(t.closeWindows(ctx), t.err)
}

func (t *tracer) start(v *pipeline.Vertex, base node.Host) (err error) {
	switch {
	case v.IsReduce():
		var reduction *node.Reduction
		reduction, err = v.UDF.Container.Host(base).NewReduction(v.UDF.Container.Node)
		shape, _ := v.Windows()
		t.windows[v] = window.NewSet(shape, reduction)
	case v.UDF != nil:
		t.mappers[v], err = v.UDF.Container.Host(base).NewMapper(v.UDF.Container.Node)
	case v.Source != nil && v.Source.Transformer != nil:
		t.mappers[v], err = v.Source.Transformer.Container.Host(base).NewTransformer(v.Source.Transformer.Container.Node)
	}
	return err
}

func (t *tracer) readAll(ctx context.Context, feed *node.Feed, entry *pipeline.Vertex) error {
	for count := 0; t.err == nil; {
		batch, err := feed.Read(ctx, 1, time.Minute)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, m := range batch.Messages {
			count++
			t.heading(fmt.Sprintf("event %d: %s", count, m.Payload))
			if err := t.indented(func() error { return t.enter(ctx, entry, m) }); err != nil {
				return err
			}
			batch.Ack()
		}
	}
	return t.err
}

func (t *tracer) enter(ctx context.Context, v *pipeline.Vertex, m event.Message) error {
	if t.circles = t.hops == maxHops; t.circles {
		t.line("it has passed %d vertices, so the trace ends here", maxHops)
		return nil
	}
	t.hops++
	defer func() { t.hops-- }()
	t.line("%s (%s)", v.Name, v.Describe(""))
	return t.indented(func() error {
		if set := t.windows[v]; set != nil {
			t.line("it goes into the windows of %s", m.EventTime.UTC().Format(time.RFC3339Nano))
			_, err := set.Add(ctx, &m, func(failed event.Message) error { return t.leave(ctx, v, failed) })
			return err
		}
		if t.mappers[v] == nil {
			return t.leave(ctx, v, m)
		}
		outputs, _, err := t.mappers[v].Map(ctx, []event.Message{m})
		for i := 0; i < len(outputs) && err == nil && !t.circles; i++ {
			if len(outputs) > 1 {
				t.line("output %d of %d: %s", i+1, len(outputs), outputs[i].Payload)
			}
			err = t.leave(ctx, v, outputs[i])
		}
		return err
	})
}

func (t *tracer) leave(ctx context.Context, v *pipeline.Vertex, m event.Message) error {
	if len(m.Tags) > 0 {
		t.line("tags: %s", strings.Join(m.Tags, ", "))
	}
	var taken []pipeline.Route
	for _, route := range t.pipeline.Routes(v) {
		if t.pipeline.IsMonoVertex() && taken != nil {
			break
		}
		if route.Conditions.Takes(m.Tags) {
			taken = append(taken, route)
		} else {
			t.line("✗ %s takes only: %s", route.Target(), route.Conditions)
		}
	}
	if taken == nil {
		t.line("no edge takes it, so Numaflow discards it")
	}
	for _, route := range taken {
		next := t.pipeline.Vertex(route.To)
		if next.Sink != nil {
			t.line("→ %s (%s) gets %s", route.Target(), next.Describe(route.Role), m.Payload)
			continue
		}
		t.lead = "→ "
		if err := t.enter(ctx, next, m); err != nil || t.circles {
			return err
		}
	}
	return nil
}

// closeWindows closes a reducer only after all that feed it.
func (t *tracer) closeWindows(ctx context.Context) error {
	for _, v := range t.pipeline.Vertices {
		if t.windows[v] == nil || t.isFedByOpen(v) {
			continue
		}
		err := t.windows[v].Advance(ctx, window.End, func(m event.Message) error {
			t.heading(fmt.Sprintf("%s, for the window up to %s: %s", v.Name, m.EventTime.Add(time.Millisecond).UTC().Format(time.RFC3339Nano), m.Payload))
			return t.indented(func() error { return t.leave(ctx, v, m) })
		})
		if delete(t.windows, v); err != nil {
			return err
		}
		return t.closeWindows(ctx)
	}
	return nil
}

func (t *tracer) isFedByOpen(v *pipeline.Vertex) bool {
	for other := range t.windows {
		if other != v && t.pipeline.Feeds(other, v) {
			return true
		}
	}
	return false
}
