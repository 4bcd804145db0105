package numaflow

import (
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/numaproj/numaflow-go/pkg/sinker"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// ServeSink serves a sink as the vertex's primary, fallback or onSuccess one.
func (p Pod) ServeSink(ctx context.Context, writer *node.Writer) error {
	role := wire.Sink
	if p.role == wire.FallbackSink || p.role == wire.OnSuccessSink {
		role = p.role
	}
	unfinished, _ := lru.New[uint64, *delivery](maxUnfinished) // it fails only for a size below 1
	return serve(ctx, sinker.NewServer(&sinkHandler{Pod: p, writer: writer, unfinished: unfinished, seed: maphash.MakeSeed()},
		sinker.WithSockAddr(role.Endpoint().Socket(p.socketDir)), sinker.WithServerInfoFilePath(role.Endpoint().InfoFile(p.socketDir))))
}

// maxUnfinished is more than a batch of Numaflow's default size.
const maxUnfinished = 512

type sinkHandler struct {
	Pod
	writer *node.Writer
	// firstFailed is the id with which a retry begins: Numaflow sends the failed messages next, in their order.
	firstFailed atomic.Pointer[string]
	// unfinished are the packs that have failed in part, by the hash of their payloads. Their retries store no event twice.
	unfinished *lru.Cache[uint64, *delivery]
	seed       maphash.Seed
}

// delivery is a message on its way into the sink. Numaflow takes one answer for all its events.
type delivery struct {
	id       string
	message  event.Message
	unstored []event.Message
	// failure is why the last attempt has left any.
	failure      *string
	forwarded    []*event.Message
	usesFallback bool
}

func (h *sinkHandler) Sink(ctx context.Context, data <-chan sinker.Datum) sinker.Responses {
	var deliveries []*delivery
	var events [][]event.Message
	for d := range data {
		opened := h.open(d)
		deliveries, events = append(deliveries, opened), append(events, opened.unstored)
	}
	if len(deliveries) == 0 {
		return nil
	}
	if id := h.firstFailed.Swap(nil); id != nil && *id == deliveries[0].id {
		ctx = node.AsRetry(ctx)
	}
	results := h.write(ctx, slices.Concat(events...))
	responses := make(sinker.Responses, len(deliveries))
	for i, d := range deliveries {
		results = d.settle(results)
		responses[i] = d.response()
		if d.failure != nil {
			h.awaitRetry(d)
		}
	}
	return responses
}

func (h *sinkHandler) open(d sinker.Datum) *delivery {
	m := fromDatum(d.Keys(), d)
	if isPack(&m) && h.unfinished.Len() > 0 {
		key := maphash.Bytes(h.seed, m.Payload)
		if earlier, ok := h.unfinished.Peek(key); ok && h.unfinished.Remove(key) {
			earlier.id, earlier.failure = d.ID(), nil
			return earlier
		}
	}
	events, err := h.unpack(m, d)
	opened := &delivery{id: d.ID(), message: m, unstored: events}
	if err != nil {
		opened.failure = new(err.Error())
	}
	return opened
}

func (h *sinkHandler) write(ctx context.Context, batch []event.Message) []node.Result {
	if len(batch) == 0 {
		return nil
	}
	results, err := h.writer.Write(ctx, batch)
	if err != nil {
		return slices.Repeat([]node.Result{{Status: node.Failed, Reason: err.Error()}}, len(batch))
	}
	return results
}

func (h *sinkHandler) awaitRetry(d *delivery) {
	h.firstFailed.CompareAndSwap(nil, new(d.id))
	if isPack(&d.message) && len(d.unstored) > 0 {
		h.unfinished.Add(maphash.Bytes(h.seed, d.message.Payload), d)
	}
}

// settle takes the results of its own events, and returns the rest.
func (d *delivery) settle(results []node.Result) []node.Result {
	tried := d.unstored
	d.unstored = nil
	for i, result := range results[:len(tried)] {
		switch result.Status {
		case node.Stored:
		case node.Failed:
			d.unstored, d.failure = append(d.unstored, tried[i]), &results[i].Reason
		case node.Fallback:
			d.usesFallback = true
		case node.Forwarded:
			d.forwarded = append(d.forwarded, result.Forward)
		}
	}
	return results[len(tried):]
}

func (d *delivery) response() sinker.Response {
	switch {
	case d.failure != nil:
		return sinker.ResponseFailure(d.id, event.ValidText(*d.failure))
	case d.usesFallback: // that gets a whole pack, which is why validate refuses the two together
		return sinker.ResponseFallback(d.id)
	case d.forwarded == nil:
		return sinker.ResponseOK(d.id)
	}
	reply := *d.forwarded[0]
	if isPack(&d.message) {
		reply = NewPack(d.forwarded)
	}
	return sinker.ResponseOnSuccess(d.id, sinker.NewMessage(reply.Payload).WithKeys(reply.Keys).WithUserMetadata(userMetadata(&reply)))
}
