package logsearch_test

import (
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/logsearch"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, logsearch.Node) }

func TestLogSearchSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server := testserver.NewLogSearch(t)
		return testkit.PolledOrigin("logsearch", &server.Timeline, server.Variables(), map[string]string{"LOGSEARCH_START": testkit.AnHourAgo, "LOGSEARCH_INTERVAL": "100ms"})
	})
}

func TestLogSearchCountsLogsThatNearlyMissTheOverlap(t *testing.T) {
	t.Parallel()
	server := testserver.NewLogSearch(t)
	variables := server.Variables()
	variables["LOGSEARCH_START"], variables["LOGSEARCH_INTERVAL"], variables["LOGSEARCH_OVERLAP"] = testkit.AnHourAgo, "20ms", "20m"
	host, expect := testkit.WatchedHost(t, variables)
	feed, err := host.NewFeed(logsearch.Node)
	testkit.Check(t, err)
	defer func() { _ = feed.Close() }()
	for _, c := range []struct {
		age   time.Duration
		count string
	}{{50 * time.Minute, "0"}, {time.Minute, "0"}, {15 * time.Minute, "1"}} {
		server.Add(time.Now().Add(-c.age), "a log")
		batch, err := feed.Read(t.Context(), 1, time.Minute)
		testkit.Check(t, err)
		batch.Ack()
		expect(c.count, "")
	}
	expect("1", "only just within OVERLAP")
}
