package flow

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/numastash/numastash/pkg/event"
)

// receipt follows all that came of some messages, and is settled when nobody holds it any more.
type receipt struct {
	holders atomic.Int64
	settled func()
	// On the way to a reducer, the messages have a round, and a path of the edges that they took.
	round *round
	path  string
	// base is set in the receipt of one slice. It is the receipt that outlives it.
	base *receipt
}

// newReceipt returns a receipt that the caller holds.
func newReceipt(settled func()) *receipt {
	r := &receipt{settled: settled}
	r.hold()
	return r
}

// inner returns a receipt, which the caller holds, for some of what r follows.
func (r *receipt) inner(settled func()) *receipt {
	r.hold()
	part := newReceipt(func() {
		settled()
		r.release()
	})
	part.round, part.path = r.round, r.path
	return part
}

// forSlice is [receipt.inner] for messages in a slice of their own. It does not hold
// the slice that they were made from, or a cycle would keep one for each turn.
func (r *receipt) forSlice(recycle func()) *receipt {
	base := cmp.Or(r.base, r)
	part := base.inner(recycle)
	part.base, part.path = base, r.path
	return part
}

func (r *receipt) hold() {
	r.holders.Add(1)
}

func (r *receipt) release() {
	if r.holders.Add(-1) == 0 {
		r.settled()
	}
}

// parcel is messages on their way to a stage, which must release the receipt. It may keep copies of them after
// that, but not the slice.
type parcel struct {
	messages []event.Message
	receipt  *receipt
	bytes    int
}

func newParcel(messages []event.Message, r *receipt) parcel {
	r.hold()
	return parcel{messages: messages, receipt: r, bytes: payloadBytes(messages)}
}

func payloadBytes(messages []event.Message) (total int) {
	for i := range messages {
		total += len(messages[i].Payload)
	}
	return total
}

// A writer also waits at these sizes, because a buffer here is memory. Work is fastest while its
// data is still in the processor's cache, but a sink gains more from fewer trips to its disk or server.
const (
	maxQueueBytes     = 256 << 10
	maxSinkQueueBytes = 768 << 10
)

// queue is a stage's buffer. It has one reader.
type queue struct {
	mu       sync.Mutex
	changed  sync.Cond
	parcels  []parcel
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

func (q *queue) room() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return max(0, q.length-q.messages)
}

func (q *queue) push(ctx context.Context, p parcel, waitForRoom bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for waitForRoom && (q.messages >= q.length || q.bytes >= q.maxBytes) && ctx.Err() == nil {
		q.changed.Wait()
	}
	q.parcels, q.messages, q.bytes = append(q.parcels, p), q.messages+len(p.messages), q.bytes+p.bytes
	q.changed.Broadcast()
}

// pop waits for a parcel, and takes those behind it too while all stay within count messages.
// It returns none when ctx has ended.
func (q *queue) pop(ctx context.Context, count int) []parcel {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.parcels) == 0 && ctx.Err() == nil {
		q.changed.Wait()
	}
	if ctx.Err() != nil {
		return nil
	}
	n := 0
	for ; n < len(q.parcels) && (n == 0 || len(q.parcels[n].messages) <= count); n++ {
		count -= len(q.parcels[n].messages)
		q.messages -= len(q.parcels[n].messages)
		q.bytes -= q.parcels[n].bytes
	}
	taken := slices.Clone(q.parcels[:n])
	clear(q.parcels[:n])
	q.parcels = q.parcels[n:]
	q.changed.Broadcast()
	return taken
}
