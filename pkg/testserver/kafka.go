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
	// Gate has no effect on a real cluster, whose brokers tell clients their own addresses.
	Gate
	Brokers string
	IsReal  bool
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
		return &Kafka{Brokers: brokers, IsReal: true, tb: tb}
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

// SessionTimeout is a short KAFKA_SESSION_TIMEOUT_MS that the brokers accept. A source that was
// killed holds its partitions for so long.
func (k *Kafka) SessionTimeout() string {
	if k.IsReal {
		return "6000"
	}
	return "2000"
}

// NewClient returns a client that the caller closes.
func (k *Kafka) NewClient(options ...kgo.Opt) *kgo.Client {
	k.tb.Helper()
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{kgo.SeedBrokers(strings.Split(k.Brokers, ",")...)}, k.Access, options)...)
	k.check(err)
	return client
}

// NewTopic makes a topic, and returns its name.
func (k *Kafka) NewTopic(partitions int) string {
	k.tb.Helper()
	name := "test-" + strings.ToLower(rand.Text()[:12])
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: -1}}
	k.check(kerr.ErrorForCode(ask[*kmsg.CreateTopicsResponse](k, request).Topics[0].ErrorCode))
	return name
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
	ends := k.ends(topic)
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

// ends leaves out the partitions that were never written to.
func (k *Kafka) ends(topic string) map[int32]int64 {
	metadata := kmsg.NewPtrMetadataRequest()
	metadata.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic}}
	for _, p := range ask[*kmsg.MetadataResponse](k, metadata).Topics[0].Partitions {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: p.Partition, CurrentLeaderEpoch: -1, Timestamp: -1})
	}
	ends := map[int32]int64{}
	for _, answer := range ask[*kmsg.ListOffsetsResponse](k, request).Topics {
		for _, p := range answer.Partitions {
			if k.check(kerr.ErrorForCode(p.ErrorCode)); p.Offset > 0 {
				ends[p.Partition] = p.Offset
			}
		}
	}
	return ends
}

func ask[Response kmsg.Response](k *Kafka, request kmsg.Request) Response {
	k.tb.Helper()
	client := k.NewClient()
	defer client.Close()
	response, err := client.Request(k.deadline(), request)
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
