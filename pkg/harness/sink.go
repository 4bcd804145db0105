package harness

import (
	"context"
	"strconv"

	sinkpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sink/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Sink is a sink in a process of its own.
type Sink struct {
	Process
	stream sinkpb.Sink_SinkFnClient
}

// StartSink starts a primary, fallback or onSuccess sink, and waits until it serves.
func StartSink(ctx context.Context, command Command, role wire.Role) (*Sink, error) {
	s := &Sink{}
	return s, s.start(ctx, command, role, func(ctx context.Context, connection *grpc.ClientConn) (err error) {
		if s.stream, err = sinkpb.NewSinkClient(connection).SinkFn(ctx); err != nil {
			return err
		}
		return handshake(s.stream, &sinkpb.SinkRequest{Handshake: &sinkpb.Handshake{Sot: true}},
			func(reply *sinkpb.SinkResponse) bool { return reply.GetHandshake().GetSot() })
	})
}

// Write returns the sink's answer for each message.
func (s *Sink) Write(ctx context.Context, batch []event.Message) ([]node.Result, error) {
	requests := make([]*sinkpb.SinkRequest, 0, len(batch)+1)
	for i := range batch {
		m := &batch[i]
		requests = append(requests, &sinkpb.SinkRequest{Request: &sinkpb.SinkRequest_Request{
			Id: strconv.Itoa(i), Value: m.Payload, Keys: m.Keys, Headers: m.Headers, EventTime: timestamppb.New(m.EventTime), Metadata: metadataToProto(m),
		}})
	}
	requests = append(requests, &sinkpb.SinkRequest{Status: &sinkpb.TransmissionStatus{Eot: true}})
	results := make([]node.Result, len(batch))
	return results, s.call(ctx, func(context.Context) error {
		answers := newAnswers(len(batch))
		return converse(s.stream, requests, func(reply *sinkpb.SinkResponse) (bool, error) {
			for _, result := range reply.GetResults() {
				i, err := answers.answer(result.GetId())
				if err != nil {
					return false, err
				}
				results[i] = resultFromProto(result, &batch[i])
			}
			if reply.GetStatus().GetEot() && answers.open > 0 {
				return false, protocolError("it left %d messages without an answer", answers.open)
			}
			return reply.GetStatus().GetEot(), nil
		})
	})
}

func resultFromProto(result *sinkpb.SinkResponse_Result, original *event.Message) node.Result {
	switch result.GetStatus() {
	case sinkpb.Status_SUCCESS:
		return node.Result{Status: node.Stored}
	case sinkpb.Status_FALLBACK:
		return node.Result{Status: node.Fallback}
	case sinkpb.Status_ON_SUCCESS:
		m := messageFromProto(result.GetOnSuccessMsg().GetValue(), result.GetOnSuccessMsg())
		m.Headers, m.EventTime = original.Headers, original.EventTime
		return node.Result{Status: node.Forwarded, Forward: &m}
	default:
		return node.Result{Status: node.Failed, Reason: result.GetErrMsg()}
	}
}
