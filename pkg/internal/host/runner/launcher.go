package runner

import (
	"context"
	"io"

	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// launcher brings a container's node to life, and leaves with the run what must be closed.
type launcher interface {
	source(context.Context, *pipeline.Container) (flow.Source, error)
	mapper(context.Context, *pipeline.Container) (flow.Mapper, error)
	reducer(context.Context, *pipeline.Container, *node.Reduction, wire.Endpoint) (window.Reducer, error)
	sink(context.Context, *pipeline.Container) (flow.Sink, error)
}

// closeLater has the run close a node that has started.
func closeLater[Node io.Closer](r *Run, started Node, err error) (Node, error) {
	if err == nil {
		r.closers = append(r.closers, started)
	}
	return started, err
}

// startVertex starts a node that was made without an error.
func startVertex[Vertex node.Vertex](r *Run, vertex Vertex, err error) (Vertex, error) {
	if _, err := closeLater(r, vertex, err); err != nil {
		return vertex, err
	}
	return vertex, vertex.Start()
}

func (r *Run) hostOf(c *pipeline.Container) *node.Host {
	host := c.Host(r.options.Host)
	if r.tracer != nil {
		host.Tracer = r.tracer(c.Label)
	}
	return host
}

type inProcess struct{ run *Run }

func (l inProcess) source(_ context.Context, c *pipeline.Container) (flow.Source, error) {
	feed, err := l.run.hostOf(c).NewFeed(c.Node)
	return startVertex(l.run, feed, err)
}

func (l inProcess) mapper(_ context.Context, c *pipeline.Container) (flow.Mapper, error) {
	build := (*node.Host).NewMapper
	if c.SetsEventTime {
		build = (*node.Host).NewTransformer
	}
	mapper, err := build(l.run.hostOf(c), c.Node)
	return startVertex(l.run, mapper, err)
}

func (l inProcess) reducer(_ context.Context, _ *pipeline.Container, reduction *node.Reduction, _ wire.Endpoint) (window.Reducer, error) {
	return startVertex(l.run, reduction, nil)
}

func (l inProcess) sink(_ context.Context, c *pipeline.Container) (flow.Sink, error) {
	writer, err := l.run.hostOf(c).NewWriter(c.Node)
	return startVertex(l.run, writer, err)
}
