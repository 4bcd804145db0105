// Package mqtt is the sink that publishes to MQTT topics.
package mqtt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"github.com/numastash/numastash/pkg/client/mqtt"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "mqtt",
	Summary:  "Publishes each event to an MQTT topic.",
	Logstash: []logstash.Import{{Destination: "topic"}},
}, build)

type settings struct {
	Topic event.Template `required:"true" desc:"The topic."`
	mqtt.Connection
	Qos             string        `default:"1" oneof:"0,1,2" desc:"The quality of service. With 0 messages can be lost."`
	Retain          bool          `desc:"Has the broker keep each topic's last message for new subscribers."`
	ClientID        string        `desc:"The name to connect under; replicas after the first add their number. The default is random."`
	RequestTimeout  time.Duration `default:"30s" unit:"s" desc:"How long to wait for the broker's next acknowledgement."`
	MaxMessageBytes int           `min:"1" desc:"The largest payload, for a broker that does not announce its limit. A larger one is rejected."`
	codec.Encoding
}

type sink struct {
	settings
	encoder *codec.Encoder
	conn    *mqtt.Conn
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	encoder, err := setup.Encoder(s.Encoding, codec.ToMessages)
	errs := []error{err, s.Check()}
	if s.ClientID != "" && setup.Place.Replica > 0 {
		s.ClientID += fmt.Sprint("-", setup.Place.Replica)
	}
	if topic := s.Topic.String(); topic != "" {
		errs = append(errs, config.Wrong("TOPIC", checkTopic(withoutPlaceholders(topic))))
	}
	return &sink{settings: s, encoder: encoder}, errors.Join(errs...)
}

// withoutPlaceholders leaves the text that every topic will have.
func withoutPlaceholders(template string) string {
	before, after, isOpened := strings.Cut(template, "{")
	_, after, isClosed := strings.Cut(after, "}")
	if !isOpened || !isClosed {
		return template
	}
	return strings.TrimSuffix(before, "#") + "x" + withoutPlaceholders(after)
}

func checkTopic(topic string) error {
	if strings.ContainsAny(topic, "+#") {
		return errors.New("cannot hold the wildcards + and #")
	}
	return mqtt.CheckText(topic)
}

// Connect does not use CLIENT_ID, which would cut off a sink that is running.
func (s *sink) Connect(ctx context.Context) error {
	conn, err := s.dial(ctx, "")
	if err == nil {
		conn.Close()
	}
	return err
}

func (s *sink) dial(ctx context.Context, clientID string) (*mqtt.Conn, error) {
	conn, err := s.Dial(ctx, mqtt.Session{ClientID: clientID})
	if err != nil {
		return nil, err
	}
	switch offer := conn.Welcome.Properties; {
	case offer.MaximumQOS != nil && *offer.MaximumQOS < s.qos():
		err = fmt.Errorf("QOS: the broker takes at most %d", *offer.MaximumQOS)
	case offer.RetainAvailable != nil && *offer.RetainAvailable == 0 && s.Retain:
		err = errors.New("RETAIN: the broker retains no messages")
	default:
		return conn, nil
	}
	conn.Close()
	return nil, err
}

func (s *sink) qos() byte {
	return s.Qos[0] - '0'
}

func (s *sink) Close() error {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
	return nil
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) (err error) {
	if s.conn == nil || s.conn.Err() != nil {
		if s.conn, err = s.dial(ctx, s.ClientID); err != nil {
			return err
		}
	}
	f := flight{sink: s, batch: batch, waiting: map[uint16]message{}}
	for i, e := range batch.Events {
		if packet, err := s.packet(e); err != nil {
			batch.Reject(i, err)
		} else {
			f.unsent = append(f.unsent, message{i, packet})
		}
	}
	if err := f.run(ctx); err != nil {
		f.recall()
		for _, m := range f.unsent {
			batch.Retry(m.event, err)
		}
		return s.Close()
	}
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	packet, err := s.packet(e)
	if err != nil {
		return nil, err
	}
	return node.Preview{"topic": packet.Topic, node.Text: string(packet.Payload)}, nil
}

func (s *sink) packet(e *event.Event) (*packets.Publish, error) {
	topic, err := s.Topic.Resolve(e, mqtt.EscapeLevel)
	if err == nil && !s.Topic.IsConstant() {
		err = checkTopic(topic)
	}
	if err != nil {
		return nil, fmt.Errorf("TOPIC: %w", err)
	}
	payload, err := s.encoder.Append(nil, e)
	if err != nil {
		return nil, err
	}
	if s.MaxMessageBytes > 0 && len(payload) > s.MaxMessageBytes {
		return nil, fmt.Errorf("the payload has %d bytes, and MAX_MESSAGE_BYTES is %d", len(payload), s.MaxMessageBytes)
	}
	const overhead, protocolLimit = 10, 1<<28 - 1
	limit := protocolLimit
	if s.conn != nil && s.conn.Welcome.Properties.MaximumPacketSize != nil { // a preview has no connection
		limit = int(min(*s.conn.Welcome.Properties.MaximumPacketSize, protocolLimit))
	}
	if size := overhead + len(topic) + len(payload); size > limit {
		return nil, fmt.Errorf("the message takes %d bytes, and the broker's limit is %d", size, limit)
	}
	return &packets.Publish{Topic: topic, Payload: payload, QoS: s.qos(), Retain: s.Retain}, nil
}
