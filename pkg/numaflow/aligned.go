package numaflow

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	reducepb "github.com/numaproj/numaflow-go/pkg/apis/proto/reduce/v1"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// alignedService serves fixed and sliding windows. Numaflow knows a replayed result by its position among
// those of all the window's keys, so they must close in the same order each time. The SDK closes them in any order.
type alignedService struct {
	reducepb.UnimplementedReduceServer
	reduction *node.Reduction
	streams   atomic.Uint64

	mu     sync.Mutex
	recent event.RecentIDs // of all streams, so that overlapping windows share one bound
}

// isRepeat counts each stream apart, since a replay or another window must get the same event again.
func (s *alignedService) isRepeat(id event.ID, stream uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recent.IsRepeat(id.Extend(stream))
}

func (*alignedService) IsReady(context.Context, *emptypb.Empty) (*reducepb.ReadyResponse, error) {
	return &reducepb.ReadyResponse{Ready: true}, nil
}

// ReduceFn works on one window, for all its keys. If the stream breaks, Numaflow sends all of the window again.
func (s *alignedService) ReduceFn(stream reducepb.Reduce_ReduceFnServer) error {
	window := alignedWindow{service: s, stream: stream, number: s.streams.Add(1), byKeys: map[string]node.OpenWindow{}}
	defer window.discard()
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return window.close()
		}
		if err != nil {
			return err
		}
		if err := window.add(request); err != nil {
			return err
		}
	}
}

type alignedWindow struct {
	stream  reducepb.Reduce_ReduceFnServer
	service *alignedService
	number  uint64
	bounds  *reducepb.Window
	byKeys  map[string]node.OpenWindow
}

func (w *alignedWindow) add(request *reducepb.ReduceRequest) error {
	m, err := fromReduceInput(request.GetPayload())
	if err != nil {
		return err
	}
	operation := request.GetOperation()
	if operation.GetEvent() == reducepb.ReduceRequest_WindowOperation_CLOSE {
		return nil // the end of the stream closes the window
	}
	if len(operation.GetWindows()) != 1 {
		return errors.New("a request must name exactly one window")
	}
	w.bounds = operation.GetWindows()[0]
	if w.service.isRepeat(m.ID, w.number) {
		return nil
	}
	span := node.Window{Start: w.bounds.GetStart().AsTime(), End: w.bounds.GetEnd().AsTime(), Keys: m.Keys}
	keys := node.JoinKeys(span.Keys)
	window := w.byKeys[keys]
	if window == nil {
		window = w.service.reduction.Open(span)
		if !node.IsVacant(window) {
			w.byKeys[keys] = window
		}
	}
	return window.Add(w.stream.Context(), span, &m, w.emit)
}

func (w *alignedWindow) close() error {
	for _, keys := range slices.Sorted(maps.Keys(w.byKeys)) {
		if err := w.byKeys[keys].Close(w.stream.Context(), w.emit); err != nil {
			return err
		}
		delete(w.byKeys, keys)
	}
	return w.stream.Send(&reducepb.ReduceResponse{Window: w.bounds, EOF: true})
}

func (w *alignedWindow) discard() {
	for _, window := range w.byKeys {
		window.Discard()
	}
}

func (w *alignedWindow) emit(m event.Message) error {
	return w.stream.Send(&reducepb.ReduceResponse{
		Window: &reducepb.Window{Start: startThatNames(&m, 0), End: w.bounds.GetEnd(), Slot: w.bounds.GetSlot()},
		Result: &reducepb.ReduceResponse_Result{Value: m.Payload, Keys: m.Keys, Tags: m.Tags},
	})
}
