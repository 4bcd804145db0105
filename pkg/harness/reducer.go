package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	reducepb "github.com/numaproj/numaflow-go/pkg/apis/proto/reduce/v1"
	"github.com/numaproj/numaflow-go/pkg/mapper"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Reducer is a reducer in a process of its own. One goroutine at a time may use it and its windows.
// If it dies, its windows die with it and their calls fail, until [Reducer.Restart].
// All that a window emits is given when it closes, so that the order does not depend on timing.
// An output whose name was seen in the last minute is dropped, as Numaflow's buffers do.
type Reducer struct {
	Process
	open  func(node.Window) node.OpenWindow
	names recentNames
}

// Restart kills the node if it still runs, and starts it again. The caller then replays the open windows, as Numaflow would.
func (r *Reducer) Restart(ctx context.Context) error {
	r.Kill()
	r.Reconnect()
	r.child.Store(nil)
	return r.call(ctx, func(context.Context) error { return nil })
}

// Open opens a window. The node hears of it with its first event.
func (r *Reducer) Open(span node.Window) node.OpenWindow {
	return r.open(span)
}

// StartReducer starts a reducer, and waits until it serves at one of the endpoints for a reduce.
func StartReducer(ctx context.Context, command Command, at wire.Endpoint) (*Reducer, error) {
	r := &Reducer{}
	r.endpoint = at
	if at == wire.SessionReduce {
		return r, r.start(ctx, command, wire.Map, r.connectSessions)
	}
	return r, r.start(ctx, command, wire.Map, func(ctx context.Context, connection *grpc.ClientConn) error {
		client := &alignedClient{reducer: r, ctx: ctx, client: reducepb.NewReduceClient(connection), streams: map[int64]*alignedStream{}}
		r.open = client.open
		_, err := client.client.IsReady(ctx, &emptypb.Empty{})
		return err
	})
}

// explain names the node's death, if that is what broke a stream.
func (r *Reducer) explain(err error) error {
	if c := r.child.Load(); err != nil && !errors.Is(err, errProtocol) && c.endsWithin(2*time.Second) {
		return fmt.Errorf("the node's process ended with windows open: %s", c.ProcessState)
	}
	return err
}

// reduceResult is what both protocols' results have.
type reduceResult interface {
	GetValue() []byte
	GetKeys() []string
	GetTags() []string
}

// output is a reducer's reply as Numaflow writes it to a buffer.
type output struct {
	event.Message
	name outputName
}

func newOutput(result reduceResult, window node.Window, position int) output {
	return output{
		Message: event.Message{Payload: result.GetValue(), Keys: result.GetKeys(), Tags: result.GetTags(), EventTime: window.OutputTime()},
		name:    outputName{idOf(window), position},
	}
}

func (r *Reducer) emitAll(outputs []output, emit node.Emit) error {
	for _, out := range outputs {
		if slices.Contains(out.Tags, mapper.DROP) || !r.names.isNew(out.name, time.Now()) {
			continue
		}
		// The names end with this process, so the next reducer needs an id to know a repeat.
		out.ID = event.NewID(fmt.Sprint(r.command.Env["NUMAFLOW_VERTEX_NAME"], " ", out.name))
		if err := emit(out.Message); err != nil {
			return err
		}
	}
	return nil
}

// alignedClient gives each fixed or sliding window one stream, for all its keys.
type alignedClient struct {
	reducer *Reducer
	ctx     context.Context
	client  reducepb.ReduceClient
	streams map[int64]*alignedStream // by their start
}

type alignedStream struct {
	*alignedClient
	window   *reducepb.Window
	stream   reducepb.Reduce_ReduceFnClient // nil before the first event
	received chan error
	outputs  []output
	closed   bool
}

// alignedWindow is one set of keys on a stream.
type alignedWindow struct {
	*alignedStream
	span node.Window
}

func (c *alignedClient) open(span node.Window) node.OpenWindow {
	start := span.Start.UnixMilli()
	if c.streams[start] == nil {
		window := &reducepb.Window{Start: timestamppb.New(span.Start), End: timestamppb.New(span.End), Slot: numaflow.Slot}
		c.streams[start] = &alignedStream{alignedClient: c, window: window, received: make(chan error, 1)}
	}
	return alignedWindow{c.streams[start], span}
}

func (w alignedWindow) Add(_ context.Context, _ node.Window, m *event.Message, _ node.Emit) (err error) {
	operation := reducepb.ReduceRequest_WindowOperation_APPEND
	if w.stream == nil {
		if w.stream, err = w.client.ReduceFn(w.ctx); err != nil {
			return w.reducer.explain(err)
		}
		operation = reducepb.ReduceRequest_WindowOperation_OPEN
		go func() { w.received <- w.receive() }()
	}
	return w.reducer.explain(w.stream.Send(&reducepb.ReduceRequest{
		Operation: &reducepb.ReduceRequest_WindowOperation{Event: operation, Windows: []*reducepb.Window{w.window}},
		Payload: &reducepb.ReduceRequest_Payload{
			Keys: w.span.Keys, Value: m.Payload, EventTime: timestamppb.New(m.EventTime), Headers: m.Headers, Metadata: metadataToProto(m),
		},
	}))
}

func (s *alignedStream) receive() error {
	for sawEOF := false; ; {
		switch reply, err := s.stream.Recv(); {
		case sawEOF && err != nil:
			return nil //nolint:nilerr // the window is whole, however its stream ends
		case errors.Is(err, io.EOF):
			return protocolError("it ended a window without EOF")
		case err != nil:
			return err
		case sawEOF:
			return protocolError("it went on after a window's EOF")
		case reply.GetEOF():
			sawEOF = true
		default:
			window := node.Window{Start: reply.GetWindow().GetStart().AsTime(), End: reply.GetWindow().GetEnd().AsTime()}
			s.outputs = append(s.outputs, newOutput(reply.GetResult(), window, len(s.outputs)))
		}
	}
}

func (alignedWindow) Merge(context.Context, node.OpenWindow, node.Emit) error {
	return errors.New("only sessions merge")
}

// Close closes the window for all its keys, as Numaflow does. What came before a stream broke is emitted too.
func (w alignedWindow) Close(ctx context.Context, emit node.Emit) error {
	if w.closed || w.stream == nil {
		return nil
	}
	w.Discard()
	select {
	case err := <-w.received:
		return cmp.Or(w.reducer.emitAll(w.outputs, emit), w.reducer.explain(err))
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w alignedWindow) Discard() {
	if !w.closed && w.stream != nil {
		w.closed = true
		delete(w.streams, w.span.Start.UnixMilli())
		_ = w.stream.CloseSend() // the receiver tells of a broken stream
	}
}

type windowID struct {
	start, end int64
	keys       string
}

func idOf(w node.Window) windowID {
	return windowID{w.Start.UnixMilli(), w.End.UnixMilli(), node.JoinKeys(w.Keys)}
}

// outputName is how Numaflow tells a reducer's outputs apart: by the window of the reply, and a count.
type outputName struct {
	window   windowID
	position int
}

const duplicateWindow = time.Minute

// recentNames holds each name for one to two times the duplicateWindow.
type recentNames struct {
	current, previous map[outputName]bool
	since             time.Time
}

func (r *recentNames) isNew(name outputName, now time.Time) bool {
	if now.Sub(r.since) >= duplicateWindow {
		r.current, r.previous, r.since = map[outputName]bool{}, r.current, now
	}
	isNew := !r.current[name] && !r.previous[name]
	r.current[name] = true
	return isNew
}
