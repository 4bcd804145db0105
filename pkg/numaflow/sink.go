package numaflow

import (
	"context"
	"slices"
	"sync/atomic"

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
	return serve(ctx, sinker.NewServer(&sinkHandler{writer: writer},
		sinker.WithSockAddr(role.Endpoint().Socket(p.socketDir)), sinker.WithServerInfoFilePath(role.Endpoint().InfoFile(p.socketDir))))
}

type sinkHandler struct {
	writer *node.Writer
	// firstFailed is the id with which a retry begins: Numaflow sends the failed messages next, in their order.
	firstFailed atomic.Pointer[string]
}

func (h *sinkHandler) Sink(ctx context.Context, data <-chan sinker.Datum) sinker.Responses {
	var ids []string
	var batch []event.Message
	for d := range data {
		ids, batch = append(ids, d.ID()), append(batch, fromDatum(d.Keys(), d))
	}
	if len(batch) == 0 {
		return nil
	}
	if id := h.firstFailed.Swap(nil); id != nil && *id == ids[0] {
		ctx = node.AsRetry(ctx)
	}
	results, err := h.writer.Write(ctx, batch)
	if i := slices.IndexFunc(results, func(r node.Result) bool { return r.Status == node.Failed }); i >= 0 {
		h.firstFailed.Store(&ids[i])
	}
	responses := make(sinker.Responses, len(ids))
	for i, id := range ids {
		if err != nil {
			responses[i] = sinker.ResponseFailure(id, err.Error())
		} else {
			responses[i] = respond(id, results[i])
		}
	}
	return responses
}

func respond(id string, result node.Result) sinker.Response {
	switch m := result.Forward; result.Status {
	case node.Stored:
		return sinker.ResponseOK(id)
	case node.Fallback:
		return sinker.ResponseFallback(id)
	case node.Forwarded:
		return sinker.ResponseOnSuccess(id, sinker.NewMessage(m.Payload).WithKeys(m.Keys).WithUserMetadata(userMetadata(m)))
	default:
		return sinker.ResponseFailure(id, event.ValidText(result.Reason))
	}
}
