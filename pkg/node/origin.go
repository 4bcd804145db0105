package node

import (
	"context"
	"hash/fnv"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/retry"
)

// Shard is one replica's part of a source's inputs.
type Shard struct {
	Index, Count int
}

// Owns reports whether an input, known by a name that does not change, is this shard's.
func (s Shard) Owns(name string) bool {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return int(hash.Sum64()>>16%uint64(s.Count)) == s.Index // the lowest bits mix badly
}

// Shard says which inputs to read.
func (o *Output) Shard() Shard {
	return o.shard
}

// Streams reports whether the source should go on after it has read what there is.
func (o *Output) Streams() bool {
	return o.common.Mode != "batch"
}

// Execution is what executionTime stands for, in NUMASTASH_TIMEZONE. A checkpoint keeps it through restarts.
type Execution struct {
	// First is when the source first started. A START counts from it, so that batches leave no gap.
	First time.Time
	// Current is later only when a batch that had finished is run again.
	Current time.Time
}

// ExecutionAt returns the times of a first execution.
func ExecutionAt(started time.Time) Execution {
	return Execution{started, started}
}

// Execution returns the source's execution times.
func (o *Output) Execution() Execution {
	return o.execution
}

// SetBacklog says how many messages all replicas together have still to read or have
// acknowledged. Numaflow scales by it. Any goroutine may call it.
func (o *Output) SetBacklog(count int64) {
	o.backlog.Store(count)
}

// Retry repeats a call to the origin, with backoff, until it succeeds. A stream never gives up.
// A batch does after GIVE_UP_AFTER, or at once if the origin has never answered and the error is
// [retry.Misconfigured]. Sending anything counts as progress, and starts that time anew.
func (o *Output) Retry(ctx context.Context, call func() error) error {
	policy := retry.Policy{
		Warn:     func(err error) { o.warn("trying again", err) },
		Progress: func() int { return o.sent },
	}
	if !o.Streams() {
		policy.GiveUpAfter, policy.TrustsSettings = max(o.common.GiveUpAfter, 1), o.reached
	}
	err := policy.Do(ctx, call)
	o.reached = o.reached || err == nil
	return err
}

// Drain waits until all that was sent is acknowledged, which may still happen after the source
// was stopped, and reports whether it was. A source that commits its position does so once more after it.
// Nothing may be sent afterwards.
func (o *Output) Drain() bool {
	return o.DrainAfter(nil)
}

// DrainAfter is [Output.Drain] for a source that is about to return an error, or nil.
func (o *Output) DrainAfter(failure error) bool {
	if failure != nil && o.feed.stopped.Err() == nil {
		return o.awaitAcks(CutShort)
	}
	return o.awaitAcks(Complete)
}

// AwaitAcks is [Output.Drain] for a source that may then send more. See [Info].PacedByAcks.
func (o *Output) AwaitAcks() bool {
	return o.awaitAcks(0)
}

func (o *Output) awaitAcks(end End) bool {
	settled, notice := make(chan struct{}), &chunk{end: end}
	if o.AfterAck(func() { close(settled) }) != nil {
		return false
	}
	for reader := o.feed.chunks; ; reader = nil {
		select {
		case reader <- notice:
		case <-settled:
			return true
		case <-o.feed.closed:
			return false
		}
	}
}

// Streams reports whether the source has no end.
func (f *Feed) Streams() bool {
	return f.output.Streams()
}

// Decoder is the source's codec.
func (f *Feed) Decoder() codec.Decoder {
	return f.output.decoder
}

// Shards is how many replicas must run for all input to be read.
func (f *Feed) Shards() int {
	return f.output.shard.Count
}

// Backlog is the source's own count of waiting messages, or -1.
func (f *Feed) Backlog() int64 {
	return f.output.backlog.Load()
}

// IsPartitioned reports whether the source is [Partitioned].
func (f *Feed) IsPartitioned() bool {
	_, ok := f.source.(Partitioned)
	return ok
}

// IsResumable reports whether the source is [Resumable].
func (f *Feed) IsResumable() bool {
	_, ok := f.source.(Resumable)
	return ok
}

func (f *Feed) isIdle() bool {
	_, sharded := f.source.(Sharded)
	return (sharded || !f.IsPartitioned()) && f.output.shard.Index >= f.output.shard.Count
}

// Partitions returns those that this replica reads, and how many there are, or 0 if that is unknown.
func (f *Feed) Partitions() (active []int32, total int32) {
	if partitioned, ok := f.source.(Partitioned); ok {
		return partitioned.Partitions()
	}
	if !f.isIdle() {
		active = []int32{int32(f.output.shard.Index)}
	}
	return active, int32(f.Shards())
}

// StateURL is the store of the source's checkpoint, or "".
func (f *Feed) StateURL() string {
	return f.store.url()
}

// Connect tries the source's origin and its store.
func (f *Feed) Connect(ctx context.Context) error {
	connector, _ := f.source.(Connector)
	return f.output.variables.RedactError(f.store.connect(ctx, connector))
}
