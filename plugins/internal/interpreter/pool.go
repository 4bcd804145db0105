package interpreter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/numastash/numastash/plugins/internal/script"
)

// Starting may include a compiler, or heavy imports.
const startTimeout = 2 * time.Minute

// pool starts workers as they are needed, and replaces those that end.
type pool struct {
	*script.Pool[worker]
	launch *launch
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
	if err := p.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.Release(1)
	w := p.Take()
	if w == nil {
		if w, err = p.start(ctx, load); err != nil {
			return nil, fmt.Errorf("cannot start another interpreter: %w", err)
		}
	}
	defer p.Put(w)
	return w.call(ctx, kind, input, timeout)
}
