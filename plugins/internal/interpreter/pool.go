package interpreter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

// Starting may include a compiler, or heavy imports.
const startTimeout = 2 * time.Minute

// pool starts workers as they are needed, and replaces those that end.
type pool struct {
	launch *launch
	slots  chan struct{} // one for each busy worker

	mu   sync.Mutex
	idle []*worker // the last used is last, so that a quiet stream keeps to one
}

func newPool(size int, l *launch) *pool {
	return &pool{launch: l, slots: make(chan struct{}, size)}
}

// checkSource runs none of it.
func (p *pool) checkSource() error {
	w, err := p.start(context.Background(), check)
	if err == nil {
		w.stop()
	}
	return err
}

func (p *pool) warmUp(ctx context.Context) error {
	w, err := p.start(ctx, load)
	if err == nil {
		p.put(w)
	}
	return err
}

func (p *pool) stopIdle() {
	for w := p.take(); w != nil; w = p.take() {
		w.stop()
	}
}

func (p *pool) start(ctx context.Context, kind byte) (*worker, error) {
	w, err := p.launch.start()
	if err != nil {
		return nil, err
	}
	if _, err = w.call(ctx, kind, p.launch.source, startTimeout); err == nil {
		return w, nil
	}
	w.stop()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("it did not start within %s", startTimeout)
	}
	return nil, err
}

// call runs the snippet. The timeout leaves out the wait for a worker.
func (p *pool) call(ctx context.Context, kind byte, input []byte, timeout time.Duration) (output []byte, err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	w := p.take()
	if w == nil {
		if w, err = p.start(ctx, load); err != nil {
			return nil, fmt.Errorf("cannot start another interpreter: %w", err)
		}
	}
	defer p.put(w)
	return w.call(ctx, kind, input, timeout)
}

// take returns an idle worker that still lives, or nil.
func (p *pool) take() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		w := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if !w.hasEnded() {
			return w
		}
		w.stop()
	}
	return nil
}

func (p *pool) put(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}
