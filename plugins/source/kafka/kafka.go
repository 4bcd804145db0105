// Package kafka is the source that reads Kafka topics as a member of a consumer group.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "kafka",
	Summary:  "Reads Kafka topics in a consumer group, and commits only what was acknowledged.",
	Logstash: []logstash.Import{{Codec: "plain", Rewrite: fromLogstash}},
	OwnTimes: true,
}, build)

type source struct {
	settings
	client *kafka.Client
	log    *slog.Logger
	limits event.Limits
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	setup.Traits.Partitioned = true
	s.GroupID = cmp.Or(s.GroupID, setup.Place.Namespace+"-"+setup.Place.Pipeline+"-"+setup.Place.Vertex)
	client, err := s.NewClient(setup.Variables())
	return &source{settings: s, client: client, log: setup.Log, limits: setup.Limits}, errors.Join(err, s.check(setup))
}

func (s *source) Connect(ctx context.Context) error {
	defer s.client.Reset()
	found, err := s.survey(ctx)
	if err == nil {
		_, err = s.endsAtStart(ctx, found, found.partitions)
	}
	return s.client.Explain(err)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	defer s.client.Reset()
	var start *survey
	err := out.Retry(ctx, func() (err error) {
		if start, err = s.survey(ctx); err != nil {
			s.client.Reset()
		}
		return s.client.Explain(err)
	})
	if err != nil || !out.Streams() && len(start.partitions) == 0 {
		return err
	}
	reading, stopReading := context.WithCancel(ctx)
	m := s.newMember(reading, start, out)
	leave := m.join()
	err = out.Retry(ctx, func() error { return m.awaitProblem(ctx) })
	stopReading()
	m.awaitSends()
	out.Drain(err) // what stays unacknowledged is read again
	leave()
	return err
}

var kafkaID = event.NewID("kafka")

func (s *source) message(from partition, r *record, arena *event.Arena) event.Message {
	// The time tells the records of a topic from those of an earlier one with its name.
	id := kafkaID.ExtendBy([]byte(from.topic)).Extend(uint64(from.index)).Extend(uint64(r.offset)).Extend(uint64(r.time.UnixMilli()))
	m := event.Message{Payload: r.value, ID: id}
	if r.time.UnixMilli() > 0 {
		m.EventTime = r.time
	}
	if len(r.key) > 0 {
		m.Keys = []string{kafka.ToText(r.key)}
	}
	if len(r.headers) > 0 || s.TopicHeader != "" {
		m.Headers = make(map[string]string, len(r.headers)+1)
	}
	for _, header := range r.headers {
		name, value := kafka.ToText([]byte(header.Key)), kafka.ToText(header.Value)
		if earlier, repeated := m.Headers[name]; repeated {
			value = earlier + "," + value
		}
		m.Headers[name] = value
	}
	if s.TopicHeader != "" {
		m.Headers[s.TopicHeader] = from.topic
	}
	isMarked := s.MarkTombstones && r.value == nil
	if !isMarked && !s.IncludeMetadata && !s.IncludeHeaders {
		return m
	}
	arena.Recycle()
	metadata, fields := arena.NewObject(), arena.NewObject()
	if s.IncludeMetadata {
		fields.Put("topic", arena.NewString(from.topic))
		fields.Put("consumer_group", arena.NewString(s.GroupID))
		fields.Put("partition", arena.NewInt(int64(from.index)))
		fields.Put("offset", arena.NewInt(r.offset))
		if m.Keys != nil {
			fields.Put("key", arena.NewString(m.Keys[0]))
		}
		fields.Put("timestamp", arena.NewInt(r.time.UnixMilli()))
	}
	if s.IncludeHeaders && len(r.headers) > 0 {
		fields.Put("headers", textHeaders(r, arena))
	}
	if isMarked {
		fields.Put("tombstone", arena.NewBool(true))
	}
	metadata.Put("kafka", fields)
	m.Metadata = metadata.AppendJSON(nil)
	return m
}

// textHeaders follows Logstash: the last of a repeated header counts, and one that is no text is left out.
func textHeaders(r *record, arena *event.Arena) *event.Value {
	headers := arena.NewObject()
	for _, header := range r.headers {
		if header.Value != nil && utf8.Valid(header.Value) {
			headers.Put(header.Key, arena.NewString(string(header.Value)))
		}
	}
	return headers
}

func fromLogstash(d *logstash.Draft) {
	kafka.FromLogstash(d)
	if d.Find("topics_pattern") == nil {
		d.Default("topics", "logstash")
	} else {
		d.Ignore("topics_pattern counts", "topics")
	}
	d.Default("group_id", "logstash")
	d.Default("isolation_level", "read_uncommitted")
	d.Ignore("Numaflow's replicas do this", "consumer_threads")
	d.Ignore("offsets are committed once their events are stored", "enable_auto_commit")
	d.Ignore("a slow pipeline never loses its partitions", "max_poll_interval_ms", "poll_timeout_ms")
	switch d.Choose("decorate_events", "none", "false", "basic", "true", "extended") {
	case "extended":
		d.Default("include_headers", "true")
		fallthrough
	case "basic", "true":
		d.Default("include_metadata", "true")
	}
	d.Note("@timestamp, where an event has none, is the record's time and not that of reading. The group is the same, so the two share its partitions until you stop Logstash")
}
