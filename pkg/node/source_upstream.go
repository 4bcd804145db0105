package node

import (
	"context"
	"hash/fnv"
	"time"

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
	o.feed.backlog.Store(count)
}

type partitions struct {
	active []int32
	total  int32
}

// SetPartitions says which partitions this replica reads from now on, and how many there are.
// Numaflow keeps 16 bits of a partition's number. Any goroutine may call it.
func (o *Output) SetPartitions(active []int32, total int) {
	o.feed.partitions.Store(&partitions{active, int32(total)})
}

// Retry repeats a call to the upstream, with backoff, until it succeeds. An unbounded source never gives up.
// A bounded one does after GIVE_UP_AFTER, or at once if the upstream has never answered and the error is
// [retry.Misconfigured]. Sending anything counts as progress, and starts that time anew.
func (o *Output) Retry(ctx context.Context, call func() error) error {
	policy := retry.Policy{
		Warn: func(err error) {
			o.countRetry()
			o.warn("trying again", err)
		},
		Progress: func() int { return int(o.feed.sent.Load()) },
	}
	if !o.Streams() {
		policy.GiveUpAfter, policy.TrustsSettings = max(o.common.GiveUpAfter, 1), o.reached
	}
	err := policy.Do(ctx, call)
	o.reached = o.reached || err == nil
	return err
}
