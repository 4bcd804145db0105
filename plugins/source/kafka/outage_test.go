package kafka_test

import (
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestKafkaStartingBrokerIsAnOutage(t *testing.T) {
	t.Parallel()
	k := testserver.NewFakeKafka(t, kfake.SeedTopics(1, "logs"))
	k.Fake.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake.KeepControl()
		return request.ResponseKind(), nil, true
	})
	statuses, _ := testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": "%{to}"}, nodetest.Messages(`{"to":"logs"}`)...)
	testkit.Equal(t, "the sink's answer", statuses, []node.Status{node.Failed})
	for _, option := range []string{"KAFKA_TOPICS", "KAFKA_TOPICS_PATTERN"} {
		env := testkit.KafkaSourceEnv(k, "", map[string]string{option: "logs", "KAFKA_MODE": "batch", "KAFKA_GIVE_UP_AFTER": "200ms"})
		_, stderr, status := testkit.Run(t, "source kafka --local", env, "")
		if status != 1 || !strings.Contains(stderr, "gave up after") || !strings.Contains(stderr, "lists no brokers") {
			t.Errorf("%s: got the status %d:\n%s", option, status, stderr)
		}
	}
}

// threeLeaders has the topic logs, whose partition n is on broker n and holds "old" and n. Broker 0 coordinates the group.
func threeLeaders(t *testing.T, options ...kfake.Opt) (_ *testserver.Kafka, group string) {
	k := testserver.NewFakeKafka(t, append(options, kfake.SeedTopics(3, "logs"))...)
	for n := range int32(3) {
		testkit.Check(t, k.Fake.MoveTopicPartition("logs", n, n))
	}
	produceToEach(k, "old")
	for group = "g"; k.Fake.CoordinatorFor(group) != 0; {
		group += "g"
	}
	return k, group
}

func produceToEach(k *testserver.Kafka, text string) {
	var records []*kgo.Record
	for n := range 3 {
		records = append(records, &kgo.Record{Topic: "logs", Partition: int32(n), Value: []byte(text + strconv.Itoa(n))})
	}
	k.ProduceRecords(records, kgo.RecordPartitioner(kgo.ManualPartitioner()))
}

// withoutLeader has the nodes told that partition 1 has no leader, for as long as the result is true. The test's own client asks in a later version.
func withoutLeader(t *testing.T, k *testserver.Kafka) *atomic.Bool {
	client := k.NewClient()
	defer client.Close()
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client)
	testkit.Check(t, err)
	for i := range metadata.Topics[0].Partitions {
		if p := &metadata.Topics[0].Partitions[i]; p.Partition == 1 {
			p.Leader, p.ErrorCode = -1, kerr.LeaderNotAvailable.Code
		}
	}
	isLeaderless := new(atomic.Bool)
	isLeaderless.Store(true)
	k.Fake.ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake.KeepControl()
		answer := *metadata
		answer.Version = request.GetVersion()
		return &answer, nil, isLeaderless.Load() && answer.Version < metadata.Version
	})
	return isLeaderless
}

func TestKafkaPartitionWithoutALeader(t *testing.T) {
	t.Parallel()
	t.Run("a stream reads the others, and then that one", func(t *testing.T) {
		k, group := threeLeaders(t)
		isLeaderless := withoutLeader(t, k)
		r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, "logs", map[string]string{"KAFKA_GROUP_ID": group}))
		testkit.Equal(t, "meanwhile", r.takeText(2), "old0 old2")
		isLeaderless.Store(false)
		testkit.Equal(t, "afterwards", r.takeText(1), "old1")
	})
	t.Run("latest skips nothing that came after the start", func(t *testing.T) {
		k, group := threeLeaders(t)
		isLeaderless := withoutLeader(t, k)
		time.Sleep(2 * time.Millisecond) // which a record's time is counted in
		r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, "logs", map[string]string{"KAFKA_GROUP_ID": group, "KAFKA_AUTO_OFFSET_RESET": "latest"}))
		r.poll(1)
		testkit.Await(t, "it has started", func() bool { return k.Committed(group, "logs", 0) == 1 })
		produceToEach(k, "new")
		testkit.Equal(t, "meanwhile", r.takeText(2), "new0 new2")
		isLeaderless.Store(false)
		testkit.Equal(t, "afterwards", r.takeText(1), "new1")
	})
	t.Run("a batch reads the others, and fails", func(t *testing.T) {
		k, group := threeLeaders(t)
		isLeaderless := withoutLeader(t, k)
		env := testkit.KafkaSourceEnv(k, "logs", map[string]string{"KAFKA_GROUP_ID": group, "KAFKA_MODE": "batch", "KAFKA_GIVE_UP_AFTER": "3s"})
		stdout, stderr, status := testkit.Run(t, "source kafka --local", env, "")
		if len(stdout) != len("old0\nold2\n") || status != 1 || !strings.Contains(stderr, "logs/1 has no leader") {
			t.Errorf("got %q and the status %d:\n%s", stdout, status, stderr)
		}
		isLeaderless.Store(false)
		testkit.Equal(t, "the next run", kafkaBatch(t, env), "old1")
	})
	t.Run("records without a key go to the others", func(t *testing.T) {
		k, _ := threeLeaders(t)
		withoutLeader(t, k)
		for range 12 { // each sink starts at a partition of its choice
			statuses, _ := testkit.WriteToKafka(t, k, map[string]string{"KAFKA_TOPIC": "logs", "KAFKA_RETRIES": "0"}, nodetest.Messages("a")...)
			testkit.Equal(t, "the answer", statuses, []node.Status{node.Stored})
		}
	})
}

func TestKafkaOutlivesTheBrokerItStartedFrom(t *testing.T) {
	t.Parallel()
	var listeners []net.Listener
	var gates [3]testserver.Gate
	k, group := threeLeaders(t, kfake.ListenFn(func(string, string) (net.Listener, error) {
		listeners = append(listeners, gates[len(listeners)].Listen(t))
		return listeners[len(listeners)-1], nil
	}))
	r := startKafkaReplica(t, testkit.KafkaSourceEnv(k, "logs", map[string]string{"KAFKA_GROUP_ID": group, "KAFKA_BROKERS": listeners[1].Addr().String()}))
	r.takeText(3)
	testkit.Check(t, k.Fake.RemoveNode(1))
	gates[1].SetDown(true)
	k.Brokers = listeners[0].Addr().String()
	produceToEach(k, "new")
	testkit.Await(t, "all is read and committed", func() bool {
		_, offsets := r.poll(3)
		if len(offsets) > 0 {
			testkit.Check(t, r.Ack(t.Context(), offsets...))
		}
		return k.Committed(group, "logs", 0)+k.Committed(group, "logs", 1)+k.Committed(group, "logs", 2) == 6
	})
}
