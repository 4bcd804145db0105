package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/sys/footprint"
	"github.com/numastash/numastash/pkg/node"
)

// A pod's default grace period.
const drainTimeout = 30 * time.Second

// work runs a command's main work with its metrics served. The first interrupt ends drain;
// a second, or a drain that takes too long, ends ctx.
func (a *app) work(host *node.Host, do func(ctx, drain context.Context) error) error {
	if host.Metrics != nil {
		stop, err := a.metrics.Serve(a.general.MetricsAddr, a.log)
		if err != nil {
			return withStatus(exitUsage, config.Wrong("NUMASTASH_METRICS_ADDR", err))
		}
		defer stop()
	}
	footprint.Shrink()
	ctx, abandon := context.WithCancelCause(context.Background())
	defer abandon(nil)
	drain, startDrain := context.WithCancel(ctx)
	defer startDrain()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	go func() {
		select {
		case <-signals:
		case <-ctx.Done():
			return
		}
		startDrain()
		select {
		case <-signals:
			abandon(errors.New("interrupted: events that were under way are not acknowledged"))
		case <-time.After(drainTimeout):
			abandon(errors.New("the events under way were not stored within " + drainTimeout.String() + ", and are not acknowledged"))
		case <-ctx.Done():
		}
	}()
	return withStatus(exitFailed, do(ctx, drain))
}
