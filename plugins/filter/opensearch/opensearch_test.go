package opensearch_test

import (
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/opensearch"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

type settings = map[string]string

func withJobs(t *testing.T) *testserver.OpenSearch {
	server := testserver.RealOpenSearch(t)
	server.Call(http.MethodPut, "/<index>", `{"mappings":{"properties":{"job":{"type":"keyword"},"n":{"type":"long"},"@timestamp":{"type":"date"}}}}`)
	server.Add(
		`{"@timestamp":"2026-01-01T00:00:00Z","job":"a","n":1,"by":{"name":"Ann"}}`,
		`{"@timestamp":"2026-01-02T00:00:00Z","job":"a","n":9007199254740993}`,
		`{"@timestamp":"2026-01-03T00:00:00Z","job":">b \"c\" OR \\ (é)*","n":3}`)
	return server
}

func mapper(t *testing.T, server *testserver.OpenSearch, more settings) *node.Mapper {
	all := settings{"HOSTS": server.URL, "INDEX": server.Index, "QUERY": "job:%{x}", "FIELDS": "{n: n}"}
	maps.Copy(all, more)
	variables := settings{}
	for name, value := range all {
		variables["OPENSEARCH_"+name] = value
	}
	return nodetest.Mapper(t, opensearch.Node, variables)
}

func TestSearches(t *testing.T) {
	server, dir := withJobs(t), t.TempDir()
	testkit.WriteFile(t, dir, "sum.json", `{"size":0,"query":{"terms":{"n":[%{x}]}},"aggs":{"total":{"sum":{"field":"n"}}}}`)
	testkit.WriteFile(t, dir, "start.json", `{"query":{"wildcard":{"job":"%{x}*"}}}`)
	const failed = `,"tags":["_opensearch_lookup_failure"]`
	for _, c := range []struct {
		more     settings
		x, added string
	}{
		{nil, `"a"`, `,"n":9007199254740993`},
		{nil, `">b \"c\" OR \\ (é)*"`, `,"n":3`},
		{settings{"ADD_TAG": "found"}, `"*"`, ``},
		{nil, `"z OR job:a"`, ``},
		{nil, `">A"`, ``},
		{nil, `"OR"`, ``},
		{settings{"QUERY": "job:%{x}*"}, `">b \"c"`, `,"n":3`},
		{settings{"QUERY": "job:%{x}*"}, `"?"`, ``},
		{settings{"QUERY": "n:>%{x} AND n:[%{x} TO 5]"}, `1`, `,"n":3`},
		{settings{"QUERY": "@timestamp:<%{x}"}, `"2026-01-01T10:00:00Z"`, `,"n":1`},
		{settings{"RESULT_SIZE": "5", "SORT": "n:asc", "TARGET": "t", "FIELDS": `{"[by][name]": who}`}, `"a"`, `,"t":{"who":["Ann",null]}`},
		{settings{"FIELDS": "{}", "DOCINFO_FIELDS": "{_index: i}"}, `"a"`, `,"i":"` + server.Index + `"`},
		{settings{"QUERY": "", "QUERY_TEMPLATE": filepath.Join(dir, "sum.json"), "AGGREGATION_FIELDS": "{total: sum}", "ADD_FIELD": `{hits: "%{[@metadata][total_hits]}"}`}, `[1,3]`, `,"sum":{"value":4.0},"hits":"2"`},
		{settings{"QUERY": "", "QUERY_TEMPLATE": filepath.Join(dir, "start.json")}, `">b "`, `,"n":3`},
		{settings{"QUERY": "", "QUERY_TEMPLATE": filepath.Join(dir, "sum.json")}, `"many"`, failed},
		{settings{"SORT": "absent:asc"}, `"a"`, failed},
		{settings{"SORT": "absent:asc", "ENABLE_SORT": "false", "QUERY": "n:%{x}", "INDEX": server.Index + "*,none*"}, `3`, `,"n":3`},
		{settings{"INDEX": server.Index + "%{x}"}, `"a"`, failed},
	} {
		out := nodetest.Map(t, mapper(t, server, c.more), `{"x":`+c.x+`}`)[0]
		if string(out.Payload) != `{"x":`+c.x+c.added+`}` {
			t.Errorf("%v gives %s %s", c.more, out.Payload, out.Reason())
		}
	}
}

func TestEventsWaitForTheServerAndTheIndex(t *testing.T) {
	server := withJobs(t)
	server.Call(http.MethodPost, "/<index>/_close", "")
	server.SetDown(true)
	time.AfterFunc(200*time.Millisecond, func() { server.SetDown(false) })
	var opening sync.WaitGroup // the index can be searched before the call is answered
	defer opening.Wait()
	opening.Go(func() {
		time.Sleep(time.Second)
		server.Call(http.MethodPost, "/<index>/_open", "")
	})
	cached := mapper(t, server, settings{"CACHE_SIZE": "1", "CACHE_EXPIRATION": "1h"})
	first := nodetest.Map(t, cached, `{"x":"a"}`)[0].Payload
	server.SetDown(true)
	if second := nodetest.Map(t, cached, `{"x":"a"}`)[0].Payload; !strings.Contains(string(first), `"n"`) || string(second) != string(first) {
		t.Errorf("got %s, and from the cache %s", first, second)
	}
	if reason := nodetest.Map(t, mapper(t, server, settings{"OUTAGE_TIMEOUT": "50ms"}), `{"x":"a"}`)[0].Reason(); !strings.Contains(reason, "gave up") {
		t.Errorf("the reason is %q", reason)
	}
}
