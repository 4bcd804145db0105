package numaflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"time"

	sessionpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sessionreduce/v1"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// sessionService serves sessions. The SDK's server tells a handler neither its window nor whether its input
// ended for a close or for a merge, and it discards what a session emits just before a merge.
type sessionService struct {
	sessionpb.UnimplementedSessionReduceServer
	reduction *node.Reduction
}

func (*sessionService) IsReady(context.Context, *emptypb.Empty) (*sessionpb.ReadyResponse, error) {
	return &sessionpb.ReadyResponse{Ready: true}, nil
}

func (s *sessionService) SessionReduceFn(stream sessionpb.SessionReduce_SessionReduceFnServer) error {
	open := sessions{stream: stream, reduction: s.reduction, byKeys: map[string][]session{}}
	defer open.discard()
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

// sessions are those that are open on one stream. They are found by overlap, and not by the bounds that Numaflow
// names: when events come out of order and two sessions of a key reach the same end, it forgets one of them.
type sessions struct {
	stream    sessionpb.SessionReduce_SessionReduceFnServer
	reduction *node.Reduction
	byKeys    map[string][]session // each in the order of time
	recent    event.RecentIDs
	failures  uint64 // emitted before their sessions closed
}

type session struct {
	node.OpenWindow
	span node.Window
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
	m, err := fromReduceInput(request.GetPayload())
	if err != nil {
		return err
	}
	united, err := s.unite(span)                                                         // for a repeat too, since Numaflow closes the session at its new end
	if err != nil || operation == sessionpb.SessionReduceRequest_WindowOperation_MERGE { // which may have an empty payload
		return err
	}
	if s.recent.IsRepeat(m.ID) {
		return nil
	}
	return united.Add(s.stream.Context(), united.span, &m, s.failureEmitter(united.span))
}

// unite returns one session that covers the span, and has taken in all that overlap it.
func (s *sessions) unite(span node.Window) (session, error) {
	keys := node.JoinKeys(span.Keys)
	open := s.byKeys[keys]
	first := countEndedBy(open, span.Start)
	after := first
	for ; after < len(open) && open[after].span.Start.Before(span.End); after++ {
		span = span.Hull(open[after].span)
	}
	if first == after {
		opened := session{s.reduction.Open(span), span}
		if !node.IsVacant(opened.OpenWindow) {
			s.byKeys[keys] = slices.Insert(open, first, opened)
		}
		return opened, nil
	}
	open[first].span = span
	for _, other := range open[first+1 : after] {
		if err := open[first].Merge(s.stream.Context(), other.OpenWindow, s.failureEmitter(span)); err != nil {
			return session{}, err
		}
	}
	s.byKeys[keys] = slices.Delete(open, first+1, after)
	return open[first], nil
}

func countEndedBy(open []session, end time.Time) int {
	return sort.Search(len(open), func(i int) bool { return open[i].span.End.After(end) })
}

func (s *sessions) close(named []*sessionpb.KeyedWindow) error {
	for _, window := range named {
		keys := node.JoinKeys(window.GetKeys())
		open := s.byKeys[keys]
		ended := countEndedBy(open, window.GetEnd().AsTime())
		for _, each := range open[:ended] {
			emit := func(m event.Message) error { return s.send(each.span, &m, 0) }
			if err := each.Close(s.stream.Context(), emit); err != nil {
				return err
			}
		}
		clear(open[:ended])
		s.byKeys[keys] = open[ended:]
		if ended == len(open) {
			delete(s.byKeys, keys)
		}
		if err := s.stream.Send(&sessionpb.SessionReduceResponse{KeyedWindow: window, EOF: true}); err != nil {
			return err
		}
	}
	return nil
}

func (s *sessions) discard() {
	for _, open := range s.byKeys {
		for _, each := range open {
			each.Discard()
		}
	}
}

func (s *sessions) failureEmitter(span node.Window) node.Emit {
	return func(m event.Message) error {
		s.failures++ // two events may be equal, and get the same position
		return s.send(span, &m, s.failures)
	}
}

func (s *sessions) send(span node.Window, m *event.Message, serial uint64) error {
	window := SessionToProto(span)
	window.Start = startThatNames(m, serial)
	result := &sessionpb.SessionReduceResponse_Result{Value: m.Payload, Keys: m.Keys, Tags: m.Tags}
	return s.stream.Send(&sessionpb.SessionReduceResponse{KeyedWindow: window, Result: result})
}
