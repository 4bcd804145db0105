package harness

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	sourcepb "github.com/numaproj/numaflow-go/pkg/apis/proto/source/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Source is a source in a process of its own.
type Source struct {
	Process
	client      sourcepb.SourceClient
	reads       sourcepb.Source_ReadFnClient
	acks        sourcepb.Source_AckFnClient
	connections atomic.Int64
}

// Offset is how a source knows a message.
type Offset struct {
	Value     string
	Partition int32
}

// StartSource starts a source, and waits until it serves.
func StartSource(ctx context.Context, command Command) (*Source, error) {
	s := &Source{}
	return s, s.start(ctx, command, wire.Source, func(ctx context.Context, connection *grpc.ClientConn) (err error) {
		s.connections.Add(1)
		s.client = sourcepb.NewSourceClient(connection)
		if s.reads, err = s.client.ReadFn(ctx); err != nil {
			return err
		}
		if s.acks, err = s.client.AckFn(ctx); err != nil {
			return err
		}
		hello := &sourcepb.Handshake{Sot: true}
		return cmp.Or(
			handshake(s.reads, &sourcepb.ReadRequest{Handshake: hello}, func(r *sourcepb.ReadResponse) bool { return r.GetHandshake().GetSot() }),
			handshake(s.acks, &sourcepb.AckRequest{Handshake: hello}, func(r *sourcepb.AckResponse) bool { return r.GetHandshake().GetSot() }))
	})
}

// Connections counts the times that the source was connected to. After each it sends again what is not acknowledged.
func (s *Source) Connections() int64 {
	return s.connections.Load()
}

// Read returns up to count messages with their offsets, or none after the timeout.
func (s *Source) Read(ctx context.Context, count int, timeout time.Duration) (messages []event.Message, offsets []Offset, err error) {
	request := &sourcepb.ReadRequest{Request: &sourcepb.ReadRequest_Request{NumRecords: uint64(count), TimeoutInMs: uint32(timeout.Milliseconds())}}
	err = s.call(ctx, func(context.Context) error {
		messages, offsets = nil, nil
		return converse(s.reads, []*sourcepb.ReadRequest{request}, func(reply *sourcepb.ReadResponse) (bool, error) {
			if reply.GetStatus().GetEot() {
				return true, nil
			}
			result := reply.GetResult()
			if len(result.GetOffset().GetOffset()) == 0 {
				return false, protocolError("it gave a message without an offset")
			}
			m := messageFromProto(result.GetPayload(), result)
			m.Headers, m.EventTime = result.GetHeaders(), result.GetEventTime().AsTime()
			messages = append(messages, m)
			offsets = append(offsets, Offset{string(result.GetOffset().GetOffset()), result.GetOffset().GetPartitionId()})
			return false, nil
		})
	})
	return messages, offsets, err
}

// Ack says that messages are stored.
func (s *Source) Ack(ctx context.Context, offsets ...Offset) error {
	request := &sourcepb.AckRequest{Request: &sourcepb.AckRequest_Request{Offsets: offsetsToProto(offsets)}}
	return s.call(ctx, func(context.Context) error {
		return converse(s.acks, []*sourcepb.AckRequest{request}, func(*sourcepb.AckResponse) (bool, error) { return true, nil })
	})
}

// Nack asks for messages again.
func (s *Source) Nack(ctx context.Context, offsets ...Offset) error {
	request := &sourcepb.NackRequest{Request: []*sourcepb.NackRequest_Request{{Offsets: offsetsToProto(offsets)}}}
	return s.call(ctx, func(ctx context.Context) error {
		_, err := s.client.NackFn(ctx, request)
		return err
	})
}

// Pending returns the source's backlog. For one of ours, 0 means that it is exhausted and all is acknowledged.
func (s *Source) Pending(ctx context.Context) (count int64, err error) {
	err = s.call(ctx, func(ctx context.Context) error {
		reply, err := s.client.PendingFn(ctx, &emptypb.Empty{})
		count = reply.GetResult().GetCount()
		return err
	})
	return count, err
}

// Partitions returns those that the source reads now, and how many there are.
func (s *Source) Partitions(ctx context.Context) (active []int32, total int32, err error) {
	err = s.call(ctx, func(ctx context.Context) error {
		reply, err := s.client.PartitionsFn(ctx, &emptypb.Empty{})
		active, total = reply.GetResult().GetPartitions(), reply.GetResult().GetTotalPartitions()
		return err
	})
	return active, total, err
}

func offsetsToProto(offsets []Offset) []*sourcepb.Offset {
	encoded := make([]*sourcepb.Offset, len(offsets))
	for i, offset := range offsets {
		encoded[i] = &sourcepb.Offset{Offset: []byte(offset.Value), PartitionId: offset.Partition}
	}
	return encoded
}
