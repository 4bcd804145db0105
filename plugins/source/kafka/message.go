package kafka

import (
	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/event"
)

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
	if !isMarked && !s.IncludeMetadata {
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
	if isMarked {
		fields.Put("tombstone", arena.NewBool(true))
	}
	metadata.Put("kafka", fields)
	m.Metadata = metadata.AppendJSON(nil)
	return m
}
