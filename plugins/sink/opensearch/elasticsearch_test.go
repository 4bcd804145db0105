package opensearch_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/opensearch"
	"github.com/numastash/numastash/test/testserver"
)

func realElasticsearch(t *testing.T) *testserver.OpenSearch {
	if !testserver.HasElasticsearch() {
		t.Skip("it needs a real Elasticsearch: make test-slow-services")
	}
	return testserver.NewOpenSearch(t)
}

// Both users may touch only the indices that end in -granted, and no templates.
func TestAMissingPrivilegeRejectsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		options         options
		answers, reason string
	}{
		"a writer":                 {options{"USER": "writer"}, "stored retry stored", "answers 403: security_exception"},
		"an appender that creates": {options{"USER": "appender", "ACTION": "create"}, "stored retry stored", "answers 403: security_exception"},
		"an appender that indexes": {options{"USER": "appender"}, "retry retry retry", "op_type/index] is unauthorized"},
		"a wrong password":         {options{"USER": "writer", "PASSWORD": "not-the-one"}, "retry retry retry", "answers 401 Unauthorized"},
	} {
		t.Run(name, func(t *testing.T) {
			server := realElasticsearch(t)
			c.options["PASSWORD"] = cmp.Or(c.options["PASSWORD"], "tester-secret")
			sink := start(t, opensearch.Elasticsearch, options{"HOSTS": server.URL, "INDEX": "logstash-" + server.Index + "-%{to}"}, c.options)
			got, reasons := nodetest.Answers(t, sink, `{"to":"granted"}`, `{"to":"other"}`, `{"to":"also-granted"}`)
			if got != c.answers || !strings.Contains(reasons, c.reason) {
				t.Error(got, reasons)
			}
			expect(t, server, "/*<index>*/_count", "", fmt.Sprintf(`{"count":%d,`, strings.Count(c.answers, "stored")))
		})
	}
}

func TestAnAppenderFillsTheDataStreamOfECS(t *testing.T) {
	needDataStreams(t)
	server := realElasticsearch(t)
	server.Call(http.MethodPut, "/_index_template/<index>", `{"index_patterns":["logs-<index>-*"],"data_stream":{}}`) // a full distribution brings one
	sink := start(t, opensearch.Elasticsearch, options{
		"HOSTS": server.URL, "USER": "appender", "PASSWORD": "tester-secret",
		"ECS_COMPATIBILITY": "v8", "DATA_STREAM_DATASET": server.Index, "DATA_STREAM_NAMESPACE": "granted",
	})
	storeAll(t, sink, withIDs("a", "b"))
	storeAll(t, sink, withIDs("a", "b", "c"))
	expect(t, server, "/.ds-logs-<index>-granted-*/_count", "", `{"count":3,`)
	if got, reasons := nodetest.Answers(t, sink, `{"@timestamp":"soon"}`, "d"); got != "rejected stored" || !strings.Contains(reasons, "soon") {
		t.Error(got, reasons)
	}
}
