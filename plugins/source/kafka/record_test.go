package kafka_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// legacyMessage is in format 0 or 1, from before Kafka 0.11.
func legacyMessage(magic, attributes int8, offset, millis int64, value []byte) []byte {
	data := (&kmsg.MessageV0{Offset: offset, Attributes: attributes, Value: value}).AppendTo(nil)
	if magic == 1 {
		data = (&kmsg.MessageV1{Offset: offset, Magic: 1, Attributes: attributes, Timestamp: millis, Value: value}).AppendTo(nil)
	}
	binary.BigEndian.PutUint32(data[8:], uint32(len(data)-12))
	binary.BigEndian.PutUint32(data[12:], crc32.ChecksumIEEE(data[16:]))
	return data
}

func TestKafkaReadsCompactedLegacyBatches(t *testing.T) {
	t.Parallel()
	const gzipped, appendTime = 1, 8
	wrap := func(magic, attributes int8, base int64, offsets ...int64) []byte {
		var inner []byte
		for _, offset := range offsets {
			inner = append(inner, legacyMessage(magic, 0, offset-base, 1000, fmt.Appendf(nil, "%02d", offset))...)
		}
		return legacyMessage(magic, attributes, offsets[len(offsets)-1], 2000, testkit.Gzip(t, string(inner)))
	}
	k := testserver.NewFakeKafka(t)
	topic := k.NewTopic(1)
	k.Produce(topic, testkit.Numbers(0, 40)...)
	serveBatches(k, map[int64][]byte{
		7: wrap(0, gzipped, 0, 1, 2, 7), 19: wrap(1, gzipped, 10, 10, 12, 16, 19), 25: wrap(1, gzipped|appendTime, 20, 21, 25),
		30: legacyMessage(1, 0, 30, 3000, []byte("30")), 39: compactedBatch(31, 39),
	})
	env := testkit.KafkaSourceEnv(k, topic, testkit.KafkaOptions("INCLUDE_METADATA=true", "MAX_POLL_RECORDS=1", "MODE=batch"))
	messages, _ := startKafkaReplica(t, env).take(10)
	var got []string
	for _, m := range messages {
		if text := string(m.Payload); !bytes.Contains(m.Metadata, []byte(`"offset":`+strings.TrimPrefix(text, "0")+",")) {
			t.Errorf("the record %s has %s", text, m.Metadata)
		}
		got = append(got, string(m.Payload))
	}
	testkit.Equal(t, "records", strings.Join(got, " "), "01 02 07 10 12 16 19 21 25 30")
	testkit.Equal(t, "times", []time.Time{messages[3].EventTime.UTC(), messages[7].EventTime.UTC()}, []time.Time{time.Unix(1, 0).UTC(), time.Unix(2, 0).UTC()})
}

func TestKafkaTombstonesPass(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1)
	k.ProduceRecords([]*kgo.Record{{Topic: topic, Key: []byte("gone")}, {Topic: topic, Key: []byte("empty"), Value: []byte{}}})
	for i, c := range []struct {
		source, sink string
		want         []byte
	}{
		{"CODEC=json", "CODEC=json", nil}, {"CODEC=line", "CODEC=line", nil}, {"CODEC=csv", "CODEC=raw", nil}, {"CODEC=raw", "CODEC=json", nil},
		{"TAGS=[copied]", "CODEC=json", nil}, {"INCLUDE_METADATA=true", "CODEC=raw", nil}, {"MARK_TOMBSTONES=false", "CODEC=raw", []byte{}},
	} {
		r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, topic, testkit.KafkaOptions(c.source, fmt.Sprint("GROUP_ID=", topic, i))))
		messages, offsets := r.take(2)
		testkit.Check(t, r.Ack(t.Context(), offsets...))
		lookalike := event.Message{Payload: []byte(`{"message":"x","@metadata":{"kafka":{"tombstone":true}}}`)}
		copied := k.NewTopic(1)
		testkit.WriteToKafka(t, k, testkit.KafkaOptions(c.sink, "TOPIC="+copied), append(messages, lookalike)...)
		records := k.Consume(copied)
		testkit.Equal(t, c.source+": the tombstone", []any{string(records[0].Key), records[0].Value}, []any{"gone", c.want})
		testkit.Equal(t, c.source+": the others have values", records[1].Value != nil && records[2].Value != nil, true)
	}
}
