package node

import (
	"time"
)

// Backlog is what a source knows of, and the pipeline has not acknowledged.
type Backlog struct {
	Events int64
	// Bytes are still to be read, and so not among Events.
	Bytes int64
	// Lag is how long the oldest of all that has waited.
	Lag time.Duration
}

// Plus joins the backlogs of two shards.
func (b Backlog) Plus(other Backlog) Backlog {
	return Backlog{Events: b.Events + other.Events, Bytes: b.Bytes + other.Bytes, Lag: max(b.Lag, other.Lag)}
}

// Unread is input that this replica has not sent yet. A source sets the parts that it knows.
type Unread struct {
	Messages, Bytes int64
	// Since is when the oldest of it was written.
	Since time.Time
}

// WatchUnread gives the source's metrics a way to ask for its unread input. Any goroutine may call measure,
// also while the source waits for the pipeline.
func (o *Output) WatchUnread(measure func() Unread) {
	o.feed.ackMutex.Lock()
	defer o.feed.ackMutex.Unlock()
	o.feed.unreadMeasures = append(o.feed.unreadMeasures, measure)
}

// waitingSince is when the upstream got the pending messages. A sender's own times tell nothing of how far behind a listener is.
func (o *Output) waitingSince() time.Time {
	switch {
	case !o.inputWritten.IsZero():
		return o.inputWritten
	case len(o.pending) == 0 || o.feed.listens() || o.pending[0].Failed():
		return o.now()
	default:
		return o.pending[0].EventTime
	}
}

// MeasureBacklog may be called from any goroutine. The backlogs of all replicas add up to the source's.
func (f *Feed) MeasureBacklog() (backlog Backlog) {
	now := f.output.now()
	f.ackMutex.Lock()
	for _, c := range f.unacked {
		if c.waiting > 0 {
			backlog = backlog.Plus(Backlog{Events: int64(c.waiting), Lag: now.Sub(c.since)})
		}
	}
	measures := f.unreadMeasures
	f.ackMutex.Unlock()
	for _, measure := range measures {
		unread := measure()
		backlog.Events += unread.Messages
		backlog.Bytes += unread.Bytes
		if !unread.Since.IsZero() {
			backlog.Lag = max(backlog.Lag, now.Sub(unread.Since))
		}
	}
	switch ofAllReplicas := f.Backlog(); {
	case ofAllReplicas < 0:
	case f.output.shard.Index == 0:
		backlog.Events = max(backlog.Events, ofAllReplicas)
	default:
		backlog.Events = 0
	}
	return backlog
}
