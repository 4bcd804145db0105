package testserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka is the cluster at TEST_KAFKA_BROKERS, or else a new one in kfake. Its methods use
// franz-go, which shares no code with the nodes' client, and need the gate to be open.
type Kafka struct {
	Gate
	Brokers string
	// Fake is nil for a real cluster.
	Fake *kfake.Cluster
	// Access is what the methods need to get into a cluster with TLS or SASL.
	Access []kgo.Opt

	tb testing.TB
}

// NewKafka returns the cluster.
func NewKafka(tb testing.TB) *Kafka {
	tb.Helper()
	if brokers := os.Getenv("TEST_KAFKA_BROKERS"); brokers != "" {
		k := &Kafka{tb: tb}
		k.Brokers = strings.Join(k.behindGate(strings.Split(brokers, ",")), ",")
		return k
	}
	return NewFakeKafka(tb)
}

// NewFakeKafka returns three brokers in kfake, for a test that has to control them.
func NewFakeKafka(tb testing.TB, options ...kfake.Opt) *Kafka {
	tb.Helper()
	k := &Kafka{tb: tb}
	var err error
	k.Fake, err = kfake.NewCluster(append([]kfake.Opt{
		kfake.NumBrokers(3), kfake.GroupMinSessionTimeout(100 * time.Millisecond),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return k.Listen(tb), nil }),
	}, options...)...)
	k.check(err)
	tb.Cleanup(k.Fake.Close)
	k.Brokers = strings.Join(k.Fake.ListenAddrs(), ",")
	return k
}

// KafkaSessionTimeout is a short KAFKA_SESSION_TIMEOUT_MS, which a real cluster must allow. A source that was
// killed holds its partitions for so long.
const KafkaSessionTimeout = "2000"

// NewClient returns a client that the caller closes.
func (k *Kafka) NewClient(options ...kgo.Opt) *kgo.Client {
	k.tb.Helper()
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{kgo.SeedBrokers(strings.Split(k.Brokers, ",")...)}, k.Access, options)...)
	k.check(err)
	return client
}

// NewTopic makes a topic with properties given as name=value, and returns its name.
func (k *Kafka) NewTopic(partitions int, properties ...string) string {
	k.tb.Helper()
	name := "test-" + strings.ToLower(rand.Text()[:12])
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: -1}}
	for _, property := range properties {
		key, value, _ := strings.Cut(property, "=")
		request.Topics[0].Configs = append(request.Topics[0].Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	k.check(kerr.ErrorForCode(ask[*kmsg.CreateTopicsResponse](k, request).Topics[0].ErrorCode))
	for ctx := k.deadline(); !k.isReady(name); time.Sleep(10 * time.Millisecond) { // a real broker answers before it is
		k.check(ctx.Err())
	}
	if k.Fake != nil && slices.Contains(properties, "cleanup.policy=compact") {
		k.demandKeys(name)
	}
	return name
}

// demandKeys has kfake refuse a batch that has a record without a key, as a real broker does for a compacted topic.
func (k *Kafka) demandKeys(topic string) {
	k.Fake.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake.KeepControl()
		sent := request.(*kmsg.ProduceRequest).Topics[0]
		batches := &kmsg.FetchResponseTopicPartition{RecordBatches: sent.Partitions[0].Records}
		read, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, batches, kgo.DefaultDecompressor(), nil)
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		response.Topics = []kmsg.ProduceResponseTopic{{
			Topic: topic, Partitions: []kmsg.ProduceResponseTopicPartition{{Partition: sent.Partitions[0].Partition, ErrorCode: kerr.InvalidRecord.Code}},
		}}
		return response, nil, sent.Topic == topic && slices.ContainsFunc(read.Records, func(r *kgo.Record) bool { return r.Key == nil })
	})
}

// Produce adds records without keys, to each partition in turn.
func (k *Kafka) Produce(topic string, values ...string) {
	k.tb.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Value: []byte(value)}
	}
	k.ProduceRecords(records)
}

// ProduceRecords adds records, by default to each partition in turn and not compressed.
func (k *Kafka) ProduceRecords(records []*kgo.Record, options ...kgo.Opt) {
	k.tb.Helper()
	client := k.NewClient(append([]kgo.Opt{kgo.RecordPartitioner(kgo.RoundRobinPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression())}, options...)...)
	defer client.Close()
	k.check(client.ProduceSync(k.deadline(), records...).FirstErr())
}

// Consume returns all that a topic holds, by partition and offset.
func (k *Kafka) Consume(topic string) []*kgo.Record {
	k.tb.Helper()
	ends := k.Ends(topic)
	client := k.NewClient(kgo.ConsumeTopics(topic), kgo.KeepControlRecords(), kgo.FetchMaxWait(100*time.Millisecond))
	defer client.Close()
	var records []*kgo.Record
	for ctx := k.deadline(); len(ends) > 0; {
		fetches := client.PollFetches(ctx)
		k.check(fetches.Err())
		for record := range fetches.RecordsAll() {
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return cmp.Compare(a.Partition, b.Partition) })
	return records
}

// Values returns the values of [Kafka.Consume].
func (k *Kafka) Values(topic string) []string {
	k.tb.Helper()
	var values []string
	for _, record := range k.Consume(topic) {
		values = append(values, string(record.Value))
	}
	return values
}

// Committed returns a group's offset in a partition, or -1.
func (k *Kafka) Committed(group, topic string, partition int32) int64 {
	k.tb.Helper()
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group, request.Topics = group, []kmsg.OffsetFetchRequestTopic{{Topic: topic, Partitions: []int32{partition}}}
	for _, answer := range ask[*kmsg.OffsetFetchResponse](k, request).Topics {
		return answer.Partitions[0].Offset
	}
	return -1
}

// Shares returns how many partitions each member of a group has, from the fewest up, or nothing during a rebalance.
func (k *Kafka) Shares(group string) (shares []int) {
	k.tb.Helper()
	for _, described := range ask[*kmsg.DescribeGroupsResponse](k, &kmsg.DescribeGroupsRequest{Groups: []string{group}}).Groups {
		for _, member := range described.Members {
			var assignment kmsg.ConsumerMemberAssignment
			if described.State != "Stable" || assignment.ReadFrom(member.MemberAssignment) != nil {
				return nil
			}
			shares = append(shares, 0)
			for _, topic := range assignment.Topics {
				shares[len(shares)-1] += len(topic.Partitions)
			}
		}
	}
	// A group that has a member of the newer protocol is described by another request.
	for _, described := range ask[*kmsg.ConsumerGroupDescribeResponse](k, &kmsg.ConsumerGroupDescribeRequest{Groups: []string{group}}).Groups {
		for _, member := range described.Members {
			if described.State != "Stable" {
				return nil
			}
			shares = append(shares, 0)
			for _, topic := range member.Assignment.TopicPartitions {
				shares[len(shares)-1] += len(topic.Partitions)
			}
		}
	}
	slices.Sort(shares)
	return shares
}

func (k *Kafka) isReady(topic string) bool {
	answers := k.listEnds(topic)
	return len(answers) > 0 && !slices.ContainsFunc(answers, func(p kmsg.ListOffsetsResponseTopicPartition) bool { return p.ErrorCode != 0 })
}

// Ends returns the next offset of each partition, and leaves out those that were never written to.
func (k *Kafka) Ends(topic string) map[int32]int64 {
	ends := map[int32]int64{}
	for _, p := range k.listEnds(topic) {
		if k.check(kerr.ErrorForCode(p.ErrorCode)); p.Offset > 0 {
			ends[p.Partition] = p.Offset
		}
	}
	return ends
}

func (k *Kafka) listEnds(topic string) (answers []kmsg.ListOffsetsResponseTopicPartition) {
	metadata := kmsg.NewPtrMetadataRequest()
	metadata.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic}}
	for _, p := range ask[*kmsg.MetadataResponse](k, metadata).Topics[0].Partitions {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: p.Partition, CurrentLeaderEpoch: -1, Timestamp: -1})
	}
	if len(request.Topics[0].Partitions) == 0 {
		return nil
	}
	for _, answer := range ask[*kmsg.ListOffsetsResponse](k, request).Topics {
		answers = append(answers, answer.Partitions...)
	}
	return answers
}

func ask[Response kmsg.Response](k *Kafka, request kmsg.Request) Response {
	k.tb.Helper()
	client := k.NewClient()
	defer client.Close()
	ctx := k.deadline()
	response, err := client.Request(ctx, request)
	for kerr.IsRetriable(err) { // a real cluster sets up its group coordinator when that is first needed
		time.Sleep(10 * time.Millisecond)
		response, err = client.Request(ctx, request)
	}
	k.check(err)
	return response.(Response)
}

func (k *Kafka) deadline() context.Context {
	ctx, cancel := context.WithTimeout(k.tb.Context(), time.Minute)
	k.tb.Cleanup(cancel)
	return ctx
}

func (k *Kafka) check(err error) {
	if k.tb.Helper(); err != nil {
		k.tb.Fatal(err)
	}
}
