// Package rocketmq is the sink that writes to a RocketMQ topic.
package rocketmq

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/numastash/numastash/pkg/client/rocketmq"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "rocketmq",
	Summary:  "Writes each event as a message of a RocketMQ topic.",
	Logstash: []logstash.Import{{Destination: "topic"}},
}, build)

type settings struct {
	rocketmq.Connection
	Tag             event.Template `desc:"The message's tag, by which consumers filter."`
	MessageKey      event.Template `desc:"The message's key, which chooses its queue. The default is its Numaflow keys, joined by colons."`
	GroupID         string         `default:"numastash" desc:"The producer group."`
	MaxMessageBytes int            `default:"4194304" min:"1" desc:"The brokers' maxMessageSize. A larger message is rejected."`
	OnUnconfirmed   string         `default:"accept" oneof:"accept,retry" desc:"What to do when the broker has stored messages, but its disk or its replica has not confirmed them."`
	codec.Encoding
}

type sink struct {
	settings
	client   *rocketmq.Client
	encoder  *codec.Encoder
	route    *rocketmq.Route
	routedAt time.Time
	turn     int // chooses the queue for messages without a key
}

type message struct {
	bulk.Item
	tag, key      string
	body, encoded []byte
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, clientErr := s.NewClient()
	encoder, encoderErr := setup.Encoder(s.Encoding, codec.ToMessages)
	built := &sink{settings: s, client: client, encoder: encoder, turn: rand.N(1 << 16)}
	return built, errors.Join(clientErr, encoderErr, config.Wrong("GROUP_ID", rocketmq.CheckName(s.GroupID)))
}

func (s *sink) findQueues(ctx context.Context) error {
	route, err := s.client.Route(ctx)
	if err == nil && len(route.Writable) == 0 {
		err = fmt.Errorf("the topic %s has no queue that can be written", s.Topic)
	}
	if err == nil {
		s.route = route
	}
	s.routedAt = time.Now()
	return err
}

func (s *sink) Connect(ctx context.Context) error {
	defer func() { _ = s.Close() }()
	err := s.findQueues(ctx)
	if err == nil {
		err = s.client.Greet(ctx, s.route.Place(s.route.Writable[0]), s.GroupID)
	}
	return err
}

func (s *sink) Close() error {
	return s.client.Close()
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	if s.route == nil || time.Since(s.routedAt) > rocketmq.RouteLifetime {
		err := s.findQueues(ctx)
		if s.route == nil { // brokers outlast an outage of the name servers
			return err
		}
	}
	s.turn++
	queues := make([][]*message, len(s.route.Writable))
	for _, m := range bulk.Collect(batch, batch.Events, s.messageOf) {
		queue := s.queueOf(m.key, len(queues))
		queues[queue] = append(queues[queue], m)
	}
	sender := bulk.Sender[*message]{MaxBytes: 1 << 20}
	outages := map[string]error{} // by broker, so that one timeout serves for all its queues
	for i, messages := range queues {
		at := s.route.Place(s.route.Writable[i])
		outage := sender.Send(ctx, messages, func(messages []*message) error {
			if earlier := outages[at.Broker]; earlier != nil {
				return earlier
			}
			return s.send(ctx, at, messages, batch)
		})
		if outage != nil {
			outages[at.Broker], s.routedAt = outage, time.Time{}
		}
		bulk.Report(batch, messages)
	}
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	m, err := s.messageOf(e)
	if err != nil {
		return nil, err
	}
	return node.Preview{"tag": m.tag, "message_key": m.key, node.Text: string(m.body)}, nil
}

func (s *sink) messageOf(e *event.Event) (*message, error) {
	if err := s.MessageKey.CheckFields(e); err != nil {
		return nil, fmt.Errorf("MESSAGE_KEY: %w", err)
	}
	tag, err := s.Tag.Resolve(e, nil)
	if err != nil {
		return nil, fmt.Errorf("TAG: %w", err)
	}
	body, err := s.encoder.Append(nil, e)
	if err != nil {
		return nil, err
	} else if len(body) > s.MaxMessageBytes {
		return nil, fmt.Errorf("the message has %d bytes, and MAX_MESSAGE_BYTES is %d", len(body), s.MaxMessageBytes)
	}
	key := strings.Join(e.Keys(), ":")
	if s.MessageKey.String() != "" {
		key, _ = s.MessageKey.Resolve(e, nil) // an event without the field has no key
	}
	encoded, err := rocketmq.Encode(body, tag, key)
	return &message{bulk.Item{Size: len(encoded)}, tag, key, body, encoded}, err
}

// queueOf chooses as Java's SelectMessageQueueByHash does for a string.
func (s *sink) queueOf(key string, count int) int {
	if key == "" {
		return s.turn % count
	}
	var hash int32
	for _, unit := range utf16.Encode([]rune(key)) {
		hash = 31*hash + int32(unit)
	}
	queue := int(hash) % count
	return max(queue, -queue)
}

func (s *sink) send(ctx context.Context, at rocketmq.Place, messages []*message, batch *node.Delivery) error {
	var body []byte
	for _, m := range messages {
		body = append(body, m.encoded...)
	}
	switch err := s.client.Send(ctx, at, s.GroupID, body); {
	case rocketmq.IsUnconfirmed(err) && s.OnUnconfirmed == "accept":
		batch.WarnOfLoss("messages are stored, but the broker's disk or replica has not confirmed them", err)
		return nil
	case rocketmq.IsIllegal(err):
		return bulk.Refused(err)
	default:
		return err
	}
}
