package numaflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"

	sessionpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sessionreduce/v1"
	"github.com/numaproj/numaflow-go/pkg/info"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// MaxMessageBytes is Numaflow's limit for one gRPC message.
const MaxMessageBytes = 64 << 20

// serveSessions stands on the SDK's protocol and server info, but not on its sessionreducer. That tells
// a handler neither its window nor whether its input ended for a close or for a merge, so all results
// would be computed at every merge; and it discards what a session emits just before one.
func (p Pod) serveSessions(ctx context.Context, reduction *node.Reduction) error {
	about := info.GetDefaultServerInfo()
	about.MinimumNumaflowVersion = info.MinimumNumaflowVersion[info.Sessionreducer]
	if err := info.Write(about, info.WithServerInfoFilePath(SessionReduce.infoFile(p.socketDir))); err != nil {
		return err
	}
	socket := SessionReduce.Socket(p.socketDir)
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(MaxMessageBytes), grpc.MaxSendMsgSize(MaxMessageBytes))
	sessionpb.RegisterSessionReduceServer(server, &sessionService{reduction: reduction})
	defer context.AfterFunc(ctx, server.Stop)() // Numaflow sends again whatever had no EOF
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

type sessionService struct {
	sessionpb.UnimplementedSessionReduceServer
	reduction *node.Reduction
}

func (*sessionService) IsReady(context.Context, *emptypb.Empty) (*sessionpb.ReadyResponse, error) {
	return &sessionpb.ReadyResponse{Ready: true}, nil
}

func (s *sessionService) SessionReduceFn(stream sessionpb.SessionReduce_SessionReduceFnServer) error {
	open := sessions{stream: stream, reduction: s.reduction, windows: map[SessionID]node.OpenWindow{}}
	defer func() {
		for _, window := range open.windows {
			window.Discard()
		}
	}()
	for {
		request, err := stream.Recv()
		if err == nil {
			err = open.apply(request)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// SessionID tells sessions apart as Numaflow does.
type SessionID struct {
	start, end int64
	keys       string
}

// IDOf returns a session's identity.
func IDOf(w node.Window) SessionID {
	return SessionID{w.Start.UnixMilli(), w.End.UnixMilli(), node.JoinKeys(w.Keys)}
}

// SessionToProto returns a session as the protocol has it.
func SessionToProto(w node.Window) *sessionpb.KeyedWindow {
	return &sessionpb.KeyedWindow{Start: timestamppb.New(w.Start), End: timestamppb.New(w.End), Slot: Slot, Keys: w.Keys}
}

// Slot is the one slot that Numaflow's windows have.
const Slot = "0"

// SessionFromProto is the reverse of [SessionToProto].
func SessionFromProto(w *sessionpb.KeyedWindow) node.Window {
	return node.Window{Start: w.GetStart().AsTime(), End: w.GetEnd().AsTime(), Keys: w.GetKeys()}
}

// sessions are those that are open on one stream.
type sessions struct {
	stream    sessionpb.SessionReduce_SessionReduceFnServer
	reduction *node.Reduction
	windows   map[SessionID]node.OpenWindow
}

func (s *sessions) apply(request *sessionpb.SessionReduceRequest) error {
	operation, named := request.GetOperation().GetEvent(), request.GetOperation().GetKeyedWindows()
	if len(named) == 0 {
		return fmt.Errorf("%s names no window", operation)
	}
	if operation == sessionpb.SessionReduceRequest_WindowOperation_CLOSE {
		return s.close(named)
	}
	// Every other operation leaves one session in place of those that it names.
	span := SessionFromProto(named[0])
	for _, other := range named[1:] {
		span = span.Hull(SessionFromProto(other))
	}
	whole := &sessionpb.KeyedWindow{Start: timestamppb.New(span.Start), End: timestamppb.New(span.End), Slot: named[0].GetSlot(), Keys: span.Keys}
	window, err := s.unite(append(named, whole), s.emitter(whole))
	if window == nil {
		window = s.reduction.Open(span)
	}
	s.windows[IDOf(span)] = window
	if in := request.GetPayload(); in != nil && err == nil {
		m := event.Message{Payload: in.GetValue(), Keys: span.Keys, EventTime: in.GetEventTime().AsTime()}
		return window.Add(s.stream.Context(), span, &m, s.emitter(whole))
	}
	return err
}

// unite takes out those of the named sessions that are open, and merges them. With none it returns nil.
func (s *sessions) unite(named []*sessionpb.KeyedWindow, emit node.Emit) (united node.OpenWindow, err error) {
	for i := 0; i < len(named) && err == nil; i++ {
		id := IDOf(SessionFromProto(named[i]))
		window := s.windows[id]
		if delete(s.windows, id); united == nil {
			united = window
		} else if window != nil {
			err = united.Merge(s.stream.Context(), window, emit)
		}
	}
	return united, err
}

func (s *sessions) close(named []*sessionpb.KeyedWindow) error {
	for _, session := range named {
		id := IDOf(SessionFromProto(session))
		if window := s.windows[id]; window != nil {
			delete(s.windows, id)
			if err := window.Close(s.stream.Context(), s.emitter(session)); err != nil {
				return err
			}
		}
		if err := s.stream.Send(&sessionpb.SessionReduceResponse{KeyedWindow: session, EOF: true}); err != nil {
			return err
		}
	}
	return nil
}

func (s *sessions) emitter(session *sessionpb.KeyedWindow) node.Emit {
	return func(m event.Message) error {
		result := &sessionpb.SessionReduceResponse_Result{Value: m.Payload, Keys: m.Keys, Tags: m.Tags}
		return s.stream.Send(&sessionpb.SessionReduceResponse{KeyedWindow: session, Result: result})
	}
}
