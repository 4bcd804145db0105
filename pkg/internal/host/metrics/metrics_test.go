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
	registry.Counters("v", "n", "i")(node.Tally{In: 1, Out: 2, Failed: 3, Dropped: 4, LossWarnings: 5, Time: 6 * time.Second})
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
	for name, want := range map[string]string{"events_in": "1", "events_out": "2", "events_failed": "3", "events_dropped": "4", "loss_warnings": "5", "processing_seconds": "6"} {
		if !strings.Contains(string(page), "numastash_"+name+`_total{id="i",node="n",vertex="v"} `+want+"\n") {
			t.Errorf("%s is not %s in\n%s", name, want, page)
		}
	}
}
