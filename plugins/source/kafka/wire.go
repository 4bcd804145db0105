package kafka

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

// rawFetch is a fetch whose record batches stay bytes. kafka-go's own answer drops each batch's
// last offset and append time, and holds 64 KiB for every batch, however small.
type rawFetch struct {
	*fetch.Request
	clientID string
	version  int16
}

type fetchResponse struct {
	ThrottleTimeMs int32 `kafka:"min=v1,max=v11"`
	ErrorCode      int16 `kafka:"min=v7,max=v11"`
	SessionID      int32 `kafka:"min=v7,max=v11"`
	Topics         []struct {
		Name       string    `kafka:"min=v0,max=v11"`
		Partitions []fetched `kafka:"min=v0,max=v11"`
	} `kafka:"min=v0,max=v11"`
}

// fetched is the answer for one partition.
type fetched struct {
	Partition            int32                       `kafka:"min=v0,max=v11"`
	ErrorCode            int16                       `kafka:"min=v0,max=v11"`
	HighWatermark        int64                       `kafka:"min=v0,max=v11"`
	LastStableOffset     int64                       `kafka:"min=v4,max=v11"`
	LogStartOffset       int64                       `kafka:"min=v5,max=v11"`
	Aborted              []fetch.ResponseTransaction `kafka:"min=v4,max=v11"`
	PreferredReadReplica int32                       `kafka:"min=v11,max=v11"`
	Batches              []byte                      `kafka:"min=v0,max=v11"`
}

//nolint:revive // kafka-go's name
func (*fetchResponse) ApiKey() protocol.ApiKey { return protocol.Fetch }

// Required makes rawFetch a [protocol.RawExchanger].
func (r *rawFetch) Required(versions map[protocol.ApiKey]int16) bool {
	r.version = versions[protocol.Fetch]
	return true
}

func (r *rawFetch) RawExchange(connection io.ReadWriter) (protocol.Message, error) {
	const correlationID = 0 // a connection has one request at a time
	if err := protocol.WriteRequest(connection, r.version, correlationID, r.clientID, r.Request); err != nil {
		return nil, err
	}
	var header struct{ Size, CorrelationID int32 }
	if err := binary.Read(connection, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	if header.Size < 4 || header.CorrelationID != correlationID {
		return nil, fmt.Errorf("the answer to a fetch starts wrongly: %+v", header)
	}
	body, response := make([]byte, header.Size-4), &fetchResponse{}
	if _, err := io.ReadFull(connection, body); err != nil {
		return nil, err
	}
	return response, protocol.Unmarshal(body, r.version, response)
}

func (s *source) ask(ctx context.Context, request *fetch.Request) (map[partition]*fetched, error) {
	ctx, cancel := context.WithTimeout(ctx, s.RequestTimeoutMs.Duration)
	defer cancel()
	message, err := s.client.Transport.RoundTrip(ctx, s.client.Addr, &rawFetch{Request: request, clientID: s.ClientID})
	if err != nil {
		return nil, err
	}
	response := message.(*fetchResponse)
	if response.ErrorCode != 0 {
		return nil, kafkago.Error(response.ErrorCode)
	}
	answers := map[partition]*fetched{}
	for _, topic := range response.Topics {
		for i, answer := range topic.Partitions {
			answers[partition{topic.Name, int(answer.Partition)}] = &topic.Partitions[i]
		}
	}
	return answers, nil
}
