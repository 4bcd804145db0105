package harness

import (
	"context"
	"slices"
	"sync"

	sessionpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sessionreduce/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow"
)

// sessionClient has one stream for all sessions.
type sessionClient struct {
	reducer *Reducer
	stream  sessionpb.SessionReduce_SessionReduceFnClient
	ends    chan windowID // closed when the stream breaks
	err     error

	mu      sync.Mutex
	outputs map[string][]output // by their sessions' keys
}

func (r *Reducer) connectSessions(ctx context.Context, connection *grpc.ClientConn) error {
	stream, err := sessionpb.NewSessionReduceClient(connection).SessionReduceFn(ctx)
	if err != nil {
		return err
	}
	c := &sessionClient{reducer: r, stream: stream, ends: make(chan windowID, 1), outputs: map[string][]output{}}
	r.open = func(span node.Window) node.OpenWindow { return &session{sessionClient: c, span: span} }
	go c.receive()
	return nil
}

func (c *sessionClient) receive() {
	defer close(c.ends)
	positions := map[string]int{} // Numaflow counts for each set of keys, and any of their sessions' ends resets that
	for {
		var reply *sessionpb.SessionReduceResponse
		if reply, c.err = c.stream.Recv(); c.err != nil {
			return
		}
		span := numaflow.SessionFromProto(reply.GetKeyedWindow())
		keys := node.JoinKeys(span.Keys)
		if reply.GetEOF() {
			delete(positions, keys)
			c.ends <- idOf(span)
			continue
		}
		out := newOutput(reply.GetResult(), span, positions[keys])
		positions[keys]++
		c.mu.Lock()
		c.outputs[keys] = append(c.outputs[keys], out)
		c.mu.Unlock()
	}
}

// noEvent is the payload of a merge or a close. Some versions of Numaflow send an empty one, and others none.
var noEvent = &event.Message{}

func (c *sessionClient) send(operation sessionpb.SessionReduceRequest_WindowOperation_Event, m *event.Message, spans ...node.Window) error {
	request := &sessionpb.SessionReduceRequest{Operation: &sessionpb.SessionReduceRequest_WindowOperation{Event: operation}}
	for _, span := range spans {
		request.Operation.KeyedWindows = append(request.Operation.KeyedWindows, numaflow.SessionToProto(span))
	}
	request.Payload = &sessionpb.SessionReduceRequest_Payload{
		Keys: spans[0].Keys, Value: m.Payload, EventTime: timestamppb.New(m.EventTime), Headers: m.Headers, Metadata: metadataToProto(m),
	}
	return c.reducer.explain(c.stream.Send(request))
}

type session struct {
	*sessionClient
	span   node.Window
	isOpen bool
}

func (s *session) Add(_ context.Context, span node.Window, m *event.Message, _ node.Emit) error {
	old, wasOpen := s.span, s.isOpen
	s.span, s.isOpen = span, true
	switch {
	case !wasOpen:
		return s.send(sessionpb.SessionReduceRequest_WindowOperation_OPEN, m, span)
	case old.Start.Equal(span.Start) && old.End.Equal(span.End):
		return s.send(sessionpb.SessionReduceRequest_WindowOperation_APPEND, m, span)
	default:
		return s.send(sessionpb.SessionReduceRequest_WindowOperation_EXPAND, m, old, span)
	}
}

func (s *session) Merge(_ context.Context, window node.OpenWindow, _ node.Emit) error {
	own, other := s.span, window.(*session)
	s.span, other.isOpen = own.Hull(other.span), false
	return s.send(sessionpb.SessionReduceRequest_WindowOperation_MERGE, noEvent, own, other.span)
}

func (s *session) Close(ctx context.Context, emit node.Emit) error {
	if !s.isOpen {
		return nil
	}
	s.isOpen = false
	if err := s.send(sessionpb.SessionReduceRequest_WindowOperation_CLOSE, noEvent, s.span); err != nil {
		return err
	}
	select {
	case id, alive := <-s.ends:
		if !alive {
			return s.reducer.explain(s.err)
		} else if id != idOf(s.span) {
			return protocolError("it sent EOF for a session that was not closed")
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.reducer.emitAll(s.takeOutputs(), emit)
}

// takeOutputs includes what the session, or one that it took in, emitted when it was shorter.
func (s *session) takeOutputs() (taken []output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	keys := node.JoinKeys(s.span.Keys)
	s.outputs[keys] = slices.DeleteFunc(s.outputs[keys], func(out output) bool {
		isOurs := !out.EventTime.Before(s.span.Start) && out.EventTime.Before(s.span.End)
		if isOurs {
			out.EventTime = s.span.OutputTime() // it is emitted only now
			taken = append(taken, out)
		}
		return isOurs
	})
	if len(s.outputs[keys]) == 0 {
		delete(s.outputs, keys)
	}
	return taken
}

func (s *session) Discard() {
	_ = s.Close(s.stream.Context(), func(event.Message) error { return nil }) // the next call tells of a broken stream
}
