package metrics_test

import (
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/internal/host/metrics"
	"github.com/numastash/numastash/pkg/node"
)

func TestEachPartOfATallyIsServed(t *testing.T) {
	registry, log := metrics.NewRegistry(), &strings.Builder{}
	shard := node.Measured{Kind: node.KindSink, Vertex: "v", Node: "n", ID: "i", TagsLate: true, Backlog: func() node.Backlog {
		return node.Backlog{Events: 10, Bytes: 20, Lag: 30 * time.Second}
	}}
	registry.Counters(shard)(node.Tally{In: 1, Out: 2, Failed: 3, Dropped: 4, LossWarnings: 5, Time: 6 * time.Second})
	registry.Counters(shard)(node.Tally{Rejected: 7, Late: 8, Retries: 9})
	stop, err := registry.Serve("127.0.0.1:0", slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	response, err := http.Get("http://" + regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(log.String())[1] + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	page, _ := io.ReadAll(response.Body)
	for name, want := range map[string]string{
		"events_in_total": "1", "events_out_total": "2", "events_failed_total": "3", "events_dropped_total": "4", "loss_warnings_total": "5", "processing_seconds_total": "6",
		"events_rejected_total": "7", "events_late_total": "8", "retries_total": "9", "source_backlog_events": "20", "source_backlog_bytes": "40", "source_lag_seconds": "30",
	} {
		if !strings.Contains(string(page), "numastash_"+name+`{id="i",node="n",vertex="v"} `+want+"\n") {
			t.Errorf("%s is not %s in\n%s", name, want, page)
		}
	}
}
