// Package kafka is the sink that writes to Kafka topics.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "kafka",
	Summary:  "Writes each event as a Kafka record, to the partition that Java's client would pick.",
	Logstash: []logstash.Import{{Renamed: map[string]string{"topic_id": "topic"}, Codec: "plain", Destination: "topic", Rewrite: fromLogstash}},
}, build)

type settings struct {
	Topic           event.Template `required:"true" desc:"The topic, which must exist."`
	MessageKey      event.Template `desc:"The record's key. The default is the message's Numaflow keys, joined by colons."`
	Acks            string         `default:"all" oneof:"all,-1,1,0" desc:"Who must have a record before it counts as stored: all replicas in sync (also -1), the leader, or nobody. With 1 and 0 records can be lost."`
	CompressionType string         `default:"none" oneof:"none,gzip,snappy,lz4,zstd" desc:"How batches of records are compressed."`
	codec.Encoding
	kafka.Connection

	MaxRequestSize int `default:"1048576" min:"1" desc:"The most bytes in a request, before compression. A larger record is rejected."`
	BatchSize      int `min:"1" desc:"The most bytes in a batch of several records. The default is MAX_REQUEST_SIZE."`
	Retries        int `default:"2" min:"0" desc:"How often to try again before the vertex's retryStrategy takes over. Nothing is dropped after that."`

	KeySerializer   kafka.JavaClass `desc:"Only Java's String and ByteArray classes are accepted, and they change nothing."`
	ValueSerializer kafka.JavaClass `desc:"Only Java's String and ByteArray classes are accepted, and they change nothing. CODEC decodes the values."`
	LingerMs        int             `desc:"Only 0 is accepted. To gather more events in a request, set the vertex's limits.readBatchSize and readTimeout."`
	BufferMemory    kafka.Refused   `desc:"It is refused, because the sink holds only the batch that it is writing."`
}

type sink struct {
	settings
	client      *kafka.Client
	encoder     *codec.Encoder
	acks        kafkago.RequiredAcks
	compression kafkago.Compression
	turn        int // chooses the partition for records without a key
}

// record is an event on its way. kafka-go may still read its bytes after a timeout, so none are reused.
type record struct {
	bulk.Item
	topic      string
	lacksTopic bool
	key, value []byte
	headers    []kafkago.Header
}

// Upper bounds of what the protocol adds.
const batchOverhead, recordOverhead, headerOverhead = 61, 26, 10

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, clientErr := s.NewClient(setup.Variables())
	encoder, encoderErr := setup.Encoder(s.Encoding, codec.ToMessages)
	k := &sink{settings: s, client: client, encoder: encoder, turn: rand.N(1 << 16)}
	errs := config.Checks{clientErr, encoderErr, k.acks.UnmarshalText([]byte(s.Acks)), k.compression.UnmarshalText([]byte(s.CompressionType))}
	if s.Topic.IsConstant() {
		errs = append(errs, config.Wrong("TOPIC", kafka.CheckTopic(s.Topic.String())))
	}
	errs.WrongIf(s.LingerMs != 0, "LINGER_MS", "only 0 is supported: the vertex's limits.readTimeout says how long events are gathered")
	return k, errors.Join(errs...)
}

func (s *sink) Connect(ctx context.Context) error {
	defer s.client.Reset()
	topics, err := s.client.Topics(ctx)
	if _, exists := topics[s.Topic.String()]; err == nil && s.Topic.IsConstant() && !exists {
		err = kafka.MissingTopic(s.Topic.String())
	}
	return s.client.Explain(err)
}

func (s *sink) Close() error {
	s.client.Reset()
	return nil
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	records := bulk.Collect(batch, batch.Events, s.recordOf)
	s.store(ctx, slices.Clone(records))
	bulk.Report(batch, records)
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	r, err := s.recordOf(e)
	if err != nil {
		return nil, err
	}
	return node.Preview{"topic": r.topic, "message_key": string(r.key), node.Text: string(r.value)}, nil
}

func (s *sink) recordOf(e *event.Event) (_ *record, err error) {
	r := &record{}
	r.topic, err = s.Topic.Resolve(e, nil)
	if err == nil && !s.Topic.IsConstant() {
		r.topic, err = strings.Clone(r.topic), kafka.CheckTopic(r.topic)
	}
	if err != nil {
		return nil, fmt.Errorf("TOPIC: %w", err)
	}
	m := e.Message()
	if err := s.MessageKey.CheckFields(e); err != nil {
		return nil, fmt.Errorf("MESSAGE_KEY: %w", err)
	}
	r.key = s.keyOf(e, m.Keys)
	if !isTombstone(e) {
		if r.value, err = s.encoder.Append([]byte{}, e); err != nil { // nil would be a tombstone
			return nil, err
		}
	}
	r.Size = recordOverhead + len(r.key) + len(r.value)
	for _, name := range slices.Sorted(maps.Keys(m.Headers)) {
		header := kafkago.Header{Key: string(kafka.FromText(name)), Value: kafka.FromText(m.Headers[name])}
		r.headers = append(r.headers, header)
		r.Size += headerOverhead + len(header.Key) + len(header.Value)
	}
	if size := batchOverhead + r.Size; size > s.MaxRequestSize {
		return nil, fmt.Errorf("the record takes %d bytes, and MAX_REQUEST_SIZE is %d", size, s.MaxRequestSize)
	}
	return r, nil
}

// isTombstone does not look into the payload, where a field called @metadata is only data.
func isTombstone(e *event.Event) bool {
	return e.Metadata().Field("kafka").Field("tombstone").Text() == "true"
}

// keyOf returns nil for an empty key, which would send all such records to one partition.
func (s *sink) keyOf(e *event.Event, keys []string) []byte {
	text := strings.Join(keys, ":")
	if s.MessageKey.String() != "" {
		text, _ = s.MessageKey.Resolve(e, nil) // an event without the field has no key
	}
	if text == "" {
		return nil
	}
	return kafka.FromText(text)
}

func fromLogstash(d *logstash.Draft) {
	kafka.FromLogstash(d)
	d.Ignore("the vertex's limits gather events", "linger_ms", "buffer_memory")
	d.Note("the topic must exist. A record that came from Kafka keeps its headers, and without message_key its key")
}
