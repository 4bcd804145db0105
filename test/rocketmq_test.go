package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/testserver"
	rocketmqsink "github.com/numastash/numastash/plugins/sink/rocketmq"
	rocketmqsource "github.com/numastash/numastash/plugins/source/rocketmq"
)

func rocketEnv(r *testserver.RocketMQ, prefix string, more ...string) map[string]string {
	env := map[string]string{}
	for pair := range slices.Chunk(append([]string{"NAME_SERVERS", r.Address, "TOPIC", "t", "ACCESS_KEY", "ann", "SECRET_KEY", "hush-key"}, more...), 2) {
		env[prefix+pair[0]] = pair[1]
	}
	return env
}

func rocketMessages(bodies ...string) (messages []testserver.RocketMessage) {
	for _, body := range bodies {
		messages = append(messages, testserver.RocketMessage{Body: body})
	}
	return messages
}

func TestRocketMQSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		r := testserver.NewRocketMQ(t, 1)
		return conformance.Origin{
			Command: command("source rocketmq", rocketEnv(r, "ROCKETMQ_", "INTERVAL", "20ms")), Outage: &r.Gate,
			Add: func(records []string) { r.Add(0, rocketMessages(records...)...) },
		}
	})
}

func TestRocketMQSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		r := testserver.NewRocketMQ(t, 3)
		return conformance.Destination{
			Command: command("sink rocketmq", rocketEnv(r, "ROCKETMQ_")), Outage: &r.Gate, Unacceptable: []byte(strings.Repeat("x", 100_000)),
			Stored: func() (bodies []string) {
				for _, m := range slices.Concat(r.Queues()...) {
					bodies = append(bodies, m.Body)
				}
				return bodies
			},
		}
	})
}

func readRocket(t *testing.T, r *testserver.RocketMQ, replica string, more ...string) []event.Message {
	t.Helper()
	messages, err := nodetest.StartSource(t, rocketmqsource.Node, rocketEnv(r, "ROCKETMQ_", append(more, "MODE", "batch")...), map[string]string{"NUMAFLOW_REPLICA": replica}).All()
	check(t, err)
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
	r.Add(0, rocketMessages("old")...)
	expect("", "0", "INITIAL_OFFSET", "latest")
	r.Add(1, rocketMessages("new")...)
	r.Add(2, rocketMessages("added")...)
	expect("new added", "0", "INITIAL_OFFSET", "latest")
	expect("old added", "0", "GROUP_ID", "g", "SHARDS", "2")
	expect("new", "1", "GROUP_ID", "g", "SHARDS", "2")

	r = testserver.NewRocketMQ(t, 1)
	expect("", "0")
	r.Add(0, testserver.RocketMessage{Body: "gone"}, testserver.RocketMessage{Body: "not zlib", Flags: 1}, testserver.RocketMessage{Body: "last"})
	r.Expire(1)
	got := nodetest.Payloads(readRocket(t, r, "0"))
	if len(got) != 3 || !strings.Contains(got[0], "the offset 0 is not in the queue") || !strings.Contains(got[1], "t/b/0 at 1") || got[2] != "last" {
		t.Error(got)
	}
}

func TestRocketMQTagsAndKeys(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 4)
	sink, err := nodetest.NewWriter(t, rocketmqsink.Node, rocketEnv(r, "", "TAG", "%{tag}", "MESSAGE_KEY", "%{key}"))
	check(t, err)
	got, reasons := nodetest.Answers(t, sink, `{"tag":"a","key":"order-1"}`, `{"tag":"c"}`, `{}`, `{"tag":"a\u0002DELAY\u00019"}`)
	if check(t, sink.Connect(t.Context())); got != "stored stored rejected rejected" {
		t.Error(got, reasons)
	}
	// In Java, "order-1".hashCode() is -1207111310.
	m := readRocket(t, r, "0", "FILTER_TAGS", "a || b")
	if len(m) != 1 || m[0].Keys[0] != "order-1" || !strings.Contains(string(m[0].Metadata), `"queue":2,"offset":0`) || m[0].EventTime.Unix() != 1_700_000_000 {
		t.Errorf("%+v", m)
	}
}

func TestRocketMQRefusalsRejectNothing(t *testing.T) {
	t.Parallel()
	for code, wrong := range map[int][]string{1: {"SECRET_KEY", "hush-wrong"}, 17: {"TOPIC", "other"}, 10: nil, 11: nil, 14: nil, 16: nil} {
		r := testserver.NewRocketMQ(t, 1)
		r.RefuseSends(code)
		sink, err := nodetest.NewWriter(t, rocketmqsink.Node, rocketEnv(r, "", wrong...))
		check(t, err)
		if got, reason := nodetest.Answers(t, sink, "1"); got != "retry" || !strings.Contains(reason, fmt.Sprint("code ", code)) {
			t.Error(code, got, reason)
		}
		source := nodetest.StartSource(t, rocketmqsource.Node, rocketEnv(r, "ROCKETMQ_", wrong...))
		if works := wrong == nil; (sink.Connect(t.Context()) == nil) != works || (source.Connect(t.Context()) == nil) != works {
			t.Errorf("Connect is wrong about %s", wrong)
		}
	}
}
