package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// bulkEndpoint takes every document, and counts those that are JSON with a line of the log. A real server would leave the tools no core.
func bulkEndpoint(b *testing.B, documents *atomic.Int64) (port string) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if !strings.HasSuffix(r.URL.Path, "/_bulk") {
			_, _ = io.WriteString(w, `{"version":{"distribution":"opensearch","number":"3.0.0"}}`)
			return
		}
		count := 0
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			if bytes.Contains(lines.Bytes(), []byte("HTTP")) && bytes.Contains(lines.Bytes(), []byte(`"@timestamp"`)) && json.Valid(lines.Bytes()) {
				count++
			}
		}
		items := strings.TrimSuffix(strings.Repeat(`{"index":{"status":201}},`, count), ",")
		_, _ = io.WriteString(w, `{"errors":false,"items":[`+items+`]}`)
		documents.Add(int64(count))
	}))
	b.Cleanup(endpoint.Close)
	_, port, _ = net.SplitHostPort(endpoint.Listener.Addr().String())
	return port
}

// BenchmarkBulk gives the CPU time for one line from a file to a document, with its time, in a request to _bulk.
func BenchmarkBulk(b *testing.B) {
	input, _ := generate(b, accessLine, *events)
	ours := server{"numastash", []string{
		"sh", "-c", `exec "$0" run "$1" --state state --set source.FILE_PATH=$INPUT --set sink.OPENSEARCH_HOSTS=http://127.0.0.1:$PORT`, binary(b), absolute(b, "testdata/bulk.yaml"),
	}}
	compareServers(b, ours, serverPeers(b, "bulk"), func(s server) cost {
		var documents atomic.Int64
		return s.run(b, []string{"INPUT=" + input, "PORT=" + bulkEndpoint(b, &documents)}, func(string) {
			await(b, "all documents have come", func() bool { return documents.Load() >= int64(*events) })
		})
	})
}
