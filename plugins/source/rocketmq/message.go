package rocketmq

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/numastash/numastash/pkg/client/rocketmq"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

func (r *reader) send(from rocketmq.Queue, pulled []rocketmq.Message) error {
	const sentTogether = 1 << 20 // so that few messages are held unpacked
	var messages []event.Message
	size := 0
	for _, m := range pulled {
		if r.FilterTags != nil && !m.IsBatch() && !slices.Contains(r.FilterTags, m.Property("TAGS")) {
			continue
		}
		body, unreadable := m.Body(r.setup.MaxRecordBytes)
		size += len(body)
		if unreadable == nil {
			messages = append(messages, r.message(from, &m, body))
		}
		if unreadable == nil && size < sentTogether {
			continue
		}
		err := r.out.SendFrom(partitionOf(from), messages...)
		messages, size = nil, 0
		if unreadable != nil {
			err = cmp.Or(err, r.out.Fail(node.Input{Name: fmt.Sprintf("%s/%s at %d", r.Topic, from, m.Offset)}, unreadable))
		}
		if err != nil {
			return err
		}
	}
	return r.out.SendFrom(partitionOf(from), messages...)
}

var rocketID = event.NewID("rocketmq")

func (r *reader) message(from rocketmq.Queue, m *rocketmq.Message, body []byte) event.Message {
	r.arena.Recycle()
	metadata, fields, properties := r.arena.NewObject(), r.arena.NewObject(), r.arena.NewObject()
	for name, value := range m.Properties {
		properties.Put(name, r.arena.NewString(value))
	}
	fields.Put("topic", r.arena.NewString(r.Topic))
	fields.Put("broker", r.arena.NewString(from.Broker))
	fields.Put("queue", r.arena.NewInt(int64(from.ID)))
	fields.Put("offset", r.arena.NewInt(m.Offset))
	fields.Put("properties", properties)
	metadata.Put("rocketmq", fields)
	message := event.Message{Payload: body, Metadata: metadata.AppendJSON(nil)}
	message.ID = rocketID.ExtendBy([]byte(r.Topic + "/" + from.String())).Extend(uint64(m.Offset)).Extend(uint64(m.Born.UnixMilli()))
	if m.Born.UnixMilli() > 0 {
		message.EventTime = m.Born
	}
	if key := m.Property("KEYS"); key != "" {
		message.Keys = []string{event.ValidText(key)}
	}
	return message
}

// partitionOf is a queue's number for Numaflow. It comes from the broker's name, so that
// it stays when other brokers come and go. Two queues with one number share a watermark.
func partitionOf(queue rocketmq.Queue) int32 {
	return int32(uint16(crc32.ChecksumIEEE([]byte(queue.Broker)) + uint32(queue.ID)))
}

func partitionsOf(queues []rocketmq.Queue) []int32 {
	numbers := make([]int32, len(queues))
	for i, queue := range queues {
		numbers[i] = partitionOf(queue)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
