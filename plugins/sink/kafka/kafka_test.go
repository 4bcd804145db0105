package kafka_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestKafkaKeysLandWhereJavaPutsThem(t *testing.T) {
	t.Parallel()
	const partitions = 23
	// What Java's Utils.murmur2 gives.
	hashes := map[string]int32{"21": -973932308, "foobar": -790332482, "abc": 479470107, "a-little-bit-long-string": -985981536}
	k := testserver.NewKafka(t)
	topic, java := k.NewTopic(partitions), kgo.StickyKeyPartitioner(nil).ForTopic("")
	var batch []event.Message
	for _, key := range append(testkit.Numbers(0, 200), "foobar", "abc", "a-little-bit-long-string", "größe") {
		batch = append(batch, event.Message{Payload: fmt.Appendf(nil, `{"user":%q}`, key), Keys: []string{key}})
	}
	testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": topic}, batch...)
	for i := range batch {
		batch[i].Keys = []string{"other"}
	}
	testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": topic, "KAFKA_MESSAGE_KEY": "%{user}"}, batch...)
	records := k.Consume(topic)
	testkit.Equal(t, "records", len(records), 2*len(batch))
	for _, record := range records {
		key := string(record.Key)
		testkit.Equal(t, "value", string(record.Value), fmt.Sprintf(`{"user":%q}`, key))
		testkit.Equal(t, key+" by franz-go", int(record.Partition), java.Partition(record, partitions))
		if hash, known := hashes[key]; known {
			testkit.Equal(t, key+" by Java", record.Partition, hash&0x7fffffff%partitions)
		}
	}
}

func TestKafkaRejectsAlone(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	small := k.NewTopic(1, "max.message.bytes=1000")
	large := func(size int) string { return `{"to":"` + small + `","message":"` + strings.Repeat("x", size) + `"}` }
	statuses, _ := testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": "%{to}", "KAFKA_CODEC": "line", "KAFKA_MESSAGE_KEY": "%{absent}"}, nodetest.Messages(
		large(1), large(2000), large(2), large(2<<20), `{}`, `{"to":"a/b"}`, `{"to":"missing"}`, large(3))...)
	testkit.Equal(t, "answers", statuses, []node.Status{node.Stored, node.Fallback, node.Stored, node.Fallback, node.Fallback, node.Fallback, node.Fallback, node.Stored})
	testkit.Equal(t, "stored", k.Values(small), []string{"x", "xx", "xxx"})
	testkit.Equal(t, "the key", k.Consume(small)[0].Key, nil)

	_, reasons := testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": "missing"}, nodetest.Messages("a")...)
	testkit.Equal(t, "a fixed topic is waited for", reasons[0], "the topic missing does not exist, or this user may not see it")
}

func TestKafkaCompactedTopicRejectsARecordWithoutAKey(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1, "cleanup.policy=compact")
	statuses, _ := testkit.WriteToKafka(t, k, testkit.KafkaOptions("TOPIC="+topic, "MESSAGE_KEY=%{id}"), nodetest.Messages(`{"id":1}`, `{}`, `{"id":2}`)...)
	testkit.Equal(t, "answers", statuses, []node.Status{node.Stored, node.Fallback, node.Stored})
	testkit.Equal(t, "stored", k.Values(topic), []string{`{"id":1}`, `{"id":2}`})
}

func TestKafkaWriteEndsWhenABrokerIsSilent(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t)
	topic, acks := k.NewTopic(1), make(chan int16, 10)
	k.Fake.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake.KeepControl()
		acks <- request.(*kmsg.ProduceRequest).Acks
		return nil, nil, true
	})
	statuses, _ := testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": topic, "KAFKA_REQUEST_TIMEOUT_MS": "2000"}, nodetest.Messages("a")...)
	testkit.Equal(t, "answers", statuses, []node.Status{node.Failed})
	select {
	case got := <-acks:
		testkit.Equal(t, "the default acks", got, -1)
	case <-time.After(time.Second):
		t.Error("nothing was sent")
	}
}

func TestKafkaSinkTuning(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t)
	topic, acks := k.NewTopic(1), make(chan int16, 10)
	k.Fake.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		acks <- request.(*kmsg.ProduceRequest).Acks
		return nil, nil, false
	})
	testkit.WriteToKafka(t, k, map[string]string{
		"KAFKA_TOPIC": topic, "KAFKA_CODEC": "raw", "KAFKA_ACKS": "0", "KAFKA_BATCH_SIZE": "120", "KAFKA_SEND_BUFFER_BYTES": "131072",
		"KAFKA_VALUE_SERIALIZER": "org.apache.kafka.common.serialization.StringSerializer",
	}, nodetest.Messages("a", "b", "c")...)
	testkit.Await(t, "all is stored", func() bool { return len(k.Values(topic)) == 3 })
	testkit.Equal(t, "requests", len(acks), 2)
	testkit.Equal(t, "acks", <-acks, 0)
}

func TestKafkaWritesEveryCompression(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic, want := k.NewTopic(1), ""
	for i, name := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
		value := `{"by":"` + strings.Repeat(name, 20_000) + `"}`
		env := map[string]string{"KAFKA_TOPIC": topic, "KAFKA_COMPRESSION_TYPE": name, "KAFKA_ACKS": []string{"all", "1"}[i%2]}
		testkit.WriteToKafka(t, k, env, event.Message{Payload: []byte(value), Keys: []string{name, "2"}, Headers: map[string]string{"h": "v"}})
		record := k.Consume(topic)[i]
		if int(record.Attrs.CompressionType()) != i || string(record.Value) != value {
			t.Errorf("%s: got the compression %d, and %d bytes", name, record.Attrs.CompressionType(), len(record.Value))
		}
		want += name + ":2 h=v " + value + "\n"
	}
	t.Run("kcat reads them", func(t *testing.T) {
		if _, err := exec.LookPath("kcat"); err != nil {
			t.Skip("kcat is not on PATH")
		}
		got, err := exec.CommandContext(t.Context(), "kcat", "-C", "-b", k.Brokers, "-t", topic, "-e", "-q", "-X", "check.crcs=true", "-f", `%k %h %s\n`).Output()
		testkit.Check(t, err)
		if string(got) != want {
			t.Errorf("kcat read %d bytes, want %d: %.100s", len(got), len(want), got)
		}
	})
}
