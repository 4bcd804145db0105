package jq

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
)

// Running the expression again for each of these fetches would take minutes.
func TestManyFetchesForOneEvent(t *testing.T) {
	var requests atomic.Int64
	list := "[" + strings.Repeat(`{"id":1},`, 500) + "1]"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, _ = fmt.Fprintf(w, `{"n":%s,"list":%s}`, r.URL.Path[1:], list)
	}))
	defer server.Close()
	mapper := nodetest.Mapper(t, Node, map[string]string{
		"JQ_EXPRESSION": `{sum: [range(.count) | try fetch("` + server.URL + `/\(.)").body | fromjson.n] | add}`,
		"JQ_TIMEOUT":    "30s", "NUMASTASH_MAX_RECORD_BYTES": "5000000",
	})
	out := nodetest.Map(t, mapper, `{"count":1000}`)
	if got := nodetest.Payloads(out)[0]; got != `{"sum":499500}` || requests.Load() != 1000 {
		t.Errorf("got %s after %d requests, because %q", got, requests.Load(), out[0].Reason())
	}
	out = nodetest.Map(t, mapper, `{"count":100000}`)
	if !strings.Contains(out[0].Reason(), "the responses would exceed") {
		t.Errorf("past the limit, the reason is %q", out[0].Reason())
	}
}
