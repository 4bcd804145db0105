package flow

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

// ackTracker follows all that came of some messages, and is drained when nobody holds it any more.
type ackTracker struct {
	holders atomic.Int64
	drained func()
	// On the way to a reducer, the messages have an epoch, and a path of the edges that they took.
	epoch *epoch
	path  string
	// base is set in the tracker of one slice. It is the tracker that outlives it.
	base *ackTracker
}

// newAckTracker returns an ack tracker that the caller holds.
func newAckTracker(drained func()) *ackTracker {
	r := &ackTracker{drained: drained}
	r.hold()
	return r
}

// inner returns an ack tracker, which the caller holds, for some of what r follows.
func (r *ackTracker) inner(drained func()) *ackTracker {
	r.hold()
	part := newAckTracker(func() {
		drained()
		r.release()
	})
	part.epoch, part.path = r.epoch, r.path
	return part
}

// forSlice is [ackTracker.inner] for messages in a slice of their own. It does not hold
// the slice that they were made from, or a cycle would keep one for each turn.
func (r *ackTracker) forSlice(recycle func()) *ackTracker {
	base := cmp.Or(r.base, r)
	part := base.inner(recycle)
	part.base, part.path = base, r.path
	return part
}

func (r *ackTracker) hold() {
	r.holders.Add(1)
}

func (r *ackTracker) release() {
	if r.holders.Add(-1) == 0 {
		r.drained()
	}
}

// batch is messages on their way to a stage, which must release the tracker. It may keep copies of them after
// that, but not the slice.
type batch struct {
	messages []event.Message
	tracker  *ackTracker
	bytes    int
}

func newBatch(messages []event.Message, r *ackTracker) batch {
	r.hold()
	return batch{messages: messages, tracker: r, bytes: event.PayloadBytes(messages)}
}

// A writer also waits at these sizes, because a buffer here is memory. Work is fastest while its
// data is still in the processor's cache, but a sink gains more from fewer trips to its disk or server.
const (
	maxQueueBytes     = 256 << 10
	maxSinkQueueBytes = 1536 << 10
)

// queue is a stage's buffer. One reader at a time waits in it.
type queue struct {
	mu       sync.Mutex
	changed  sync.Cond
	batches  []batch
	messages int
	bytes    int
	length   int
	maxBytes int
}

func (q *queue) open(ctx context.Context, length, maxBytes int) {
	q.changed.L, q.length, q.maxBytes = &q.mu, length, maxBytes
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.changed.Broadcast()
	})
}

func (q *queue) free() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return max(0, q.length-q.messages)
}

func (q *queue) isEmpty() bool {
	return q.free() == q.length
}

func (q *queue) isFull() bool {
	return q.messages >= q.length || q.bytes >= q.maxBytes
}

// awaitMore waits for a few milliseconds while messages keep coming, until there are enough.
func (q *queue) awaitMore(enough int) {
	const steps, step = 5, time.Millisecond
	before := 0
	for range steps {
		q.mu.Lock()
		waiting, isFull := q.messages, q.isFull()
		q.mu.Unlock()
		if isFull || waiting >= enough || waiting == before {
			return
		}
		before = waiting
		time.Sleep(step)
	}
}

func (q *queue) push(ctx context.Context, b batch, blocks bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for blocks && q.isFull() && ctx.Err() == nil {
		q.changed.Wait()
	}
	q.batches = append(q.batches, b)
	q.messages += len(b.messages)
	q.bytes += b.bytes
	q.changed.Broadcast()
}

// pop waits for a batch, and takes those behind it too while all stay within count messages.
// It returns none when ctx has ended.
func (q *queue) pop(ctx context.Context, count int) []batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.batches) == 0 && ctx.Err() == nil {
		q.changed.Wait()
	}
	if ctx.Err() != nil {
		return nil
	}
	n := 0
	for ; n < len(q.batches) && (n == 0 || len(q.batches[n].messages) <= count); n++ {
		count -= len(q.batches[n].messages)
		q.messages -= len(q.batches[n].messages)
		q.bytes -= q.batches[n].bytes
	}
	taken := slices.Clone(q.batches[:n])
	clear(q.batches[:n])
	q.batches = q.batches[n:]
	q.changed.Broadcast()
	return taken
}
