package rocketmq_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	rocketmqsink "github.com/numastash/numastash/plugins/sink/rocketmq"
	rocketmqsource "github.com/numastash/numastash/plugins/source/rocketmq"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, rocketmqsource.Node) }

func TestRocketMQSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		r := testserver.NewRocketMQ(t, 1)
		return conformance.Origin{
			Command: testkit.Command("source rocketmq", testkit.RocketEnv(r, "ROCKETMQ_", "INTERVAL", "20ms", "ACCESS_KEY", testserver.RocketSubscriber)), Outage: &r.Gate, GivesIDs: true,
			Add: func(records []string) { r.Add(0, testkit.RocketMessages(records...)...) },
		}
	})
}

func readRocket(t *testing.T, r *testserver.RocketMQ, replica string, more ...string) []event.Message {
	t.Helper()
	messages, err := nodetest.StartSource(t, rocketmqsource.Node, testkit.RocketEnv(r, "ROCKETMQ_", append(more, "MODE", "batch")...), map[string]string{"NUMAFLOW_REPLICA": replica}).All()
	testkit.Check(t, err)
	return messages
}

func TestRocketMQPositions(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 2)
	expect := func(want, replica string, more ...string) {
		t.Helper()
		if got := strings.Join(nodetest.Texts(readRocket(t, r, replica, more...)), " "); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	r.Add(0, testkit.RocketMessages("old")...)
	expect("", "0", "INITIAL_OFFSET", "latest")
	r.Add(1, testkit.RocketMessages("new")...)
	r.Add(2, testkit.RocketMessages("added")...)
	expect("new added", "0", "INITIAL_OFFSET", "latest")
	expect("old added", "0", "GROUP_ID", "g", "SHARDS", "2")
	expect("new", "1", "GROUP_ID", "g", "SHARDS", "2")
}

func TestRocketMQReportsWhatItCannotRead(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*testserver.RocketMQ){
		"the offset 0 is not in the queue": func(r *testserver.RocketMQ) {
			r.Add(0, testkit.RocketMessages("gone")...)
			r.Expire(1)
		},
		"/b/0 at 0": func(r *testserver.RocketMQ) { r.Add(0, testserver.RocketMessage{Body: "not zlib", Flags: 1}) },
	} {
		t.Run(want, func(t *testing.T) {
			r := testserver.NewRocketMQ(t, 1)
			readRocket(t, r, "0")
			spoil(r)
			r.Add(0, testkit.RocketMessages("last")...)
			if got := nodetest.Payloads(readRocket(t, r, "0")); len(got) != 2 || !strings.Contains(got[0], want) || got[1] != "last" {
				t.Error(got)
			}
		})
	}
}

func TestRocketMQNewGroupStartsAtTheOldestMessage(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 1)
	r.Add(0, testkit.RocketMessages("gone", "kept")...)
	r.Expire(1)
	if got := nodetest.Payloads(readRocket(t, r, "0")); !slices.Equal(got, []string{"kept"}) {
		t.Error(got)
	}
}

func TestRocketMQTagsAndKeys(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 4)
	sink, err := nodetest.NewWriter(t, rocketmqsink.Node, testkit.RocketEnv(r, "", "TAG", "%{tag}", "MESSAGE_KEY", "%{key}"))
	testkit.Check(t, err)
	// Aa and BB have one hash, which is all that the broker compares.
	got, reasons := nodetest.Answers(t, sink, `{"tag":"Aa","key":"order-1"}`, `{"tag":"BB"}`, `{"tag":"c"}`, `{}`, `{"tag":"a\u0002DELAY\u00019"}`)
	if got != "stored stored stored rejected rejected" || len(r.Bodies()) != 3 {
		t.Error(got, reasons)
	}
	r.Add(3, testserver.RocketMessage{Body: "dated", Properties: "TAGS\x01b\x02"}, testserver.RocketMessage{Body: "untagged"})
	// In Java, "order-1".hashCode() is -1207111310.
	m := readRocket(t, r, "0", "FILTER_TAGS", "Aa || b")
	if len(m) != 2 || m[0].Keys[0] != "order-1" || !strings.Contains(string(m[0].Metadata), `"queue":2,"offset":0`) || !m[1].EventTime.Equal(testserver.RocketBorn) {
		t.Errorf("%+v", m)
	}
}

func TestRocketMQInnerBatches(t *testing.T) {
	t.Parallel()
	r := testserver.NewBatchRocketMQ(t)
	tagged := testserver.RocketMessage{Body: "tagged", Properties: "TAGS\x01a\x02KEYS\x01k\x02"}
	r.AddInnerBatch(testkit.RocketMessages("0", "1", "2")...)
	r.AddInnerBatch(append(testkit.RocketMessages("3"), tagged)...)
	r.Commit("midway", 1)
	for want, settings := range map[string][]string{
		"0 1 2 3 tagged": {"GROUP_ID", "all"}, "1 2 3 tagged": {"GROUP_ID", "midway"}, "tagged": {"GROUP_ID", "some", "FILTER_TAGS", "a"},
	} {
		m := readRocket(t, r, "0", settings...)
		if got := strings.Join(nodetest.Payloads(m), " "); got != want {
			t.Errorf("got %q, want %s", got, want)
		} else if last := m[len(m)-1]; last.Keys[0] != "k" || !strings.Contains(string(last.Metadata), `"offset":4`) || !last.EventTime.Equal(testserver.RocketBorn) {
			t.Errorf("%+v", last)
		}
	}
	r.AddInnerBatch(slices.Repeat(testkit.RocketMessages("more than a pull asks for"), 1000)...)
	if got := len(readRocket(t, r, "0", "GROUP_ID", "all")); got != 1000 {
		t.Errorf("a large batch gave %d messages", got)
	}
}

func TestRocketMQNeedsOneRight(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 1)
	subscriber := []string{"ACCESS_KEY", testserver.RocketSubscriber, "INITIAL_OFFSET", "latest"}
	sink, err := nodetest.NewWriter(t, rocketmqsink.Node, testkit.RocketEnv(r, "", "ACCESS_KEY", testserver.RocketPublisher))
	testkit.Check(t, err)
	if err := sink.Connect(t.Context()); err != nil {
		t.Error(err)
	}
	r.Add(0, testkit.RocketMessages("old")...)
	readRocket(t, r, "0", subscriber...)
	r.Add(0, testkit.RocketMessages("new")...)
	if got := nodetest.Payloads(readRocket(t, r, "0", subscriber...)); !slices.Equal(got, []string{"new"}) {
		t.Error(got)
	}
}

func TestRocketMQWrongSettingsRejectNothing(t *testing.T) {
	t.Parallel()
	for reason, wrong := range map[string][]string{"check signature failed": {"SECRET_KEY", "hush-wrong"}, "code 17": {"TOPIC", "other"}} {
		r := testserver.NewRocketMQ(t, 1)
		sink, err := nodetest.NewWriter(t, rocketmqsink.Node, testkit.RocketEnv(r, "", wrong...))
		testkit.Check(t, err)
		if got, reasons := nodetest.Answers(t, sink, "1"); got != "retry" || !strings.Contains(reasons, reason) {
			t.Error(wrong, got, reasons)
		}
		source := nodetest.StartSource(t, rocketmqsource.Node, testkit.RocketEnv(r, "ROCKETMQ_", wrong...))
		if sink.Connect(t.Context()) == nil || source.Connect(t.Context()) == nil {
			t.Errorf("Connect accepts %s", wrong)
		}
	}
}
