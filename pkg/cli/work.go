package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/numastash/numastash/pkg/config"
	_ "github.com/numastash/numastash/pkg/internal/sys/ballast" // fewer collections
	"github.com/numastash/numastash/pkg/internal/sys/footprint"
	"github.com/numastash/numastash/pkg/node"
)

// A pod's default grace period.
const drainTimeout = 30 * time.Second

// work runs a command's main work with its metrics served. The first signal ends drain;
// an interrupt after it, or a drain that takes too long, ends ctx.
func (a *app) work(host *node.Host, do func(ctx, drain context.Context) error) error {
	if host.Metrics != nil {
		stop, err := a.metrics.Serve(a.general.MetricsAddr, a.log)
		if err != nil {
			return withStatus(exitUsage, config.Wrong("NUMASTASH_METRICS_ADDR", err))
		}
		defer stop()
	}
	footprint.ReleaseBinary()
	ctx, abandon := context.WithCancelCause(context.Background())
	defer abandon(nil)
	drain, startDrain := context.WithCancel(ctx)
	defer startDrain()
	interrupts, terminations := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	signal.Notify(terminations, syscall.SIGTERM)
	defer signal.Stop(terminations)
	go func() {
		select {
		case <-interrupts:
		case <-terminations: // a second means no more: timeout(1) sends one to us and one to our group
		case <-ctx.Done():
			return
		}
		startDrain()
		select {
		case <-interrupts:
			abandon(errors.New("interrupted: events that were under way are not acknowledged"))
		case <-time.After(drainTimeout):
			abandon(errors.New("the events under way were not stored within " + drainTimeout.String() + ", and are not acknowledged"))
		case <-ctx.Done():
		}
	}()
	return withStatus(exitFailed, do(ctx, drain))
}
