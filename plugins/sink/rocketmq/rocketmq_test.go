package rocketmq_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	rocketmqsink "github.com/numastash/numastash/plugins/sink/rocketmq"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, rocketmqsink.Node) }

func TestRocketMQSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		r := testserver.NewRocketMQ(t, 3)
		return conformance.Destination{
			Command: testkit.Command("sink rocketmq", testkit.RocketEnv(r, "ROCKETMQ_", "ACCESS_KEY", testserver.RocketPublisher)),
			Stored:  r.Bodies, Outage: &r.Gate, Unacceptable: []byte(strings.Repeat("x", 100_000)),
		}
	})
}

func TestRocketMQSendCodes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		code     int
		settings []string
		want     string
	}{
		{10, nil, "stored"}, {11, nil, "stored"}, {12, nil, "stored"}, {13, nil, "rejected"}, {1, nil, "retry"}, {14, nil, "retry"}, {16, nil, "retry"},
		{12, []string{"ON_UNCONFIRMED", "retry"}, "retry"},
	} {
		r := testserver.NewRocketMQ(t, 1)
		r.AnswerSends(c.code)
		sink, err := nodetest.NewWriter(t, rocketmqsink.Node, testkit.RocketEnv(r, "", c.settings...))
		testkit.Check(t, err)
		if got, reason := nodetest.Answers(t, sink, "1"); got != c.want || got == "retry" && !strings.Contains(reason, fmt.Sprint("code ", c.code)) {
			t.Error(c, got, reason)
		}
	}
}

func TestRocketMQCountsUnconfirmedSends(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 1)
	host, expect := testkit.WatchedHost(t, testkit.RocketEnv(r, "ROCKETMQ_"))
	sink, err := host.NewWriter(rocketmqsink.Node)
	testkit.Check(t, err)
	defer func() { _ = sink.Close() }()
	nodetest.Answers(t, sink, "1")
	expect("0", "")
	for _, code := range []int{10, 11, 12} {
		r.AnswerSends(code)
		nodetest.Answers(t, sink, "1")
	}
	expect("3", "has not confirmed them")
}
