package test

import (
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	mqttsink "github.com/numastash/numastash/plugins/sink/mqtt"
	rocketmqsink "github.com/numastash/numastash/plugins/sink/rocketmq"
	"github.com/numastash/numastash/plugins/source/logsearch"
	mqttsource "github.com/numastash/numastash/plugins/source/mqtt"
	"github.com/numastash/numastash/test/testserver"
)

// watchedHost returns a host, and a check of how many warnings of a loss it has counted and of what its log says.
func watchedHost(t *testing.T, variables map[string]string) (host *node.Host, expect func(count, logged string)) {
	log := &sharedText{}
	var warnings atomic.Int64
	count := func(tally node.Tally) { warnings.Add(int64(tally.LossWarnings)) }
	host = &node.Host{
		Variables: config.NewVariables(variables, nil), Catalog: nodetest.Catalog(), Log: slog.New(slog.NewTextHandler(log, nil)),
		Metrics: func(_, _, _ string) node.Counters { return count },
	}
	return host, func(count, logged string) {
		t.Helper()
		if got := fmt.Sprint(warnings.Load()); got != count || !strings.Contains(log.String(), logged) {
			t.Errorf("want %s and %q, got %s and the log:\n%s", count, logged, got, log)
		}
	}
}

func TestRocketMQCountsUnconfirmedSends(t *testing.T) {
	t.Parallel()
	r := testserver.NewRocketMQ(t, 1)
	host, expect := watchedHost(t, rocketEnv(r, "ROCKETMQ_"))
	sink, err := host.NewWriter(rocketmqsink.Node)
	check(t, err)
	defer func() { _ = sink.Close() }()
	nodetest.Answers(t, sink, "1")
	expect("0", "")
	for _, code := range []int{10, 11, 12} {
		r.AnswerSends(code)
		nodetest.Answers(t, sink, "1")
	}
	expect("3", "has not confirmed them")
}

func TestMQTTCountsMessagesForNobody(t *testing.T) {
	t.Parallel()
	m := testserver.NewMosquitto(t)
	m.OpenSession("reader", "heard")
	host, expect := watchedHost(t, map[string]string{"MQTT_BROKER": m.Address, "MQTT_TOPIC": "%{message}"})
	sink, err := host.NewWriter(mqttsink.Node)
	check(t, err)
	defer func() { _ = sink.Close() }()
	nodetest.Answers(t, sink, "heard", "unheard", "heard")
	expect("1", "nobody subscribes")
}

func TestMQTTCountsANewSessionWithoutAStore(t *testing.T) {
	t.Parallel()
	variables := mqttSourceEnv(testserver.NewMosquitto(t))
	variables["MQTT_MODE"] = "batch"
	host, expect := watchedHost(t, variables)
	for range 2 {
		feed, err := host.NewFeed(mqttsource.Node)
		check(t, err)
		for err == nil {
			_, err = feed.Read(t.Context(), 1, time.Minute)
		}
		check(t, feed.Close())
		expect("1", "the session reader is new")
	}
}

func TestLogSearchCountsLogsThatNearlyMissTheOverlap(t *testing.T) {
	t.Parallel()
	server := testserver.NewLogSearch(t)
	variables := server.Variables()
	variables["LOGSEARCH_START"], variables["LOGSEARCH_INTERVAL"], variables["LOGSEARCH_OVERLAP"] = anHourAgo, "20ms", "20m"
	host, expect := watchedHost(t, variables)
	feed, err := host.NewFeed(logsearch.Node)
	check(t, err)
	defer func() { _ = feed.Close() }()
	for _, c := range []struct {
		age   time.Duration
		count string
	}{{50 * time.Minute, "0"}, {time.Minute, "0"}, {15 * time.Minute, "1"}} {
		server.Add(time.Now().Add(-c.age), "a log")
		batch, err := feed.Read(t.Context(), 1, time.Minute)
		check(t, err)
		batch.Ack()
		expect(c.count, "")
	}
	expect("1", "only just within OVERLAP")
}
