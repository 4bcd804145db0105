package node

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/numastash/numastash/pkg/retry"
)

// RetryBudget is how a filter waits for its server, whose outage is no event's fault. It is safe for concurrent use.
type RetryBudget struct {
	policy retry.Policy
	// endsRun says that giving up ends the run, and does not fail the event.
	endsRun   bool
	hasWorked atomic.Bool
	gaveUp    atomic.Pointer[gaveUp]
}

type gaveUp struct{ error }

// haltKey is the context's key to the function that ends the work on a batch.
type haltKey struct{}

// NewRetryBudget takes the filter's own timeout, after which an event fails. Without one, events wait for as long as the host does.
func (s *Setup) NewRetryBudget(server string, timeout time.Duration) *RetryBudget {
	logging := rate.Sometimes{Interval: logInterval}
	warn := func(err error) {
		s.CountRetry()
		logging.Do(func() { s.Log.Warn("events wait for "+server, "reason", err) })
	}
	return &RetryBudget{
		policy:  retry.Policy{GiveUpAfter: cmp.Or(timeout, s.giveUpAfter()), Warn: warn},
		endsRun: timeout == 0 && s.giveUpAfter() > 0,
	}
}

func (s *Setup) giveUpAfter() time.Duration {
	if s.InCluster {
		return 0
	}
	return cmp.Or(s.general.GiveUpAfter, s.host.GiveUpAfter)
}

// Do repeats a call until it succeeds, or attributes the failure to the event with a [retry.Permanent] error.
// A run ends at once if no call has worked yet and the error is [retry.Misconfigured].
func (p *RetryBudget) Do(ctx context.Context, call func() error) error {
	if p.gaveUp.Load() == nil {
		policy := p.policy
		policy.TrustsSettings = !p.endsRun || p.hasWorked.Load()
		err := policy.Do(ctx, call)
		if err == nil {
			p.hasWorked.Store(true)
		}
		if err == nil || !p.endsRun || retry.IsPermanent(err) || ctx.Err() != nil {
			return err
		}
		p.gaveUp.CompareAndSwap(nil, &gaveUp{err})
	}
	return p.gaveUp.Load()
}

// halt ends the batch in place of failing the event.
func (s *Step) halt(ctx context.Context, err error) {
	s.warn("giving up", err)
	reason := s.reason(err)
	if s.logsNoData {
		reason = s.id + " gave up on its server: " + s.variables.Redact(withoutData(err))
	}
	ctx.Value(haltKey{}).(context.CancelCauseFunc)(errors.New(reason))
}
