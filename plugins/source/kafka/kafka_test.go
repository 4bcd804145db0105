package kafka_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// kafkaBatch returns what the source gives as a batch, in the order of the alphabet.
func kafkaBatch(t *testing.T, env map[string]string) string {
	t.Helper()
	env["KAFKA_MODE"] = "batch"
	stdout, stderr, status := testkit.Run(t, "source kafka --local", env, "")
	if status != 0 {
		t.Fatalf("the exit status is %d:\n%s", status, stderr)
	}
	return strings.Join(slices.Sorted(strings.FieldsSeq(stdout)), " ")
}

type kafkaReplica struct {
	*harness.Source
	t *testing.T
}

func startKafkaReplica(t *testing.T, env map[string]string) kafkaReplica {
	t.Helper()
	source, err := harness.StartSource(t.Context(), testkit.Command("source kafka", env))
	testkit.Check(t, err)
	t.Cleanup(func() { _ = source.Close() })
	return kafkaReplica{source, t}
}

func (r kafkaReplica) poll(count int) ([]event.Message, []harness.Offset) {
	r.t.Helper()
	messages, offsets, err := r.Read(r.t.Context(), count, 20*time.Millisecond)
	testkit.Check(r.t, err)
	return messages, offsets
}

func (r kafkaReplica) take(count int) (messages []event.Message, offsets []harness.Offset) {
	r.t.Helper()
	testkit.Await(r.t, fmt.Sprint(count, " messages come"), func() bool {
		more, moreOffsets := r.poll(count - len(messages))
		messages, offsets = append(messages, more...), append(offsets, moreOffsets...)
		return len(messages) == count
	})
	return messages, offsets
}

func (r kafkaReplica) takeText(count int) string {
	r.t.Helper()
	messages, offsets := r.take(count)
	testkit.Check(r.t, r.Ack(r.t.Context(), offsets...))
	var texts []string
	for _, m := range messages {
		texts = append(texts, string(m.Payload))
	}
	return strings.Join(slices.Sorted(slices.Values(texts)), " ")
}

func TestKafkaCommitsNothingPastAGap(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1)
	k.Produce(topic, "0", "1", "2")
	r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_MAX_POLL_RECORDS": "1"}))
	_, offsets := r.take(3)
	testkit.Check(t, r.Ack(t.Context(), offsets[0], offsets[2]))
	testkit.Await(t, "record 0 is committed", func() bool { return k.Committed(topic, topic, 0) > 0 })
	time.Sleep(300 * time.Millisecond)
	r.Kill()
	testkit.Equal(t, "committed", k.Committed(topic, topic, 0), 1)
	testkit.Equal(t, "after the restart", r.takeText(2), "1 2")
}

func TestKafkaLatestIsCommittedAtOnce(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1)
	k.Produce(topic, "old", "older")
	r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_AUTO_OFFSET_RESET": "", "KAFKA_AUTO_COMMIT_INTERVAL_MS": "1h"}))
	r.poll(1)
	testkit.Await(t, "the start is committed", func() bool { return k.Committed(topic, topic, 0) == 2 })
	r.Kill()
	k.Produce(topic, "meanwhile")
	testkit.Equal(t, "after the restart", r.takeText(1), "meanwhile")
	testkit.Check(t, r.Close())
	testkit.Equal(t, "committed at the stop", k.Committed(topic, topic, 0), 3)
}

func TestKafkaRebalanceLosesNothing(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(4)
	env := testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_METADATA_MAX_AGE_MS": "500"})
	k.Produce(topic, testkit.Numbers(0, 400)...)
	first := startKafkaReplica(t, env)
	_, late := first.take(400)
	testkit.Await(t, "the backlog is known", func() bool { pending, _ := first.Pending(t.Context()); return pending == 400 })

	second := startKafkaReplica(t, env)
	moved, _ := second.take(200)
	testkit.Await(t, "the second replica tells the whole group's backlog", func() bool { pending, _ := second.Pending(t.Context()); return pending == 400 })
	testkit.Check(t, first.Ack(t.Context(), late...))
	first.takeText(200)
	committed := func() (sum int64) {
		for partition := range int32(4) {
			sum += k.Committed(topic, topic, partition)
		}
		return sum
	}
	testkit.Await(t, "the first replica has committed its half", func() bool { return committed() >= 200 })
	time.Sleep(300 * time.Millisecond)
	testkit.Equal(t, "committed while the second replica holds its half", committed(), 200)

	testkit.Check(t, second.Close())
	var want []string
	for _, m := range moved {
		want = append(want, string(m.Payload))
	}
	testkit.Equal(t, "what comes back", first.takeText(200), strings.Join(slices.Sorted(slices.Values(want)), " "))
	testkit.Await(t, "the backlog is 0", func() bool { pending, _ := first.Pending(t.Context()); return pending == 0 })
}

func TestKafkaStaysInItsGroupUnderBackPressure(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t)
	topic := k.NewTopic(1)
	k.ProduceRecords(slices.Collect(func(yield func(*kgo.Record) bool) {
		for range 10_000 {
			yield(&kgo.Record{Topic: topic, Value: make([]byte, 100)})
		}
	}), kgo.ProducerBatchMaxBytes(2000))
	requests := make(chan kmsg.Key, 10_000)
	k.Fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		requests <- kmsg.Key(request.Key())
		return nil, nil, false
	})
	r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_MAX_PARTITION_FETCH_BYTES": "10000"}))
	r.take(1)
	counts := map[kmsg.Key]int{}
	for counts[kmsg.Heartbeat] < 36 { // more than the session's timeout
		counts[<-requests]++
	}
	if counts[kmsg.SyncGroup] != 1 || counts[kmsg.Fetch] > 10 {
		t.Errorf("it joined %d times, and fetched %d times of over 100", counts[kmsg.SyncGroup], counts[kmsg.Fetch])
	}
}

func TestKafkaTransactions(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1)
	ann, bo := k.NewClient(kgo.TransactionalID(topic+"-ann")), k.NewClient(kgo.TransactionalID(topic+"-bo"))
	defer ann.Close()
	defer bo.Close()
	write := func(client *kgo.Client, values ...string) {
		testkit.Check(t, client.BeginTransaction())
		for _, value := range values {
			testkit.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
		}
	}
	write(ann, "aborted1", "aborted2")
	write(bo, "kept1")
	k.Produce(topic, "plain")
	testkit.Check(t, ann.EndTransaction(t.Context(), kgo.TryAbort))
	write(ann, "kept2")
	testkit.Check(t, bo.EndTransaction(t.Context(), kgo.TryCommit))
	testkit.Check(t, ann.EndTransaction(t.Context(), kgo.TryCommit))
	write(bo, "aborted3")
	testkit.Check(t, bo.EndTransaction(t.Context(), kgo.TryAbort))
	testkit.Await(t, "the broker has written the markers, which it does after its answers", func() bool { return k.Ends(topic)[0] == 10 })
	write(ann, "open")
	for name, c := range map[string]struct{ option, value, want string }{
		"default":     {"KAFKA_ISOLATION_LEVEL", "", "kept1 kept2 plain"},
		"one-by-one":  {"KAFKA_MAX_PARTITION_FETCH_BYTES", "1", "kept1 kept2 plain"},
		"uncommitted": {"KAFKA_ISOLATION_LEVEL", "read_uncommitted", "aborted1 aborted2 aborted3 kept1 kept2 open plain"},
	} {
		testkit.Equal(t, name, kafkaBatch(t, testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_GROUP_ID": topic + name, c.option: c.value})), c.want)
	}
	testkit.Equal(t, "the position behind the last marker", k.Committed(topic+"default", topic, 0), 10)
}

// compactedBatch is a batch from base to last in which only some records are left.
func compactedBatch(base, last int64, left ...int64) []byte {
	batch := kmsg.RecordBatch{FirstOffset: base, Magic: 2, LastOffsetDelta: int32(last - base), ProducerID: -1, NumRecords: int32(len(left))}
	for _, offset := range left {
		record := kmsg.Record{OffsetDelta: int32(offset - base), Value: fmt.Appendf(nil, "%02d", offset)}
		record.Length = int32(len(record.AppendTo(nil)) - 1)
		batch.Records = record.AppendTo(batch.Records)
	}
	batch.Length = int32(len(batch.AppendTo(nil)) - 12)
	data := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(data[17:], crc32.Checksum(data[21:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}

// serveBatches answers each fetch with the first batch that reaches its offset, and the start of another.
func serveBatches(k *testserver.Kafka, byLastOffset map[int64][]byte) {
	k.Fake.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake.KeepControl()
		asked, response := request.(*kmsg.FetchRequest).Topics[0], request.ResponseKind().(*kmsg.FetchResponse)
		answer := kmsg.NewFetchResponseTopicPartition()
		for offset := asked.Partitions[0].FetchOffset; offset < 100 && answer.RecordBatches == nil; offset++ {
			answer.RecordBatches = byLastOffset[offset]
		}
		answer.RecordBatches = slices.Concat(answer.RecordBatches, compactedBatch(99, 99, 99)[:30])
		response.Topics = []kmsg.FetchResponseTopic{{Topic: asked.Topic, Partitions: []kmsg.FetchResponseTopicPartition{answer}}}
		return response, nil, true
	})
}

func TestKafkaStepsOverCompactedGaps(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t)
	topic := k.NewTopic(1)
	k.Produce(topic, testkit.Numbers(0, 50)...)
	serveBatches(k, map[int64][]byte{
		9: compactedBatch(0, 9, 2, 5), 14: compactedBatch(10, 14), 19: compactedBatch(15, 19), 39: compactedBatch(30, 39, 39), 49: compactedBatch(40, 49, 40),
	})
	testkit.Equal(t, "records", kafkaBatch(t, testkit.KafkaSourceEnv(k, topic, nil)), "02 05 39 40")
	testkit.Equal(t, "committed", k.Committed(topic, topic, 0), 50)
}

func TestKafkaStopsAtADamagedBatch(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t)
	topic := k.NewTopic(1)
	k.Produce(topic, "0", "1", "2")
	damaged := compactedBatch(1, 1, 1)
	damaged[len(damaged)-2]++
	serveBatches(k, map[int64][]byte{0: compactedBatch(0, 0, 0), 1: damaged, 2: compactedBatch(2, 2, 2)})
	stdout, stderr, status := testkit.Run(t, "source kafka --local", testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_MODE": "batch", "KAFKA_GIVE_UP_AFTER": "200ms"}), "")
	if stdout != "00\n" || status != 1 || !strings.Contains(stderr, "/0 at offset 1: crc32") {
		t.Errorf("got %q and the status %d:\n%s", stdout, status, stderr)
	}
}

func TestKafkaReportsOffsetsThatLeftTheLog(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1)
	k.Produce(topic, "0")
	kafkaBatch(t, testkit.KafkaSourceEnv(k, topic, nil))
	k.Produce(topic, "1", "2", "3")
	client := k.NewClient()
	defer client.Close()
	deletion := kmsg.NewPtrDeleteRecordsRequest()
	deletion.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 3}}}}
	_, err := deletion.RequestWith(t.Context(), client)
	testkit.Check(t, err)
	read := func(reset, want string) {
		t.Helper()
		stdout, stderr, status := testkit.Run(t, "source kafka --local", testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_MODE": "batch", "KAFKA_AUTO_OFFSET_RESET": reset}), "")
		if status != 1 || !strings.Contains(stderr+stdout, want) {
			t.Errorf("want %q, got the status %d:\n%s%s", want, status, stderr, stdout)
		}
	}
	read("none", "the position 1 is not in the log")
	read("latest", `the offsets 1 to 2 were deleted before they were read"},"tags":["_sourcefailure"]}`+"\n3\n")
	testkit.Equal(t, "committed", k.Committed(topic, topic, 0), 4)

	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}).RequestWith(t.Context(), client)
	testkit.Check(t, err)
	commit := kmsg.NewPtrOffsetCommitRequest()
	commit.Group, commit.Topics = topic, []kmsg.OffsetCommitRequestTopic{{
		Topic: topic, TopicID: metadata.Topics[0].TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: 70, LeaderEpoch: -1}},
	}}
	_, err = commit.RequestWith(t.Context(), client)
	testkit.Check(t, err)
	read("latest", `it is read from 3"},"tags":["_sourcefailure"]}`+"\n3\n")
}

func TestKafkaReadsEveryCompression(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic := k.NewTopic(1)
	value := strings.Repeat("squeeze", 20_000)
	codecs := []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}
	for _, codec := range codecs {
		k.ProduceRecords([]*kgo.Record{{Topic: topic, Value: []byte(value)}}, kgo.ProducerBatchCompression(codec))
	}
	for i, record := range k.Consume(topic) {
		testkit.Equal(t, "the stored compression", int(record.Attrs.CompressionType()), i)
	}
	if got := kafkaBatch(t, testkit.KafkaSourceEnv(k, topic, nil)); got != strings.TrimSpace(strings.Repeat(value+" ", len(codecs))) {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestKafkaFollowsTopicsPartitionsAndLeaders(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t)
	create := func(topic string) {
		testkit.Check(t, k.Fake.CreateTopic(topic, 1, nil))
		k.Produce(topic, topic)
	}
	create("web-logs")
	create("web-logs-old")
	env := testkit.KafkaSourceEnv(k, "", map[string]string{"KAFKA_TOPICS_PATTERN": ".*-logs", "KAFKA_METADATA_MAX_AGE_MS": "300", "KAFKA_AUTO_OFFSET_RESET": "latest"})
	r := startKafkaReplica(t, env)
	r.poll(1)
	testkit.Await(t, "it has joined", func() bool { return k.Committed("default-local-kafka", "web-logs", 0) == 1 })
	create("app-logs")
	testkit.Equal(t, "a new topic", r.takeText(1), "app-logs")
	testkit.Check(t, r.Close())
	create("db-logs")
	r = startKafkaReplica(t, env)
	testkit.Equal(t, "a topic that was made during a stop", r.takeText(1), "db-logs")

	grow := kmsg.NewPtrCreatePartitionsRequest()
	grow.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: "web-logs", Count: 2}}
	client := k.NewClient()
	defer client.Close()
	_, err := grow.RequestWith(t.Context(), client)
	testkit.Check(t, err)
	k.ProduceRecords([]*kgo.Record{{Topic: "web-logs", Partition: 1, Value: []byte("grown")}}, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	testkit.Equal(t, "a new partition", r.takeText(1), "grown")

	testkit.Check(t, k.Fake.MoveTopicPartition("app-logs", 0, (k.Fake.LeaderFor("app-logs", 0)+1)%3))
	k.Produce("app-logs", "moved")
	testkit.Equal(t, "a new leader", r.takeText(1), "moved")
}

func TestKafkaRecordBecomesMessage(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	topic, at := k.NewTopic(1), time.Now().Truncate(time.Millisecond).UTC()
	k.ProduceRecords([]*kgo.Record{
		{Topic: topic, Key: []byte("k"), Value: []byte("\xff\x00"), Timestamp: at, Headers: []kgo.RecordHeader{{Key: "h", Value: []byte("1")}, {Key: "h", Value: []byte("2")}}},
		{Topic: topic, Key: []byte("\xff"), Headers: []kgo.RecordHeader{{Key: "\xfe", Value: []byte("\xfd")}}},
	})
	messages, _ := startKafkaReplica(t, testkit.KafkaSourceEnv(k, topic, map[string]string{"KAFKA_INCLUDE_METADATA": "true", "KAFKA_INCLUDE_HEADERS": "true"})).take(2)
	m := messages[0]
	testkit.Equal(t, "the message", []any{string(m.Payload), m.Keys, m.Headers, m.EventTime.UTC()}, []any{"\xff\x00", []string{"k"}, map[string]string{"h": "1,2"}, at})
	testkit.Equal(t, "@metadata", string(m.Metadata),
		fmt.Sprintf(`{"kafka":{"topic":%q,"consumer_group":%[1]q,"partition":0,"offset":0,"key":"k","timestamp":%d,"headers":{"h":"2"}}}`, topic, at.UnixMilli()))

	copied := k.NewTopic(1)
	testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": copied, "KAFKA_CODEC": "raw"}, messages...)
	records := k.Consume(copied)
	testkit.Equal(t, "binary, written back", []any{records[0].Value, records[1].Key, records[1].Headers},
		[]any{[]byte("\xff\x00"), []byte("\xff"), []kgo.RecordHeader{{Key: "\xfe", Value: []byte("\xfd")}}})
}
