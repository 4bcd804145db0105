package harness

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	mappb "github.com/numaproj/numaflow-go/pkg/apis/proto/map/v1"
	transformpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sourcetransform/v1"
	"github.com/numaproj/numaflow-go/pkg/mapper"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Mapper is a map or a transformer in a process of its own.
type Mapper struct {
	Process
	// exchange returns the outputs of each input.
	exchange func(batch []event.Message) ([][]event.Message, error)
}

// StartMap starts a map, and waits until it serves.
func StartMap(ctx context.Context, command Command) (*Mapper, error) {
	m := &Mapper{}
	return m, m.start(ctx, command, wire.Map, func(ctx context.Context, connection *grpc.ClientConn) error {
		stream, err := mappb.NewMapClient(connection).MapFn(ctx)
		if err != nil {
			return err
		}
		m.exchange = func(batch []event.Message) ([][]event.Message, error) { return exchangeMap(stream, batch) }
		return handshake(stream, &mappb.MapRequest{Handshake: &mappb.Handshake{Sot: true}},
			func(reply *mappb.MapResponse) bool { return reply.GetHandshake().GetSot() })
	})
}

// StartTransformer starts a source's transformer, and waits until it serves.
func StartTransformer(ctx context.Context, command Command) (*Mapper, error) {
	m := &Mapper{}
	return m, m.start(ctx, command, wire.Transformer, func(ctx context.Context, connection *grpc.ClientConn) error {
		stream, err := transformpb.NewSourceTransformClient(connection).SourceTransformFn(ctx)
		if err != nil {
			return err
		}
		m.exchange = func(batch []event.Message) ([][]event.Message, error) { return exchangeTransform(stream, batch) }
		return handshake(stream, &transformpb.SourceTransformRequest{Handshake: &transformpb.Handshake{Sot: true}},
			func(reply *transformpb.SourceTransformResponse) bool { return reply.GetHandshake().GetSot() })
	})
}

// Map returns the outputs of a batch in the order of its inputs, and how many inputs gave none.
func (m *Mapper) Map(ctx context.Context, batch []event.Message) (out []event.Message, dropped int, err error) {
	outputs, err := m.Replies(ctx, batch)
	if err != nil {
		return nil, 0, err
	}
	for _, results := range outputs {
		before := len(out)
		for _, result := range results {
			if slices.Contains(result.Tags, mapper.NACK) {
				return nil, 0, errNacked
			}
			if !slices.Contains(result.Tags, mapper.DROP) {
				out = append(out, result)
			}
		}
		if len(out) == before {
			dropped++
		}
	}
	return out, dropped, nil
}

// Replies returns the outputs of each input, those with the drop tag too.
func (m *Mapper) Replies(ctx context.Context, batch []event.Message) (outputs [][]event.Message, err error) {
	if len(batch) == 0 {
		return nil, nil
	}
	err = m.call(ctx, func(context.Context) (err error) {
		outputs, err = m.exchange(batch)
		return err
	})
	return outputs, err
}

var errNacked = errors.New("the node nacked a message")

func exchangeMap(stream mappb.Map_MapFnClient, batch []event.Message) ([][]event.Message, error) {
	requests := make([]*mappb.MapRequest, len(batch))
	for i := range batch {
		m := &batch[i]
		requests[i] = &mappb.MapRequest{Id: strconv.Itoa(i), Request: &mappb.MapRequest_Request{
			Value: m.Payload, Keys: m.Keys, Headers: m.Headers, EventTime: timestamppb.New(m.EventTime), Metadata: metadataToProto(m),
		}}
		if m.IsLate {
			requests[i].Request.Watermark = timestamppb.New(m.EventTime.Add(time.Millisecond))
		}
	}
	outputs, answers := make([][]event.Message, len(batch)), newAnswers(len(batch))
	return outputs, converse(stream, requests, func(reply *mappb.MapResponse) (bool, error) {
		i, err := answers.answer(reply.GetId())
		for _, result := range reply.GetResults() {
			m := messageFromProto(result.GetValue(), result)
			m.Tags, m.Headers, m.EventTime = result.GetTags(), batch[i].Headers, batch[i].EventTime
			outputs[i] = append(outputs[i], m)
		}
		return answers.open == 0, err
	})
}

func exchangeTransform(stream transformpb.SourceTransform_SourceTransformFnClient, batch []event.Message) ([][]event.Message, error) {
	requests := make([]*transformpb.SourceTransformRequest, len(batch))
	for i := range batch {
		m := &batch[i]
		requests[i] = &transformpb.SourceTransformRequest{Request: &transformpb.SourceTransformRequest_Request{
			Id: strconv.Itoa(i), Value: m.Payload, Keys: m.Keys, Headers: m.Headers, EventTime: timestamppb.New(m.EventTime), Metadata: metadataToProto(m),
		}}
	}
	outputs, answers := make([][]event.Message, len(batch)), newAnswers(len(batch))
	return outputs, converse(stream, requests, func(reply *transformpb.SourceTransformResponse) (bool, error) {
		if len(reply.GetResults()) == 0 {
			return false, protocolError("a transformer gave an empty reply")
		}
		i, err := answers.answer(reply.GetId())
		for _, result := range reply.GetResults() {
			m := messageFromProto(result.GetValue(), result)
			m.Tags, m.Headers, m.EventTime = result.GetTags(), batch[i].Headers, result.GetEventTime().AsTime()
			outputs[i] = append(outputs[i], m)
		}
		return answers.open == 0, err
	})
}
