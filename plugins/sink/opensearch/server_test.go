package opensearch_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/opensearch"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// expect checks a part of a reply.
func expect(t *testing.T, server *testserver.OpenSearch, path, body, want string) {
	t.Helper()
	server.Call(http.MethodPost, "/*<index>*/_refresh", "")
	if got := server.Call(http.MethodGet, path, body); !strings.Contains(got, want) {
		t.Errorf("%s %s gives %.600s, want %s", path, body, got, want)
	}
}

const pipeline = `
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: web}
spec:
  vertices:
    - name: in
      source: {udsource: {container: {image: numastash, args: [source, file], env: [{name: FILE_PATH, value: <dir>/access.log}]}}}
    - name: parse
      udf: {container: {image: numastash, args: [map, chain], env: [{name: CHAIN_STEPS, value: '<steps>'}]}}
    - name: out
      sink:
        udsink:
          container:
            image: numastash
            args: [sink, opensearch]
            env: [{name: OPENSEARCH_HOSTS, value: "<url>"}, {name: OPENSEARCH_INDEX, value: "<index>"}, {name: OPENSEARCH_ON_REJECT, value: forward}]
        onSuccess: {udsink: {container: {image: numastash, args: [sink, file], env: [{name: FILE_PATH, value: <dir>/dead.jsonl}]}}}
  edges: [{from: in, to: parse}, {from: parse, to: out}]
`

// run reads the folder's access.log.
func run(t *testing.T, server *testserver.OpenSearch, dir, index, steps, flags string) {
	t.Helper()
	yaml := strings.NewReplacer("<dir>", dir, "<steps>", steps, "<url>", server.URL, "<index>", index).Replace(pipeline)
	if _, log, status := testkit.Run(t, "run "+flags+" "+testkit.WriteFile(t, dir, "pipeline.yaml", yaml), nil, ""); status != 0 {
		t.Fatal(log)
	}
}

func TestAMappingConflictIsADeadLetterWithItsReason(t *testing.T) {
	conflict := "mapper_parsing_exception"
	if testserver.HasElasticsearch() && !isElasticsearch7() {
		conflict = "document_parsing_exception"
	}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		server, dir := testserver.NewOpenSearch(t), t.TempDir()
		server.Create(1)
		testkit.WriteFile(t, dir, "access.log", "1\ntwo\n3\n")
		run(t, server, dir, server.Index, `[{grok: {match: {message: ["%{INT:n:int}", "%{WORD:n}"]}}}]`, grpc)
		testkit.Equal(t, "documents", sources(server), []string{`{"message":"1","n":1}`, `{"message":"3","n":3}`})
		dead := testkit.ReadFile(t, dir, "dead.jsonl")
		if !strings.Contains(dead, `"sink":"opensearch","error":"the index `+server.Index+` answers 400: `+conflict+`: `) ||
			!strings.Contains(dead, `"},"event":{"message":"two","n":"two"},`) || strings.Count(dead, "\n") != 1 {
			t.Error(grpc, dead)
		}
	}
}

// writeNginxLog has a real nginx answer 300 requests, and refuse one that is not HTTP.
func writeNginxLog(t *testing.T, dir string) {
	program, address := os.Getenv("TEST_NGINX"), "127.0.0.1:"+conformance.FreePort(t)
	if program == "" {
		t.Skip("it needs nginx: make test-services")
	}
	configuration := testkit.WriteFile(t, dir, "nginx.conf", `daemon off; master_process off; user root; pid nginx.pid; events {}
		http { access_log access.log; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
		server { listen `+address+`; location / { return 200 "hello"; } location /gone { return 404; } location /api { return 502; } } }`)
	nginx := exec.Command(program, "-p", dir, "-e", "stderr", "-c", configuration)
	nginx.Stderr = t.Output()
	testkit.Check(t, nginx.Start())
	defer func() {
		_ = nginx.Process.Signal(os.Interrupt)
		_ = nginx.Wait()
	}()
	for i := range 300 {
		request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("http://%s/%s?page=%d", address, []string{"shop", "gone", "api"}[i%3], i), nil)
		testkit.Check(t, err)
		request.Header.Set("User-Agent", []string{"Mozilla/5.0 Firefox/140.0", "curl/8.1 \"caf\xe9\" \\"}[i%2])
		testkit.Await(t, "nginx answers", func() bool {
			response, err := http.DefaultClient.Do(request)
			if err == nil {
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
			return err == nil
		})
	}
	if _, err := http.Get("https://" + address); err == nil { //nolint:bodyclose // there is none
		t.Fatal("nginx speaks TLS")
	}
	// nginx logs a request after it has answered, and a refused one only once it sees the connection close.
	testkit.Await(t, "nginx has logged them all", func() bool { return strings.Count(testkit.ReadFile(t, dir, "access.log"), "\n") == 301 })
}

func TestNginxLogsCanBeSearched(t *testing.T) {
	server, dir := testserver.RealOpenSearch(t), t.TempDir()
	writeNginxLog(t, dir)
	for range 2 { // the second run stores nothing twice
		run(t, server, dir, server.Index+"-%{+YYYY.MM.dd}",
			`[{grok: {match: {message: "%{COMBINEDAPACHELOG}"}}}, {date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"]}}]`, "")
	}
	for query, count := range map[string]int{
		`{"range":{"@timestamp":{"gte":"now-1h"}}}`: 301, `{"term":{"response":"502"}}`: 100, `{"term":{"response":"400"}}`: 1,
		`{"match":{"agent":"firefox"}}`: 150, `{"term":{"request.keyword":"/gone?page=7"}}`: 1, `{"exists":{"field":"tags"}}`: 0,
	} {
		expect(t, server, "/<index>-2*/_count", `{"query":`+query+`}`, fmt.Sprintf(`{"count":%d,`, count))
	}
}

func TestActionsOnARealServer(t *testing.T) {
	for name, c := range map[string]struct {
		options         options
		events          []string
		answers, stored string
	}{
		"all four": {options{"ACTION": "%{do}"},
			[]string{`{"k":1,"do":"index","a":1}`, `{"k":1,"do":"update","b":2}`, `{"k":1,"do":"create"}`, `{"k":2,"do":"create"}`, `{"k":2,"do":"delete"}`, `{"k":3,"do":"delete"}`, `{"k":4,"do":"update"}`},
			"stored stored rejected stored stored stored rejected", `{"k":1,"do":"update","a":1,"b":2}`},
		"doc_as_upsert": {options{"ACTION": "update", "DOC_AS_UPSERT": "true"}, []string{`{"k":1,"a":1}`, `{"k":1,"b":2}`}, "stored stored", `{"k":1,"a":1,"b":2}`},
		"upsert and script": {options{"ACTION": "update", "UPSERT": `{"n":%{n}}`, "SCRIPT": "ctx._source.n = ctx._source.n * 10 + params.event.n"},
			[]string{`{"k":1,"n":1}`, `{"k":1,"n":2}`, `{"k":1}`, `{"k":1,"n":3}`}, "stored stored rejected stored", `{"n":123}`},
		"a stored script": {options{"ACTION": "update", "SCRIPTED_UPSERT": "true", "SCRIPT": "count", "SCRIPT_TYPE": "indexed"}, []string{`{"k":1}`, `{"k":1}`}, "stored stored", `{"n":2}`},
		"versions":        {options{"VERSION": "%{n}", "VERSION_TYPE": "external"}, []string{`{"k":1,"n":5}`, `{"k":1,"n":3}`, `{"k":1,"n":5,"a":1}`}, "stored stored stored", `{"k":1,"n":5}`},
		"a pipeline":      {options{"PIPELINE": "%{p}"}, []string{`{"k":1,"p":"mark"}`, `{"k":2,"p":"absent"}`}, "stored rejected", `"marked":true`},
		"an update that the server cannot parse": {options{"ACTION": "update", "DOC_AS_UPSERT": "true"},
			[]string{`{"k":1,"` + strings.Repeat("x", 60_000) + `":` + strings.Repeat("1", 2000) + `}`, `{"k":2}`}, "rejected stored", `{"k":2}`},
		"names that only the server refuses": {options{"INDEX": "%{x}"},
			[]string{`{"k":1,"x":"A"}`, `{"k":1,"x":"` + strings.Repeat("x", 300) + `"}`, `{"k":1,"x":"a","_id":1}`, `{"k":1,"x":"a"}`}, "rejected rejected rejected stored", `{"k":1,"x":"a"}`},
	} {
		t.Run(name, func(t *testing.T) {
			server := testserver.RealOpenSearch(t)
			if c.options["SCRIPT"]+c.options["PIPELINE"] != "" {
				if testserver.HasElasticsearch() {
					t.Skip("Elastic's distribution for tests has no scripts or processors")
				}
				server.Call(http.MethodPut, "/_scripts/count", `{"script":{"lang":"painless","source":"ctx._source.n = (ctx._source.n ?: 0) + 1"}}`)
				server.Call(http.MethodPut, "/_ingest/pipeline/mark", `{"processors":[{"set":{"field":"marked","value":true}}]}`)
			}
			c.options["INDEX"], c.options["DOCUMENT_ID"], c.options["ROUTING"] = server.Index+c.options["INDEX"], "%{k}", "r%{k}"
			got, reasons := nodetest.Answers(t, startOn(t, server, c.options), c.events...)
			if stored := sources(server); got != c.answers || len(stored) != 1 || !strings.Contains(stored[0], c.stored) || server.Documents()[0].Routing == "" {
				t.Errorf("%s, and the index has %.300q: %.600s", got, stored, reasons)
			}
		})
	}
}

func TestTemplatesOnARealServer(t *testing.T) {
	const mappings = `"mappings":{"properties":{"a":{"type":"%s"}}}`
	for _, form := range []string{`{"index_patterns":["%s*"],` + mappings + `}`, `{"index_patterns":["%s*"],"template":{` + mappings + `}}`} {
		server := testserver.RealOpenSearch(t)
		for i, step := range [][3]string{{"ip", "false", "ip"}, {"keyword", "false", "ip"}, {"keyword", "true", "keyword"}} {
			index, file := fmt.Sprint(server.Index, i), testkit.WriteFile(t, t.TempDir(), "t.json", fmt.Sprintf(form, server.Index, step[0]))
			storeAll(t, startOn(t, server, options{"INDEX": index, "TEMPLATE": file, "TEMPLATE_NAME": server.Index, "TEMPLATE_OVERWRITE": step[1]}), withIDs(`{"a":"10.0.0.1"}`))
			expect(t, server, "/"+index+"/_mapping", "", `"a":{"type":"`+step[2]+`"}`)
		}
	}
}

func TestTheBuiltInTemplatesMapPlaces(t *testing.T) {
	sink := opensearch.Node
	if testserver.HasElasticsearch() {
		sink = opensearch.Elasticsearch // whose templates are composable
	}
	const near = `{"query":{"geo_distance":{"distance":"1km","%s":{"lat":1,"lon":2}}}}`
	for ecs, c := range map[string][3]string{
		"disabled": {"logstash-", `{"geoip":{"location":{"lat":1,"lon":2}}}`, "geoip.location"},
		"v8":       {"ecs-logstash-", `{"source":{"ip":"-","geo":{"location":{"lat":1,"lon":2}}}}`, "source.geo.location"},
	} {
		server := testserver.RealOpenSearch(t)
		storeAll(t, start(t, sink, options{"HOSTS": server.URL, "INDEX": c[0] + server.Index, "ECS_COMPATIBILITY": ecs}), withIDs(c[1]))
		expect(t, server, "/*<index>/_count", fmt.Sprintf(near, c[2]), `{"count":1,`)
	}
}

func isElasticsearch7() bool {
	return strings.HasPrefix(os.Getenv("ELASTICSEARCH_VERSION"), "7.")
}

func needDataStreams(t *testing.T) {
	if isElasticsearch7() {
		t.Skip("Elastic's distribution for tests has data streams only from version 8")
	}
}

func TestADataStreamStoresARepeatedEventOnce(t *testing.T) {
	needDataStreams(t)
	server := testserver.RealOpenSearch(t)
	sink := start(t, opensearch.Node, options{"HOSTS": server.URL, "DATA_STREAM": "true", "DATA_STREAM_DATASET": server.Index})
	storeAll(t, sink, withIDs("a", "b"))
	storeAll(t, sink, withIDs("a", "b", "c"))
	if !testserver.HasElasticsearch() { // whose distribution for tests lacks this API
		expect(t, server, "/_data_stream/logs-<index>-default", "", `"generation":1`)
	}
	expect(t, server, "/logs-<index>-default/_search", "", `"_index":".ds-logs-`)
	expect(t, server, "/logs-<index>-default/_count", `{"query":{"term":{"data_stream.dataset":"<index>"}}}`, `{"count":3,`)
}

// The server takes one request at a time and queues one, so several writers get 429s. It answers 413 to more than 1 MB.
func TestPushbackAndARestartLoseNothing(t *testing.T) {
	t.Parallel()
	server, restart := testserver.OwnOpenSearch(t, "-Ethread_pool.write.size=1", "-Ethread_pool.write.queue_size=1", "-Ehttp.max_content_length=1mb")
	server.Create(2)
	const writers, each = 4, 5000
	events := withIDs(testkit.Numbers(0, writers*each)...)
	var stored, pushbacks, outages atomic.Int64
	var writing sync.WaitGroup
	defer writing.Wait()
	for share := range slices.Chunk(events, each) {
		sink := startOn(t, server, nil)
		writing.Go(func() {
			for batch := range slices.Chunk(share, 100) {
				for _, reason := range storeAll(t, sink, batch) {
					if strings.Contains(reason, "answers 429: rejected_execution_exception") {
						pushbacks.Add(1)
					} else {
						outages.Add(1)
					}
				}
				stored.Add(int64(len(batch)))
			}
		})
	}
	for stored.Load() < writers*each/4 {
		time.Sleep(time.Millisecond)
	}
	restart()
	writing.Wait()
	documents := sources(server)
	slices.Sort(documents)
	t.Logf("%d events met a 429, and %d an outage", pushbacks.Load(), outages.Load())
	if all, different := len(documents), len(slices.Compact(documents)); all != len(events) || different != all || pushbacks.Load() == 0 || outages.Load() == 0 {
		t.Errorf("there are %d documents, of which %d differ", all, different)
	}
	text := func(kilobytes int) string { return strings.Repeat("x ", kilobytes*500) }
	got, reasons := nodetest.Answers(t, startOn(t, server, nil), text(600), text(600), text(5000), text(1))
	if got != "stored stored rejected stored" || !strings.Contains(reasons, "413") {
		t.Error(got, reasons)
	}
}
