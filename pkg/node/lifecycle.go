package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/numastash/numastash/pkg/config"
)

// Vertex is a [Feed], [Mapper], [Reduction] or [Writer]. Its host starts it, and closes it at the end.
type Vertex interface {
	Start() error
	io.Closer
}

// lifecycle starts and closes the nodes of a vertex: its one node, or a chain's steps.
type lifecycle struct {
	members []member
	shared  map[any]any // see [Shared]
	retries atomic.Int64

	once    sync.Once
	err     error
	stop    context.CancelFunc
	started []member
}

type member struct {
	scope   *config.Scope
	step    string // its id, if it is a step of a chain
	starter Starter
	closer  io.Closer
}

// manage makes a node part of its vertex's lifecycle, and returns it.
func manage[Node any](setup *Setup, built Node) Node {
	m := member{scope: setup.scope, step: setup.step}
	var node any = built
	if wrapper, isWrapped := node.(holding); isWrapped {
		node = wrapper.reducer
	}
	if _, wouldNotStart := node.(interface{ Start() }); wouldNotStart {
		setup.scope.Report(errors.New("the node's Start must take a context and return an error"))
	}
	m.starter, _ = node.(Starter)
	m.closer, _ = node.(io.Closer)
	setup.lifecycle.members = append(setup.lifecycle.members, m)
	return built
}

// Start starts the nodes, once. A host calls it before it serves them; otherwise the first event does.
func (l *lifecycle) Start() error {
	l.once.Do(func() {
		var ctx context.Context
		ctx, l.stop = context.WithCancel(context.Background())
		for _, m := range l.members {
			if l.err = m.start(ctx); l.err != nil {
				return
			}
			l.started = append(l.started, m)
		}
	})
	return l.err
}

func (m member) start(ctx context.Context) error {
	if m.starter == nil {
		return nil
	}
	m.scope.Report(guard(func() error { return m.starter.Start(ctx) }))
	err := m.scope.Problems()
	if err != nil && m.step != "" {
		return fmt.Errorf("step %s: %w", m.step, err)
	}
	return err
}

var errNeverStarted = errors.New("the node is closed")

// Close closes the nodes that have started, the last one first.
func (l *lifecycle) Close() error {
	l.once.Do(func() { l.stop, l.err = func() {}, errNeverStarted })
	l.stop()
	var errs []error
	for _, m := range slices.Backward(l.started) {
		if m.closer != nil {
			errs = append(errs, m.scope.Variables().RedactError(guard(m.closer.Close)))
		}
	}
	l.started = nil
	return errors.Join(errs...)
}
