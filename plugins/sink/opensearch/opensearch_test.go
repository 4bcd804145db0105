package opensearch_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/opensearch"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

type options = map[string]string

var timestampField = regexp.MustCompile(`,?"@timestamp":"[^"]*"`)

// sources returns the server's documents without their times.
func sources(server *testserver.OpenSearch) (texts []string) {
	for _, document := range server.Documents() {
		texts = append(texts, timestampField.ReplaceAllString(string(document.Source), ""))
	}
	return texts
}

func start(tb testing.TB, d *node.Definition, all ...options) *node.Writer {
	tb.Helper()
	sink, err := nodetest.NewWriter(tb, d, all...)
	testkit.Check(tb, err)
	return sink
}

func startOn(t *testing.T, server *testserver.OpenSearch, more options) *node.Writer {
	t.Helper()
	return start(t, opensearch.Node, options{"HOSTS": server.URL, "INDEX": server.Index}, more)
}

// scripted is a server that records what it gets, and answers as a test says.
type scripted struct {
	url      string
	requests []string // method, path and body
}

func script(t *testing.T, answer func(r *http.Request, body string) (int, string)) *scripted {
	s := &scripted{}
	s.url = new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := r.Body
		if r.Header.Get("Content-Encoding") == "gzip" {
			content, _ = gzip.NewReader(r.Body)
		}
		body, _ := io.ReadAll(content)
		s.requests = append(s.requests, r.Method+" "+r.URL.Path+" "+string(body))
		status, reply := answer(r, string(body))
		w.WriteHeader(status)
		fmt.Fprint(w, reply)
	}))
	return s
}

var actionLine = regexp.MustCompile(`(?m)^\{"(index|create|update|delete)":\{"_index".*\n(\{"[^i].*\n)?`)

// eachItem answers a _bulk request with a status for each operation's lines.
func eachItem(status func(lines string) int) func(*http.Request, string) (int, string) {
	return func(r *http.Request, body string) (int, string) {
		if r.URL.Path != "/_bulk" {
			if r.Method == http.MethodPut {
				return http.StatusOK, "{}"
			}
			return http.StatusNotFound, ""
		}
		var items []string
		for _, operation := range actionLine.FindAllStringSubmatch(body, -1) {
			items = append(items, fmt.Sprintf(`{%q:{"status":%d,"error":{"type":"some_exception","reason":"why","caused_by":{"type":"inner","reason":"because"}}}}`,
				operation[1], status(operation[0])))
		}
		return http.StatusOK, `{"errors":true,"items":[` + strings.Join(items, ",") + "]}"
	}
}

var acceptsAll = eachItem(func(string) int { return http.StatusOK })

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// withIDs makes messages as a source that can replay does.
func withIDs(payloads ...string) []event.Message {
	messages := nodetest.Messages(payloads...)
	for i := range messages {
		messages[i].ID, messages[i].EventTime = event.NewID("test").Extend(uint64(i)), noon
	}
	return messages
}

// storeAll offers what has failed again, as Numaflow does, and returns the reasons.
func storeAll(t *testing.T, sink *node.Writer, batch []event.Message) (reasons []string) {
	for deadline := time.Now().Add(3 * time.Minute); len(batch) > 0 && time.Now().Before(deadline); {
		results, err := sink.Write(t.Context(), batch)
		if err != nil {
			t.Error(err)
			return reasons
		}
		var failed []event.Message
		for i, result := range results {
			if result.Status == node.Failed {
				failed, reasons = append(failed, batch[i]), append(reasons, result.Reason)
			} else if result.Status != node.Stored {
				t.Errorf("%s is rejected: %s", batch[i].Payload, result.Reason)
			}
		}
		batch = failed
	}
	if len(batch) > 0 {
		t.Errorf("%d events keep failing: %s", len(batch), reasons[len(reasons)-1])
	}
	return reasons
}

// The lines hold only names that Elasticsearch's API specification has for OperationContainer, UpdateAction and Script.
func TestRequestLines(t *testing.T) {
	const stamp, document = `"@timestamp":"2026-03-04T12:00:00.000Z"`, `{"k":"a\"b","v":7,"@timestamp":"2026-03-04T12:00:00.000Z"}`
	const update = `{"update":{"_index":"i","retry_on_conflict":1,"_id":"a\"b"}}`
	id := `"_id":"` + withIDs("")[0].ID.String() + `"`
	updates := options{"ACTION": "update", "DOCUMENT_ID": "%{k}"}
	for _, c := range []struct {
		base, options options
		payload, want string
	}{
		{nil, options{"INDEX": "web-%{+YYYY.MM.dd}"}, `{"@timestamp":"2020-01-02T23:00:00-05:00"}`,
			`{"index":{"_index":"web-2020.01.03",` + id + `}} {"@timestamp":"2020-01-02T23:00:00-05:00"}`},
		{nil, options{"USE_EVENT_ID": "false"}, "{\n\"a\": 1.10,\r\n\"a\": 9007199254740993}", `{"index":{"_index":"i"}} {"a":9007199254740993,` + stamp + `}`},
		{nil, nil, "caf\xe9\n", `{"index":{"_index":"i",` + id + `}} {"message":"caf\\xE9\n","tags":["_charsetfailure"],` + stamp + `}`},
		{nil, nil, "[1]", `{"index":{"_index":"i",` + id + `}} {"message":"[1]",` + stamp + `}`},
		{nil, options{"ACTION": "create", "ROUTING": "%{k}", "PIPELINE": "p%{v}"}, document,
			`{"create":{"_index":"i","routing":"a\"b","pipeline":"p7",` + id + `}} ` + document},
		{nil, options{"ACTION": "delete", "DOCUMENT_ID": "%{v}", "VERSION": "%{v}", "VERSION_TYPE": "external_gt"}, document,
			`{"delete":{"_index":"i","version":7,"version_type":"external","_id":"7"}}`},
		{nil, options{"DOCUMENT_ID": "%{@timestamp}"}, `{"@timestamp":null}`, `{"index":{"_index":"i","_id":"2026-03-04T12:00:00.000Z"}} {` + stamp + `}`},
		{updates, options{"DOC_AS_UPSERT": "true"}, `{"k":"a\"b","v":7}`, update + ` {"doc":` + document + `,"doc_as_upsert":true}`},
		{updates, options{"DOC_AS_UPSERT": "true"}, document, update + ` {"doc":` + document + `,"doc_as_upsert":true}`},
		{updates, options{"UPSERT": `{"first": "%{k}", "n": %{v}}`}, document, update + ` {"doc":` + document + `,"upsert":{"first":"a\"b","n":7}}`},
		{updates, options{"SCRIPT": "x", "SCRIPTED_UPSERT": "true", "SCRIPT_VAR_NAME": "e"}, document,
			update + ` {"script":{"source":"x","lang":"painless","params":{"e":` + document + `}},"scripted_upsert":true,"upsert":{}}`},
		{updates, options{"SCRIPT": "x", "SCRIPT_TYPE": "indexed", "DOC_AS_UPSERT": "true"}, document,
			update + ` {"script":{"id":"x","params":{"event":` + document + `}},"upsert":` + document + `}`},
		{options{"INDEX": "", "DATA_STREAM": "true"}, nil, `{"data_stream":{"dataset":"web"}}`,
			`{"create":{"_index":"logs-web-default",` + id + `}} {"data_stream":{"dataset":"web","type":"logs","namespace":"default"},` + stamp + `}`},
		{options{"INDEX": "", "DATA_STREAM": "true"}, options{"DATA_STREAM_AUTO_ROUTING": "false", "DATA_STREAM_SYNC_FIELDS": "false"}, `{"data_stream":{"dataset":"web"}}`,
			`{"create":{"_index":"logs-generic-default",` + id + `}} {"data_stream":{"dataset":"web"},` + stamp + `}`},
	} {
		server := script(t, acceptsAll)
		storeAll(t, start(t, opensearch.Node, options{"HOSTS": server.url, "INDEX": "i", "MANAGE_TEMPLATE": "false"}, c.base, c.options), withIDs(c.payload))
		testkit.Equal(t, c.payload, strings.ReplaceAll(strings.Join(server.requests, ""), "\n", " "), "POST /_bulk "+c.want+" ")
	}
}

func TestAnActionTakesNothingFromTheOneBefore(t *testing.T) {
	payloads := []string{
		`{"do":"create","x":"a","n":1}`, `{"do":"create","x":"a","n":2}`, `{"do":"index","x":"a","n":2}`,
		`{"do":"create","x":"a","n":2}`, `{"do":"create","x":"b","n":2}`, `{"do":"index","x":"b","n":3}`, `{"do":"index","x":"b","n":4}`,
	}
	for _, own := range []options{
		nil, {"ROUTING": "r", "PIPELINE": "p"}, {"ROUTING": "%{n}"}, {"PIPELINE": "%{n}"},
		{"VERSION": "%{n}", "VERSION_TYPE": "external"}, {"VERSION": "no number", "VERSION_TYPE": "external"},
	} {
		sent := func(payloads ...string) string {
			server := script(t, acceptsAll)
			common := options{"HOSTS": server.url, "INDEX": "%{x}", "ACTION": "%{do}", "USE_EVENT_ID": "false", "MANAGE_TEMPLATE": "false"}
			nodetest.Answers(t, start(t, opensearch.Node, common, own), payloads...)
			return strings.ReplaceAll(strings.Join(server.requests, ""), "POST /_bulk ", "")
		}
		var eachAlone string
		for _, payload := range payloads {
			eachAlone += sent(payload)
		}
		testkit.Equal(t, fmt.Sprint(own), sent(payloads...), eachAlone)
	}
}

func TestEventsThatAreRejectedUnsent(t *testing.T) {
	for payload, want := range map[string]string{
		`{"x":"<web-{now/d}>"}`: "is no index's name", `{"x":"a,b"}`: "is no index's name", `{"x":["a","b"]}`: "is no index's name",
		`{"x":"a*"}`: "is no index's name", `{"x":"other:a"}`: "is no index's name", `{"x":"a/_doc"}`: "is no index's name",
		`{"x":".kibana"}`: "keeps for itself", `{"x":"_all"}`: "keeps for itself", `{"x":"web-%{app}"}`: "was not filled",
		`{"x":""}`: "no value for %{x}", `{}`: "no value for %{x}", `{"x":"a","@timestamp":"today"}`: "INDEX: @timestamp",
		`{"x":"a","do":"drop"}`: `ACTION: "drop"`, `{"x":"a","id":""}`: "DOCUMENT_ID", `{"x":"a","id":"` + strings.Repeat("é", 257) + `"}`: "514 bytes",
		`{"x":"a","v":"1,\"a\":2"}`: "VERSION", `{"x":"a","do":"update","v":"1,\"admin\":true"}`: "UPSERT",
	} {
		server := script(t, acceptsAll)
		sink := start(t, opensearch.Node, options{
			"HOSTS": server.url, "INDEX": "%{x}-%{+yyyy}", "ACTION": "%{do}", "DOCUMENT_ID": "%{id}", "VERSION": "%{v}", "VERSION_TYPE": "external", "UPSERT": `{"v":%{v}}`,
		})
		got, reason := nodetest.Answers(t, sink, strings.Replace(`{"do":"index","id":1,"v":1,`+payload[1:], ",}", "}", 1))
		if got != "rejected" || !strings.Contains(reason, want) || server.requests != nil {
			t.Errorf("%s is %s (%s), after the requests %q", payload, got, reason, server.requests)
		}
	}
}

func TestEachItemHasItsOwnResult(t *testing.T) {
	server := script(t, eachItem(func(lines string) (status int) {
		_, index, _ := strings.Cut(lines, `"_index":"`)
		_, _ = fmt.Sscanf(index, "s%d", &status)
		return status
	}))
	byID := options{"DOCUMENT_ID": "%{s}"}
	for _, c := range []struct {
		options         options
		action, s, want string
	}{
		{nil, "index", "201 429 200 503 400 500 404 403 413", "stored retry stored retry rejected retry rejected retry rejected"},
		{nil, "create", "409", "stored"},
		{byID, "create", "409", "rejected"},
		{options{"DOCUMENT_ID": "%{s}", "DROP_ERROR_TYPES": "some_exception"}, "create", "409", "stored"},
		{byID, "update", "409 404", "retry rejected"},
		{byID, "delete", "404", "stored"},
		{options{"VERSION": "1", "VERSION_TYPE": "external"}, "index", "409", "stored"},
	} {
		var payloads []string
		for _, status := range strings.Fields(c.s) {
			payloads = append(payloads, `{"s":`+status+`}`)
		}
		got, reasons := nodetest.Answers(t, start(t, opensearch.Node, options{"HOSTS": server.url, "INDEX": "s%{s}", "ACTION": c.action}, c.options), payloads...)
		if got != c.want || c.want != "stored" && !strings.Contains(reasons, ": some_exception: why: inner: because") {
			t.Errorf("%s %s: %s: %s", c.action, c.s, got, reasons)
		}
	}
}

func TestARequestThatIsRefusedWholeIsHalved(t *testing.T) {
	for status, reply := range map[int]string{413: "<html>", 400: `{"error":{"type":"x_content_parse_exception"}}`} {
		server := script(t, func(r *http.Request, body string) (int, string) {
			if strings.Contains(body, "bad") {
				return status, reply
			}
			return acceptsAll(r, body)
		})
		got, _ := nodetest.Answers(t, start(t, opensearch.Node, options{"HOSTS": server.url, "INDEX": "i"}), "a", "b", "bad", "c", "d")
		testkit.Equal(t, reply, got, "stored stored rejected stored stored")
	}
}

func TestRequestsStaySmallAfterA413(t *testing.T) {
	refused := 0
	server := script(t, func(r *http.Request, body string) (int, string) {
		if len(body) > 1000 {
			refused++
			return http.StatusRequestEntityTooLarge, ""
		}
		return acceptsAll(r, body)
	})
	sink, batch := start(t, opensearch.Node, options{"HOSTS": server.url, "INDEX": "i"}), withIDs(testkit.Numbers(100, 200)...)
	storeAll(t, sink, batch)
	first := refused
	if storeAll(t, sink, batch); first == 0 || refused != first {
		t.Errorf("%d requests were refused, and then %d", first, refused-first)
	}
}

func TestAWrongSetupRejectsNothing(t *testing.T) {
	for reply, status := range map[string]int{
		"<html>Log in": 200, `{"errors":false,"items":[]}`: 200, "plain HTTP was sent to an HTTPS port": 400, "Unauthorized": 401, "Not Found": 404,
		`{"error":{"type":"illegal_argument_exception","reason":"explicit index in bulk is not allowed"}}`: 400,
	} {
		server := script(t, func(*http.Request, string) (int, string) { return status, reply })
		sink := start(t, opensearch.Node, options{"HOSTS": server.url, "INDEX": "i"})
		if got, reasons := nodetest.Answers(t, sink, "a", "b"); got != "retry retry" || sink.Connect(t.Context()) == nil {
			t.Error(reply, got, reasons)
		}
	}
}

func TestAnotherHostTakesOver(t *testing.T) {
	server, down := testserver.NewOpenSearch(t), new(testserver.Gate)
	other := down.Serve(t, nil)
	down.SetDown(true)
	sink := startOn(t, server, options{"HOSTS": "[" + other + "," + other + "," + server.URL + "]"})
	if failures := storeAll(t, sink, withIDs("a")); len(failures) > 2 || storeAll(t, sink, withIDs("a", "b")) != nil || sink.Connect(t.Context()) != nil {
		t.Error(failures)
	}
	testkit.Equal(t, "documents", sources(server), []string{`{"message":"a"}`, `{"message":"b"}`})
}

// The server fails operations at random. Each document must end with its last event, and each script must run once, in order.
func TestADocumentKeepsItsOrderThroughRetries(t *testing.T) {
	for name, more := range map[string]options{"index": nil, "script": {"ACTION": "update", "SCRIPT": "append"}} {
		random, done := rand.New(rand.NewPCG(1, 2)), map[int][]int{}
		server := script(t, eachItem(func(lines string) int {
			var key, n int
			_, fields, _ := strings.Cut(lines, `{"k":`)
			_, _ = fmt.Sscanf(fields, `%d,"n":%d`, &key, &n)
			if random.IntN(6) == 0 {
				return http.StatusTooManyRequests
			}
			done[key] = append(done[key], n)
			return http.StatusOK
		}))
		var payloads []string
		for i := range 100 {
			payloads = append(payloads, fmt.Sprintf(`{"k":%d,"n":%d}`, i%20, i/20))
		}
		storeAll(t, start(t, opensearch.Node, options{"HOSTS": server.url, "INDEX": "i", "DOCUMENT_ID": "%{k}", "TARGET_BULK_BYTES": "3000"}, more), withIDs(payloads...))
		for key := range 20 {
			if got := done[key]; got[len(got)-1] != 4 || name == "script" && !slices.Equal(got, []int{0, 1, 2, 3, 4}) {
				t.Errorf("%s: the document %d got the events %v", name, key, got)
			}
		}
	}
}

func TestARejectedEventHoldsBackItsDocumentOnlyIfItComesAgain(t *testing.T) {
	for onReject, want := range map[string]string{"block": "retry retry stored", "fallback": "rejected stored stored"} {
		server := testserver.NewOpenSearch(t)
		server.Create(1)
		got, _ := nodetest.Answers(t, startOn(t, server, options{"DOCUMENT_ID": "%{k}", "ON_REJECT": onReject}), `{"k":1,"n":"x"}`, `{"k":1,"n":2}`, `{"k":2,"n":3}`)
		testkit.Equal(t, onReject, got, want)
	}
}

func TestWhatIsInstalledFirst(t *testing.T) {
	file := func(content string) string { return testkit.WriteFile(t, t.TempDir(), "template.json", content) }
	const ecs = "$NUMASTASH_ECS_COMPATIBILITY"
	for _, c := range []struct {
		d       *node.Definition
		options options
		want    string
	}{
		{opensearch.Node, nil, `^HEAD /_template/logstash .* PUT /_template/logstash \{"index_patterns":\["logstash-\*"\].*"geoip".* POST .*"logstash-2026.03.04"`},
		{opensearch.Node, options{ecs: "v8", "TEMPLATE_API": "composable"}, `PUT /_index_template/ecs-logstash .*geo.location.*"ecs-logstash-2026.03.04"`},
		{opensearch.Node, options{"INDEX": "web"}, `^POST`},
		{opensearch.Node, options{"TEMPLATE": file("\uFEFF{\"template\": {}}"), "TEMPLATE_NAME": "t", "TEMPLATE_OVERWRITE": "true"}, `^PUT /_index_template/t \{"template":\{\}\} POST`},
		{opensearch.Elasticsearch, options{ecs: "v8"}, `^POST /_bulk \{"create":\{"_index":"logs-generic-default"`},
		{opensearch.Elasticsearch, options{ecs: "v8", "INDEX": "web"}, `^POST /_bulk \{"index":\{"_index":"web"`},
		{opensearch.Elasticsearch, options{ecs: "v8", "ECS_COMPATIBILITY": "disabled", "ILM_ENABLED": "false"}, `PUT /_index_template/logstash .*"logstash-2026.03.04"`},
		{opensearch.Elasticsearch, nil, `^GET /_ilm/policy/logstash-policy PUT /_ilm/policy/logstash-policy .* PUT /_index_template/logstash .*"index.lifecycle.rollover_alias":"logstash".*` +
			` HEAD /logstash PUT /<logstash-\{now/d\}-000001> \{"aliases":\{"logstash":\{"is_write_index":true\}\}\} POST /_bulk \{"index":\{"_index":"logstash",`},
		{opensearch.Elasticsearch, options{"ILM_ROLLOVER_ALIAS": "web", "TEMPLATE": file(`{"priority":1}`)},
			`PUT /_index_template/web \{"priority":1,"index_patterns":\["web-\*"\],"template":\{"settings":\{"index.lifecycle.name":"logstash-policy",`},
	} {
		server := script(t, acceptsAll)
		storeAll(t, start(t, c.d, options{"HOSTS": server.url}, c.options), withIDs("a"))
		if got := strings.Join(strings.Fields(strings.Join(server.requests, " ")), " "); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s %v: %s", c.d.Name, c.options, got)
		}
	}
}

func TestOnlyATemplateOfTheUsersHoldsEventsBack(t *testing.T) {
	server := script(t, func(r *http.Request, body string) (int, string) {
		if r.URL.Path != "/_bulk" {
			return http.StatusForbidden, ""
		}
		return acceptsAll(r, body)
	})
	for template, want := range map[string]string{"": "stored", testkit.WriteFile(t, t.TempDir(), "t.json", "{}"): "retry", "absent.json": "retry"} {
		got, _ := nodetest.Answers(t, start(t, opensearch.Node, options{"HOSTS": server.url, "TEMPLATE": template}), "a")
		testkit.Equal(t, template, got, want)
	}
}

func TestWrongSettings(t *testing.T) {
	for want, wrong := range map[string]options{
		"ACTION: must be index":         {"ACTION": "upsert"},
		"ACTION: needs DOCUMENT_ID":     {"ACTION": "delete"},
		"DOCUMENT_ID: holds no field":   {"DOCUMENT_ID": "id"},
		"SCRIPT: takes no %{field}":     {"ACTION": "update", "DOCUMENT_ID": "%{k}", "SCRIPT": "ctx._source.a = '%{a}'"},
		"UPSERT: is used only":          {"UPSERT": "{}"},
		"VERSION: needs VERSION_TYPE":   {"VERSION": "%{v}"},
		`INDEX: "a,b" is no`:            {"INDEX": "a,b"},
		"INDEX: cannot go with":         {"INDEX": "a", "DATA_STREAM": "true"},
		"DATASET: needs DATA_STREAM":    {"DATA_STREAM_DATASET": "a"},
		"holds a placeholder":           {"DATA_STREAM": "true", "DATA_STREAM_DATASET": "%{a}"},
		"the ILM_ options cannot":       {"INDEX": "a", "ILM_POLICY": "p"},
		"one sink would get both kinds": {"ON_REJECT": "forward", "ON_SUCCESS": "forward"},
	} {
		if _, err := nodetest.NewWriter(t, opensearch.Elasticsearch, options{"HOSTS": "127.0.0.1:1"}, wrong); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// BenchmarkWrite counts the server's side of the loopback too, which only discards.
func BenchmarkWrite(b *testing.B) {
	const events = 2000
	line := `203.0.113.9 - - [04/Mar/2026:12:00:00 +0000] "GET /images/%d.png HTTP/1.1" 200 %d "https://example.com/" "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0"`
	var payloads []string
	for i := range events {
		payload, _ := json.Marshal(options{
			"message": fmt.Sprintf(line, i*7919, i), "clientip": "203.0.113.9", "verb": "GET", "request": fmt.Sprintf("/images/%d.png", i*7919), "response": "200",
			"bytes": fmt.Sprint(i), "referrer": "https://example.com/", "agent": line[len(line)-46:], "@timestamp": "2026-03-04T12:00:00.000Z",
		})
		payloads = append(payloads, string(payload))
	}
	reply := `{"errors":false,"items":[` + strings.Repeat(`{"index":{"status":201}},`, events-1) + `{"index":{"status":201}}]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, reply)
	}))
	defer server.Close()
	for name, more := range map[string]options{"plain": nil, "gzip": {"HTTP_COMPRESSION": "true"}, "document_id": {"DOCUMENT_ID": "%{request}"}} {
		b.Run(name, func(b *testing.B) {
			sink, batch := start(b, opensearch.Node, options{"HOSTS": server.URL, "INDEX": "web-%{+YYYY.MM.dd}"}, more), withIDs(payloads...)
			for b.Loop() {
				if results, err := sink.Write(b.Context(), batch); err != nil || results[0].Status != node.Stored {
					b.Fatal(results[0], err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
		})
	}
}
