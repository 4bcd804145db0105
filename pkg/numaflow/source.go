package numaflow

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/numaproj/numaflow-go/pkg/sourcer"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// ServeSource serves a source, and closes it at the end.
func (p Pod) ServeSource(ctx context.Context, feed *node.Feed) error {
	h := &sourceHandler{
		Pod: p, feed: feed, waitsThroughPauses: p.isMonoVertex || p.packs() && !feed.AnswersSenders(),
		offsetPrefix: rand.Text()[:13] + "-", records: map[string]*record{}, failed: make(chan error, 1),
	}
	served := make(chan error, 1)
	go func() {
		served <- serve(ctx, sourcer.NewServer(h,
			sourcer.WithSockAddr(wire.Source.Endpoint().Socket(p.socketDir)), sourcer.WithServerInfoFilePath(wire.Source.Endpoint().InfoFile(p.socketDir))))
	}()
	select {
	case err := <-served:
		h.mu.Lock()
		defer h.mu.Unlock()
		return errors.Join(err, h.failure, feed.Close())
	case err := <-h.failed: // a graceful stop would wait for streams that Numaflow keeps open
		return errors.Join(err, feed.Close())
	}
}

func (p Pod) packs() bool {
	return p.packEvents > 1
}

// record is an event, or a pack of them, that has been read and not acknowledged.
type record struct {
	group
	sequence  uint64
	offset    string
	partition int32        // of its first event, which is enough where no window follows
	batches   []*openBatch // of the feed, from which its events are
	sent      bool
	notBefore time.Time
}

type openBatch struct {
	unacknowledged int // records
	ack            func()
}

type sourceHandler struct {
	Pod
	feed *node.Feed
	// In a MonoVertex, a short batch holds up the source for a whole timeout. A short pack takes as much of a buffer's length as a full one.
	waitsThroughPauses bool
	offsetPrefix       string
	failed             chan error

	reading sync.Mutex // held while the feed is read
	filling *record    // the pack that still takes events, under reading

	mu        sync.Mutex
	stream    context.Context
	sequence  uint64
	records   map[string]*record
	unsent    []*record
	exhausted bool
	end       node.End // of a source that waits for acknowledgements
	failure   error
}

const (
	// How often a Read that waits looks for nacked records.
	pollInterval = 50 * time.Millisecond
	// A Pipeline's batch ends when nothing more has come for so long.
	linger = 5 * time.Millisecond
	// A batch of large events ends at this size.
	maxBatchBytes = 24 << 20
	// A pack stays one message while filters make its events up to so many times larger.
	packGrowth = 4
)

func (h *sourceHandler) Read(ctx context.Context, request sourcer.ReadRequest, out chan<- sourcer.Message) {
	h.reading.Lock()
	defer h.reading.Unlock()
	h.adopt(ctx)
	count := int(min(request.Count(), 1<<20))
	records := h.gather(ctx, count, time.Now().Add(request.TimeOut()))
	var mark batchMark
	if h.isMonoVertex && count > 1 && len(records) == count {
		mark = newBatchMark(count, rand.Text()[:8])
	}
	for _, r := range records {
		m := *r.events[0]
		if h.packs() {
			m = NewPack(r.events)
		}
		reply := sourcer.NewMessage(m.Payload, sourcer.NewOffset([]byte(r.offset), r.partition), m.EventTime)
		select {
		case out <- reply.WithKeys(m.Keys).WithHeaders(m.Headers).WithUserMetadata(userMetadata(mark.putOn(m))):
		case <-ctx.Done():
			return
		}
	}
}

// gather fills a batch for as long as input keeps coming. Without input it waits too: nothing else paces Numaflow's loop.
func (h *sourceHandler) gather(ctx context.Context, count int, deadline time.Time) []*record {
	defer func() { h.filling = nil }()
	records, bytes := h.take(count), 0
	for _, r := range records {
		bytes += r.size
	}
	hasRoom := func() bool { return len(records) < count || count > 0 && records[count-1] == h.filling }
	for hasRoom() && bytes < maxBatchBytes && ctx.Err() == nil {
		wait := pollInterval
		if len(records) > 0 && !h.waitsThroughPauses {
			wait = linger
		}
		read := h.fill(ctx, count*h.packEvents, min(wait, time.Until(deadline)))
		records, bytes = append(records, h.take(count-len(records))...), bytes+read
		mayWait := len(records) == 0 || h.waitsThroughPauses && !h.exhausted && h.end == 0
		if read == 0 && (!mayWait || !time.Now().Before(deadline)) {
			break
		}
	}
	return records
}

// adopt notices a new stream. Numaflow's container has then restarted while ours lived on,
// and will never answer for what it had read.
func (h *sourceHandler) adopt(stream context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if stream != h.stream {
		h.stream = stream
		h.unsent = slices.SortedFunc(maps.Values(h.records), func(a, b *record) int { return cmp.Compare(a.sequence, b.sequence) })
		for _, r := range h.unsent {
			h.unsend(r)
		}
	}
}

// unsend gives a pack a new offset. A transformer may regroup its events the next time, and Numaflow must not discard those packs as repeats.
func (h *sourceHandler) unsend(r *record) {
	r.sent = false
	if h.packs() {
		delete(h.records, r.offset)
		r.offset = h.newOffset()
		h.records[r.offset] = r
	}
}

// fill reads the feed once, and returns the size of what it gave.
func (h *sourceHandler) fill(ctx context.Context, count int, timeout time.Duration) (bytes int) {
	if h.exhausted { // only fill sets it, and under h.reading
		time.Sleep(timeout)
		return 0
	}
	batch, err := h.feed.Read(ctx, count, timeout)
	if err != nil && !errors.Is(err, io.EOF) && ctx.Err() == nil {
		h.fail(err)
		time.Sleep(timeout)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.exhausted, h.end = errors.Is(err, io.EOF), max(h.end, batch.End)
	open := &openBatch{ack: batch.Ack}
	for i := range batch.Messages {
		r := h.place(&batch.Messages[i], batch.Partition)
		if last := len(r.batches) - 1; last < 0 || r.batches[last] != open {
			r.batches = append(r.batches, open)
			open.unacknowledged++
		}
		bytes += batch.Messages[i].Size() - envelope
	}
	return bytes
}

// place puts an event into the pack that is being filled, or into a new record.
func (h *sourceHandler) place(m *event.Message, partition int32) *record {
	maxBytes := h.maxMessageBytes / packGrowth
	r := h.filling
	if r == nil || !r.add(m, maxBytes) {
		r = &record{offset: h.offsetOf(m), partition: partition}
		r.add(m, maxBytes)
		h.sequence++
		r.sequence = h.sequence
		h.records[r.offset], h.unsent = r, append(h.unsent, r)
	}
	if h.filling = r; len(r.events) == h.packEvents {
		h.filling = nil
	}
	return r
}

// offsetOf returns a single event's id if it can. Numaflow drops a message whose offset it saw in the last minute,
// which is right for an event that comes again and for no other. It never answers for one that is under way twice.
func (h *sourceHandler) offsetOf(m *event.Message) string {
	if offset := m.ID.String(); !h.packs() && !m.ID.IsZero() && h.records[offset] == nil {
		return offset
	}
	return h.newOffset()
}

func (h *sourceHandler) newOffset() string {
	h.sequence++
	return h.offsetPrefix + strconv.FormatUint(h.sequence, 10)
}

// fail ends the process, once what the source did read has been delivered.
func (h *sourceHandler) fail(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure, h.end = err, node.CutShort
	if len(h.records) == 0 && len(h.failed) == 0 {
		h.failed <- err
	}
}

func (h *sourceHandler) countUnsent() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.unsent)
}

func (h *sourceHandler) take(count int) (taken []*record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	h.unsent = slices.DeleteFunc(h.unsent, func(r *record) bool {
		if h.records[r.offset] == nil { // acknowledged while it waited
			return true
		}
		r.sent = len(taken) < count && !now.Before(r.notBefore)
		if r.sent {
			taken = append(taken, r)
		}
		return r.sent
	})
	return taken
}

// Ack ignores offsets that it does not know, such as an earlier process's.
func (h *sourceHandler) Ack(_ context.Context, request sourcer.AckRequest) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, offset := range request.Offsets() {
		if r := h.records[string(offset.Value())]; r != nil {
			delete(h.records, r.offset)
			for _, batch := range r.batches {
				if batch.unacknowledged--; batch.unacknowledged == 0 {
					batch.ack()
				}
			}
		}
	}
}

// Nack has records sent again, before any new ones.
func (h *sourceHandler) Nack(_ context.Context, request sourcer.NackRequest) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var again []*record
	for _, nack := range request.Offsets() {
		if r := h.records[string(nack.Offset.Value())]; r != nil && r.sent {
			h.unsend(r)
			again = append(again, r)
			if options := nack.NackOptions; options != nil && options.Delay != nil {
				r.notBefore = time.Now().Add(time.Duration(*options.Delay) * time.Millisecond)
			}
		}
	}
	h.unsent = append(again, h.unsent...)
}

// Pending is 0 for a batch only when it is exhausted and all is acknowledged: the protocol has no
// other end of input. Before that it is more than what is unacknowledged for as long as there is more to read.
// For a source that has failed, or a stream that cannot tell its backlog, it is -1, which suspends autoscaling.
func (h *sourceHandler) Pending(ctx context.Context) int64 {
	if h.reading.TryLock() {
		if h.countUnsent() == 0 {
			h.fill(ctx, 1, 0) // the last Read may have stopped just before the end
		}
		h.reading.Unlock()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	held, backlog := int64(len(h.records)), h.feed.Backlog()
	if backlog > 0 { // the autoscaler compares it with a rate of messages
		backlog = (backlog-1)/int64(h.packEvents) + 1
	}
	switch {
	case h.exhausted || h.end == node.Complete && held > 0:
		return held
	case h.end == node.CutShort:
		return -1
	case !h.feed.Streams():
		return max(held, backlog) + 1
	case backlog < 0:
		return -1
	default:
		return max(held, backlog)
	}
}

func (h *sourceHandler) ActivePartitions(context.Context) []int32 {
	active, _ := h.feed.Partitions()
	return active
}

func (h *sourceHandler) TotalPartitions(context.Context) *int32 {
	if _, total := h.feed.Partitions(); total > 0 {
		return &total
	}
	return nil
}
