package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Retry is a sink's retry strategy.
type Retry struct {
	Steps          int // attempts after the first
	Interval, Cap  time.Duration
	Factor, Jitter float64
	Then           Exhausted
	// GiveUpAfter, if set, ends the attempts on one batch when that long has passed without progress.
	GiveUpAfter time.Duration
}

// Exhausted is what becomes of a message after its last attempt.
type Exhausted uint8

// The outcomes.
const (
	ThenFail Exhausted = iota
	ThenFallback
	ThenDrop
)

// writeAll hands the sink one batch at a time, made of whatever is waiting.
func (s *Stage) writeAll(ctx context.Context) error {
	var joined []event.Message
	for batches := s.queue.pop(ctx, s.BatchSize); batches != nil; batches = s.queue.pop(ctx, s.BatchSize) {
		messages := batches[0].messages
		if len(batches) > 1 {
			joined = slices.Grow(joined, min(s.BatchSize, len(batches)*DefaultBatchSize))
			for _, b := range batches {
				joined = append(joined, b.messages...)
			}
			messages = joined
		}
		event.ClearRest(joined)
		// The further sinks' batches keep all of these open.
		together := newAckTracker(func() {
			for _, b := range batches {
				b.tracker.release()
			}
		})
		s.in.Add(int64(len(messages)))
		if err := s.write(ctx, messages, together); err != nil {
			return err
		}
		// A sender that waits for its acknowledgements has sent nothing meanwhile, and so is never kept waiting.
		isIdle := s.queue.isEmpty()
		isFlood := s.takesLargeBatches() && len(messages) >= floodMessages && !isIdle
		together.release()
		if isIdle { // no next batch may come to write over this one
			clear(joined)
		}
		joined = joined[:0]
		if isFlood {
			s.queue.awaitMore(s.BatchSize - DefaultBatchSize)
		}
	}
	return nil
}

// After a batch this large, a sink lets the next one fill. A few large commits or requests cost far less than many small ones.
const floodMessages = DefaultBatchSize / 2

func (s *Stage) takesLargeBatches() bool {
	return s.Sink != nil && s.BatchSize > DefaultBatchSize
}

func (s *Stage) write(ctx context.Context, messages []event.Message, r *ackTracker) error {
	pause := backoff.ExponentialBackOff{
		InitialInterval: s.Retry.Interval, MaxInterval: cmp.Or(s.Retry.Cap, math.MaxInt64),
		Multiplier: max(s.Retry.Factor, 1), RandomizationFactor: s.Retry.Jitter,
	}
	attemptCtx := ctx
	for retries, start := 0, time.Now(); ; retries++ {
		failed, reason, err := s.attempt(attemptCtx, messages, r)
		if err != nil || len(failed) == 0 {
			return err
		}
		// The steps before a drop or a fallback count every attempt, as Numaflow's do.
		if len(failed) < len(messages) && s.Retry.Then == ThenFail {
			retries, start = 0, time.Now()
			pause.Reset()
		}
		messages, attemptCtx = failed, node.AsRetry(ctx)
		if retries >= s.Retry.Steps || s.Retry.GiveUpAfter > 0 && time.Since(start) >= s.Retry.GiveUpAfter {
			return s.giveUp(ctx, failed, r, fmt.Errorf("gave up after %d attempts: %s", retries+1, reason))
		}
		if err := retry.Sleep(ctx, pause.NextBackOff()); err != nil {
			return err
		}
	}
}

func (s *Stage) attempt(ctx context.Context, messages []event.Message, r *ackTracker) (failed []event.Message, reason string, err error) {
	results, err := s.Sink.Write(ctx, messages)
	if err != nil {
		return nil, "", err
	}
	var fallen, forwarded []event.Message
	for i, result := range results {
		switch result.Status {
		case node.Stored:
		case node.Failed:
			failed, reason = append(failed, messages[i]), result.Reason
		case node.Fallback:
			fallen = append(fallen, messages[i])
		case node.Forwarded:
			forwarded = append(forwarded, *result.Forward)
		}
	}
	s.out.Add(int64(len(messages) - len(failed) - len(fallen)))
	s.failed.Add(int64(len(fallen)))
	return failed, reason, errors.Join(s.handOver(ctx, s.Fallback, "fallback", fallen, r), s.handOver(ctx, s.OnSuccess, "onSuccess", forwarded, r))
}

func (s *Stage) giveUp(ctx context.Context, messages []event.Message, r *ackTracker, reason error) error {
	s.failed.Add(int64(len(messages)))
	switch {
	case s.Retry.Then == ThenDrop:
		s.dropped.Add(int64(len(messages)))
		return nil
	case s.Retry.Then == ThenFallback && s.Fallback != nil:
		return s.handOver(ctx, s.Fallback, "fallback", messages, r)
	default:
		return reason
	}
}

func (s *Stage) handOver(ctx context.Context, to *Stage, role string, messages []event.Message, r *ackTracker) error {
	if len(messages) == 0 {
		return nil
	}
	if to == nil {
		return fmt.Errorf("the sink sent a message to its %s sink, but has none", role)
	}
	s.tap(to, messages)
	to.accept(ctx, messages, r, true)
	return nil
}
