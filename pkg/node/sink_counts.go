package node

import (
	"context"
	"time"
)

type retryKey struct{}

// AsRetry tells [Writer.Write] that its batch is the messages that it has just answered with [Failed].
func AsRetry(ctx context.Context) context.Context {
	return context.WithValue(ctx, retryKey{}, true)
}

// attempt is the outcome of one call of a sink.
type attempt struct {
	events, failed, rejected int
	spent                    time.Duration
}

// count takes an event as input, and as rejected, only once, however often it comes again.
func (w *Writer) count(ctx context.Context, a attempt) {
	tally := Tally{In: a.events, Out: a.events - a.failed, Failed: a.failed, Rejected: a.rejected, Time: a.spent}
	if ctx.Value(retryKey{}) != nil {
		w.countRetry()
		tally.In, tally.Rejected = 0, max(0, a.rejected-w.blocked)
	} else {
		w.blocked = 0
	}
	if w.common.OnReject == "block" {
		w.blocked += tally.Rejected
	}
	w.counters.add(tally)
}
