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
		feed: feed, isMonoVertex: p.isMonoVertex,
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

// record is a message that has been read and not acknowledged.
type record struct {
	message   event.Message
	sequence  uint64
	offset    string
	batch     *openBatch
	sent      bool
	notBefore time.Time
}

type openBatch struct {
	partition      int32
	unacknowledged int
	ack            func()
}

type sourceHandler struct {
	feed         *node.Feed
	isMonoVertex bool
	offsetPrefix string
	failed       chan error

	reading sync.Mutex // held while the feed is read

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
		m := sourcer.NewMessage(r.message.Payload, sourcer.NewOffset([]byte(r.offset), r.batch.partition), r.message.EventTime)
		select {
		case out <- m.WithKeys(r.message.Keys).WithHeaders(r.message.Headers).WithUserMetadata(userMetadata(mark.putOn(r.message))):
		case <-ctx.Done():
			return
		}
	}
}

// gather fills a batch for as long as input keeps coming. In a MonoVertex it waits through any pause, because there
// a short batch holds up the source for a whole timeout. Without input it waits too: nothing else paces Numaflow's loop.
func (h *sourceHandler) gather(ctx context.Context, count int, deadline time.Time) []*record {
	records := h.take(count)
	for bytes := payloadBytes(records); len(records) < count && bytes < maxBatchBytes && ctx.Err() == nil; {
		wait := pollInterval
		if len(records) > 0 && !h.isMonoVertex {
			wait = linger
		}
		gotMore := h.fill(ctx, count, min(wait, time.Until(deadline)))
		taken := h.take(count - len(records))
		records = append(records, taken...)
		bytes += payloadBytes(taken)
		mayWait := len(records) == 0 || h.isMonoVertex && !h.exhausted && h.end == 0
		if !gotMore && (!mayWait || !time.Now().Before(deadline)) {
			break
		}
	}
	return records
}

func payloadBytes(records []*record) (total int) {
	for _, r := range records {
		total += len(r.message.Payload)
	}
	return total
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
			r.sent = false
		}
	}
}

// fill reads the feed once, and reports whether it gave anything.
func (h *sourceHandler) fill(ctx context.Context, count int, timeout time.Duration) bool {
	if h.exhausted { // only fill sets it, and under h.reading
		time.Sleep(timeout)
		return false
	}
	batch, err := h.feed.Read(ctx, count, timeout)
	if err != nil && !errors.Is(err, io.EOF) && ctx.Err() == nil {
		h.fail(err)
		time.Sleep(timeout)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.exhausted, h.end = errors.Is(err, io.EOF), max(h.end, batch.End)
	open := &openBatch{partition: batch.Partition, unacknowledged: len(batch.Messages), ack: batch.Ack}
	for _, m := range batch.Messages {
		h.sequence++
		r := &record{message: m, sequence: h.sequence, offset: h.offsetOf(&m), batch: open}
		h.records[r.offset], h.unsent = r, append(h.unsent, r)
	}
	return len(batch.Messages) > 0
}

// offsetOf returns the event's id if it can. Numaflow drops a message whose offset it saw in the last minute,
// which is right for an event that comes again and for no other. It never answers for one that is under way twice.
func (h *sourceHandler) offsetOf(m *event.Message) string {
	if offset := m.ID.String(); !m.ID.IsZero() && h.records[offset] == nil {
		return offset
	}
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
			r.batch.unacknowledged--
			if r.batch.unacknowledged == 0 {
				r.batch.ack()
			}
		}
	}
}

// Nack has records sent again, with the same offsets and before any new ones.
func (h *sourceHandler) Nack(_ context.Context, request sourcer.NackRequest) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var again []*record
	for _, nack := range request.Offsets() {
		if r := h.records[string(nack.Offset.Value())]; r != nil && r.sent {
			r.sent, again = false, append(again, r)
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
