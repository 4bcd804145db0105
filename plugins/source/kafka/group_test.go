package kafka_test

import (
	"context"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// otherClient joins the group of a topic's name, and writes each value as a line. Stopping commits and leaves.
type otherClient func(t *testing.T, k *testserver.Kafka, topic string, to *testkit.SharedText) (stop func())

func franzConsumer(balancer kgo.GroupBalancer) otherClient {
	return func(t *testing.T, k *testserver.Kafka, topic string, to *testkit.SharedText) func() {
		client := k.NewClient(kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.Balancers(balancer),
			kgo.HeartbeatInterval(100*time.Millisecond), kgo.FetchMaxWait(100*time.Millisecond))
		t.Cleanup(client.Close)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			for ctx.Err() == nil {
				for record := range client.PollFetches(ctx).RecordsAll() {
					_, _ = to.Write(append(record.Value, '\n'))
				}
			}
		}()
		return func() {
			cancel()
			<-ended
			testkit.Check(t, client.CommitUncommittedOffsets(t.Context()))
			client.Close()
		}
	}
}

func javaConsumer(property string) otherClient {
	return func(t *testing.T, k *testserver.Kafka, topic string, to *testkit.SharedText) func() {
		java := testserver.KafkaProgram(t.Context(), t, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "org.apache.kafka.tools.consumer.ConsoleConsumer",
			"--bootstrap-server", k.Brokers, "--topic", topic, "--group", topic, "--from-beginning", "--command-property", property)
		if !strings.HasPrefix(property, "group.protocol=consumer") {
			java.Args = append(java.Args, "--command-property", "heartbeat.interval.ms=200")
		}
		log := &testkit.SharedText{}
		java.Stdout, java.Stderr = to, log
		testkit.Check(t, java.Start())
		t.Cleanup(func() {
			if t.Failed() {
				t.Log(log.String())
			}
		})
		return func() {
			testkit.Check(t, java.Process.Signal(syscall.SIGTERM))
			_ = java.Wait() // its status tells of the signal
		}
	}
}

// shareGroup has the first to join, who leads the group, share four partitions with the second.
func shareGroup(t *testing.T, startOther otherClient, weLead bool) {
	k := testserver.NewKafka(t)
	topic, theirs := k.NewTopic(4), &testkit.SharedText{}
	awaitShares := func(want ...int) {
		t.Helper()
		testkit.Await(t, "the group has settled", func() bool {
			time.Sleep(100 * time.Millisecond)
			return slices.Equal(k.Shares(topic), want)
		})
	}
	var ours kafkaReplica
	var stopOther func()
	steps := []func(){
		func() { stopOther = startOther(t, k, topic, theirs) },
		func() { ours = startKafkaReplica(t, testkit.KafkaSourceEnv(k, topic, nil)); ours.poll(1) },
	}
	if weLead {
		slices.Reverse(steps)
	}
	steps[0]()
	awaitShares(4)
	steps[1]()
	awaitShares(2, 2)

	k.Produce(topic, testkit.Numbers(100, 140)...)
	got := strings.Fields(ours.takeText(20))
	testkit.Await(t, "the other client has its half", func() bool { return strings.Count(theirs.String(), "\n") >= 20 })
	testkit.Equal(t, "both halves", slices.Sorted(slices.Values(append(got, strings.Fields(theirs.String())...))), testkit.Numbers(100, 140))
	testkit.Await(t, "our half is committed", func() bool {
		return len(slices.DeleteFunc([]int32{0, 1, 2, 3}, func(p int32) bool { return k.Committed(topic, topic, p) < 10 })) >= 2
	})

	stopOther()
	awaitShares(4)
	k.Produce(topic, testkit.Numbers(200, 240)...)
	testkit.Equal(t, "after the other client has left", strings.Fields(ours.takeText(40)), testkit.Numbers(200, 240))
}

func shareGroups(t *testing.T, others map[string]otherClient) {
	for name, other := range others {
		for role, weLead := range map[string]bool{"joins us": true, "is there first": false} {
			t.Run(name+" "+role, func(t *testing.T) {
				t.Parallel()
				shareGroup(t, other, weLead)
			})
		}
	}
}

func TestKafkaSharesAGroupWithFranzGo(t *testing.T) {
	t.Parallel()
	shareGroups(t, map[string]otherClient{
		"range": franzConsumer(kgo.RangeBalancer()), "round robin": franzConsumer(kgo.RoundRobinBalancer()),
		"sticky": franzConsumer(kgo.StickyBalancer()), "cooperative": franzConsumer(kgo.CooperativeStickyBalancer()),
	})
}

func TestKafkaSharesAGroupWithJava(t *testing.T) {
	t.Parallel()
	testserver.KafkaProgram(t.Context(), t) // which skips the test without one
	shareGroups(t, map[string]otherClient{
		"classic":      javaConsumer("group.protocol=classic"),
		"cooperative":  javaConsumer("partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor"),
		"new protocol": javaConsumer("group.protocol=consumer"),
	})
}

func TestKafkaLeaderServesOtherMembersTopics(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	ours, theirs := k.NewTopic(1), k.NewTopic(1)
	startKafkaReplica(t, testkit.KafkaSourceEnv(k, ours, map[string]string{"KAFKA_GROUP_ID": theirs, "KAFKA_METADATA_MAX_AGE_MS": "500"})).poll(1)
	testkit.Await(t, "we lead the group", func() bool { return slices.Equal(k.Shares(theirs), []int{1}) })
	defer franzConsumer(kgo.RangeBalancer())(t, k, theirs, &testkit.SharedText{})()
	testkit.Await(t, "each has its topic", func() bool { return slices.Equal(k.Shares(theirs), []int{1, 1}) })
	client := k.NewClient()
	defer client.Close()
	grow := kmsg.NewPtrCreatePartitionsRequest()
	grow.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: theirs, Count: 3}}
	_, err := grow.RequestWith(t.Context(), client)
	testkit.Check(t, err)
	testkit.Await(t, "the new partitions are given out", func() bool { return slices.Equal(k.Shares(theirs), []int{1, 3}) })
}
