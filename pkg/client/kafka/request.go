package kafka

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// AnyBroker stands for a broker's id where any will do.
const AnyBroker = -1

// Ask sends a request to one broker, over kafka-go's connections. The structures are kmsg's, because
// kafka-go's own misread some answers of a group, and drop a batch's last offset and append time.
func Ask[Response kmsg.Response](ctx context.Context, c *Client, broker int32, request kmsg.Request) (response Response, err error) {
	timeout := c.Timeout
	if join, ok := request.(*kmsg.JoinGroupRequest); ok { // its answer waits for the other members
		timeout += time.Duration(join.RebalanceTimeoutMillis) * time.Millisecond
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	message, err := c.Transport.RoundTrip(bounded, c.Addr, &rawRequest{request, broker, c.settings.ClientID})
	if err == nil {
		return message.(rawResponse).Response.(Response), nil
	}
	if ctx.Err() == nil && (broker == AnyBroker || errors.Is(err, kafkago.BrokerNotAvailable)) {
		c.Reset()
	}
	return response, err
}

// CodeError returns the error that a code in an answer stands for, or nil.
func CodeError(code int16) error {
	if code == 0 {
		return nil
	}
	return kafkago.Error(code)
}

type rawRequest struct {
	request  kmsg.Request
	broker   int32
	clientID string
}

type rawResponse struct{ kmsg.Response }

var (
	_ protocol.BrokerMessage = (*rawRequest)(nil)
	_ protocol.RawExchanger  = (*rawRequest)(nil)
)

//nolint:revive // kafka-go's name
func (r *rawRequest) ApiKey() protocol.ApiKey { return protocol.ApiKey(r.request.Key()) }

//nolint:revive // kafka-go's name
func (r rawResponse) ApiKey() protocol.ApiKey { return protocol.ApiKey(r.Key()) }

func (r *rawRequest) Broker(protocol.Cluster) (protocol.Broker, error) {
	return protocol.Broker{ID: r.broker}, nil
}

func (r *rawRequest) Required(versions map[protocol.ApiKey]int16) bool {
	r.request.SetVersion(versions[r.ApiKey()])
	return true
}

func (r *rawRequest) RawExchange(connection io.ReadWriter) (protocol.Message, error) {
	const correlationID = 0 // a connection has one request at a time
	formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID(r.clientID))
	if _, err := connection.Write(formatter.AppendRequest(nil, r.request, correlationID)); err != nil {
		return nil, err
	}
	var header struct{ Size, CorrelationID int32 }
	if err := binary.Read(connection, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	if header.Size < 4 || header.CorrelationID != correlationID {
		return nil, fmt.Errorf("the answer to %s starts wrongly: %+v", r.ApiKey(), header)
	}
	body := kbin.Reader{Src: make([]byte, header.Size-4)}
	if _, err := io.ReadFull(connection, body.Src); err != nil {
		return nil, err
	}
	response := r.request.ResponseKind()
	if response.IsFlexible() {
		kmsg.SkipTags(&body)
	}
	return rawResponse{response}, response.ReadFrom(body.Src)
}
