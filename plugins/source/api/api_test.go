package api

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

type variables = map[string]string

type answer struct {
	status              int
	header, value, body string
}

// serve answers by a request's path and query, with its body after a space.
func serve(t *testing.T, answers map[string]answer) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a, known := answers[strings.TrimSpace(r.RequestURI+" "+string(body))]
		if !known {
			t.Errorf("unexpected: %s %s", r.RequestURI, body)
			a.status = http.StatusTeapot
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set(cmp.Or(a.header, "X-Unused"), a.value)
		w.WriteHeader(cmp.Or(a.status, http.StatusOK))
		_, _ = io.WriteString(w, a.body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// read gives a batch's events, a failure as its reason, and the error.
func read(t *testing.T, all ...variables) string {
	t.Helper()
	messages, err := nodetest.StartSource(t, Node, append([]variables{{"API_MODE": "batch", "API_GIVE_UP_AFTER": "100ms"}}, all...)...).All()
	texts := nodetest.Texts(messages)
	for i, m := range messages {
		var report struct{ Failure struct{ Error string } }
		if m.Failed() && json.Unmarshal(m.Payload, &report) == nil {
			texts[i] = "failure: " + report.Failure.Error
		}
	}
	if err != nil {
		texts = append(texts, "error: "+err.Error())
	}
	return strings.Join(texts, " ")
}

// fits reports whether a text is as wanted, where … stands for anything.
func fits(got, want string) bool {
	matched, _ := filepath.Match(
		strings.NewReplacer("…", "*", "/", "|", "[", `\[`, `\`, `\\`).Replace(want), strings.ReplaceAll(got, "/", "|"))
	return matched
}

func TestWholeReplies(t *testing.T) {
	for name, c := range map[string]struct {
		settings   variables
		body, want string
	}{
		"lines":            {variables{"API_CODEC": "line"}, "a\r\nb", "a b"},
		"one text":         {variables{"API_CODEC": "plain"}, "a\nb", "a\nb"},
		"a JSON array":     {nil, `[{"n":1.10},{"n":2}]`, `{"n":1.10} {"n":2}`},
		"CSV":              {variables{"API_CODEC": "csv"}, "\uFEFFa,b\n1,2\n3,4\n", `{"a":"1","b":"2"} {"a":"3","b":"4"}`},
		"JSON under ECS":   {variables{"API_ECS_COMPATIBILITY": "v8"}, `{"n": 1}`, `{"n":1,"event":{"original":"{\"n\": 1}"}}`},
		"an empty body":    {nil, "", ""},
		"a charset":        {variables{"API_CHARSET": "EUC-KR"}, "{\"a\":\"\xb0\xa1\"}", `{"a":"가"}`},
		"a charset's text": {variables{"API_CODEC": "plain", "API_CHARSET": "windows-1252"}, "\xc3\xa9", "Ã©"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := read(t, variables{"API_URL": serve(t, map[string]answer{"/": {body: c.body}}), "API_WHOLE_REPLY": "true"}, c.settings); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestReplies(t *testing.T) {
	const envelope = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>`
	for name, c := range map[string]struct {
		records string
		answer  answer
		want    string
	}{
		"digits and order":   {"$.a", answer{body: `{"a":[{"z":1.10,"y":9007199254740993},[1,2],"x"]}`}, `{"z":1.10,"y":9007199254740993} [1,2] x`},
		"a filter":           {"$[?@.n > 1]", answer{body: `[{"n":1},{"n":2.0}]`}, `{"n":2.0}`},
		"eleven in order":    {"$[*]", answer{body: `[0,1,2,3,4,5,6,7,8,9,10]`}, `0 1 2 3 4 5 6 7 8 9 10`},
		"one object, a BOM":  {"$", answer{body: "\uFEFF{ \"a\": 1 }\r\n"}, `{"a":1}`},
		"a charset":          {"$", answer{header: "Content-Type", value: "application/json; charset=EUC-KR", body: "[\"\xb0\xa1\"]"}, "가"},
		"nothing":            {"$.a", answer{body: `{"a":[],"error":null,"errors":[]}`}, ""},
		"no content":         {"$", answer{status: 204}, ""},
		"not JSON":           {"$", answer{body: `{"a":`}, "failure: the reply is not JSON…"},
		"too long":           {"$", answer{body: strings.Repeat(" ", 2001)}, "failure: …NUMASTASH_MAX_RECORD_BYTES"},
		"an error with 200":  {"$.a", answer{body: `{"error":"quota"}`}, "error: …gave up…quota…"},
		"a web page":         {"$", answer{header: "Content-Type", value: "text/html", body: "<p>Sign in"}, "error: …a web page"},
		"an echoed secret":   {"$", answer{status: 401, body: "bad hunter2"}, `error: …401 Unauthorized: "bad ${API_BEARER_TOKEN}"`},
		"a foreign redirect": {"$", answer{status: 302, header: "Location", value: serve(t, nil)}, "error: …another server…"},
		"SOAP": {"//m:Row", answer{body: envelope + `<n:Row xmlns:n="urn:n" xmlns:i="http://www.w3.org/2001/XMLSchema-instance" id="07">
			<n:b>1 &amp; <![CDATA[<2>]]></n:b><a u="kg">3</a><n:b/><c i:nil="true"/></n:Row><Row xmlns="urn:n">x</Row></s:Body></s:Envelope>`},
			`{"@id":"07","b":["1 & <2>",""],"a":{"@u":"kg","#text":"3"},"c":null} x`},
		"XML's charset": {"/a/@b", answer{body: "<?xml version='1.0' encoding='ISO-8859-1'?><a b='\xe9'/>"}, "é"},
		"a Fault": {"//Row", answer{status: 500, body: envelope + `<s:Fault><faultcode>s:Client</faultcode><faultstring>no such day</faultstring></s:Fault></s:Body></s:Envelope>`},
			`error: …SOAP Fault s:Client: "no such day"`},
		"a Fault of 1.2 with 200": {"//Row", answer{body: `<Envelope><Body><Fault><Code><Value>Receiver</Value></Code><Reason><Text>busy</Text></Reason></Fault></Body></Envelope>`},
			`error: …gave up…"busy"`},
		"an entity": {"/a", answer{body: `<!DOCTYPE a [<!ENTITY e SYSTEM "doc.md">]><a>&e;</a>`}, "failure: the reply is not XML…&e;…"},
		"deep XML":  {"/a", answer{body: strings.Repeat("<a>", 257) + strings.Repeat("</a>", 257)}, "failure: …256…"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := read(t, variables{
				"API_URL": serve(t, map[string]answer{"/": c.answer}), "API_RECORDS": c.records, "API_BEARER_TOKEN": "hunter2", "NUMASTASH_MAX_RECORD_BYTES": "2000",
			})
			if !fits(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestEmptyOrFailed(t *testing.T) {
	const absent, reported, unmet = "error: …no list at API_RECORDS…", "error: …reports a failure…", "error: …API_SUCCESS does not hold…"
	for _, c := range []struct{ records, success, body, want string }{
		{"$.items", "", `{"message":"busy"}`, absent + "busy…"},
		{"$.items", "", `{"items":null}`, absent},
		{"$.items[*].node", "", `{"items":[]}`, ""},
		{"$.items[?@.n]", "", `{"items":[{}]}`, ""},
		{"$.items[*]", "", `{}`, absent},
		{"$..item", "", `{"message":"busy"}`, absent},
		{"$[?@.n]", "", `{"message":"busy"}`, absent},
		{"$", "", `[]`, ""},
		{"$", "", `null`, absent},
		{"$.items", "", `{"success":false,"items":[]}`, reported},
		{"$.items", "", `{"header":{"isSuccessful":false}}`, reported},
		{"$.items", "", `{"errors":["partial"],"items":[1]}`, "1"},
		{"$", "", `{"error":"invalid token"}`, reported},
		{"$[*]", "", `{"status":"error"}`, reported},
		{"$", "$", `{"error":"a record"}`, `{"error":"a record"}`},
		{"$.items", "$.total", `{"total":0}`, ""},
		{"$.items", "$.done", `{"done":false,"items":[1]}`, unmet},
		{"$.items", "$[?$.code == 0]", `{"code":0,"items":null}`, ""},
		{"$.items", "$[?$.code == 0]", `{"code":7,"items":[]}`, unmet},
		{"//items/item", "", `<r><n>0</n><items> </items></r>`, ""},
		{"/r/item", "", `<r><busy/></r>`, absent},
		{"/r/item", "", `<r error="busy"/>`, absent},
		{"//item", "", `<r>busy</r>`, absent},
		{"//item", "//status = 'OK'", `<r><status>OK</status></r>`, ""},
		{"//item", "//status = 'OK'", `<r><status>BUSY</status></r>`, unmet},
		{"//item", "/r/done", `<r><done/></r>`, ""},
		{"//item", "/r/done", `<r><done>false</done></r>`, unmet},
	} {
		t.Run(c.records+c.body, func(t *testing.T) {
			t.Parallel()
			got := read(t, variables{"API_URL": serve(t, map[string]answer{"/": {body: c.body}}), "API_RECORDS": c.records, "API_SUCCESS": c.success})
			if !fits(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAFailureWith200KeepsTheWindow(t *testing.T) {
	server, state := testserver.NewREST(t), variables{"STATE_URL": "file://" + t.TempDir()}
	server.Add(eleven, "a")
	var isWell atomic.Bool
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if !isWell.Load() {
			_, _ = io.WriteString(w, `{"message":"busy"}`)
		}
		return !isWell.Load()
	})
	for _, want := range []string{"error: …busy…", "a"} {
		if got := read(t, windowed(server), state); !fits(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		isWell.Store(true)
	}
}

func TestAnEchoedURLHoldsNoSecret(t *testing.T) {
	const path = "/?key=s3cr%2Fet%2Bv%20al%3D%3D"
	address := serve(t, map[string]answer{path: {status: 401, body: "no " + path}})
	if got := read(t, variables{"API_URL": address + "/?key=${K}", "K": "s3cr/et+v al=="}); !fits(got, `error: …"no /?key=${K}"`) {
		t.Error(got)
	}
}

func TestRetryAfterOf503(t *testing.T) {
	t.Parallel()
	address, began := serve(t, map[string]answer{"/": {status: 503, header: "Retry-After", value: "5"}}), time.Now()
	if got := read(t, variables{"API_URL": address, "API_GIVE_UP_AFTER": "4s"}); !fits(got, "error: …gave up…503…") || time.Since(began) < 5*time.Second {
		t.Errorf("got %s after %s", got, time.Since(began))
	}
}

func TestPaging(t *testing.T) {
	for name, c := range map[string]struct {
		url     string
		more    variables
		answers map[string]answer
		want    string
	}{
		"page": {"/%{page}", variables{"API_PAGING": "page", "API_FIRST_PAGE": "0", "API_MAX_PAGES": "2"},
			map[string]answer{"/0": {body: "[1,2]"}, "/1": {body: "[3]"}, "/2": {status: 404}}, "1 2 3"},
		"a bad page": {"/%{page}", variables{"API_PAGING": "page"},
			map[string]answer{"/1": {body: "[1]"}, "/2": {body: "[2"}, "/3": {body: "[3]"}, "/4": {body: "?"}, "/5": {body: "?"}}, "1 failure: … 3 failure: … failure: …"},
		"offset": {"/?o=%{offset}", variables{"API_PAGING": "offset"},
			map[string]answer{"/?o=0": {body: "[1,2]"}, "/?o=2": {body: "[3]"}, "/?o=3": {body: "[]"}}, "1 2 3"},
		"an ignored page": {"/%{page}", variables{"API_PAGING": "page"},
			map[string]answer{"/1": {body: "[1]"}, "/2": {body: "[1]"}}, "1 failure: the paging does not end…"},
		"too many": {"/%{page}", variables{"API_PAGING": "page", "API_MAX_PAGES": "1"},
			map[string]answer{"/1": {body: "[1]"}, "/2": {body: "[2]"}}, "1 2 failure: …API_MAX_PAGES"},
		"cursor": {"/?c=%{cursor}&n=2", variables{"API_PAGING": "cursor", "API_RECORDS": "$.r", "API_NEXT": "$.c"},
			map[string]answer{"/?n=2": {body: `{"r":[1],"c":"a&b c"}`}, "/?c=a%26b%20c&n=2": {body: `{"r":[],"c":7}`}, "/?c=7&n=2": {body: `{"r":[2],"c":null}`}}, "1 2"},
		"cursor in JSON": {"/", variables{"API_PAGING": "cursor", "API_RECORDS": "$.r", "API_NEXT": "$.c", "API_BODY": `{"c":%{cursor},"q":"#{site}"}`, "VAR_site": `"x"`},
			map[string]answer{`/ {"c":null,"q":"\"x\""}`: {body: `{"r":[1],"c":"a\""}`}, `/ {"c":"a\"","q":"\"x\""}`: {body: `{"r":[],"c":"a\""}`}}, "1"},
		"cursor in XML": {"/", variables{"API_PAGING": "cursor", "API_RECORDS": "//r", "API_NEXT": "/p/@c", "API_BODY": `<c>%{cursor}</c>`},
			map[string]answer{`/ <c></c>`: {body: `<p c="&lt;"><r>1</r></p>`}, `/ <c>&lt;</c>`: {body: `<p><r>2</r></p>`}}, "1 2"},
		"Link": {"/a/", variables{"API_PAGING": "link"}, map[string]answer{
			"/a/":      {status: 307, header: "Location", value: "/b/"},
			"/b/":      {header: "Link", value: `</z>; rel="last", <2?x=,>; title="a,<b>"; rel="next", </y>; rel=next-archive`, body: "[1]"},
			"/b/2?x=,": {header: "Link", value: `</b/>; rel=prev`, body: "[2]"}}, "1 2"},
		"a circle": {"/", variables{"API_PAGING": "link", "API_RECORDS": "$.r", "API_NEXT": "$.n"},
			map[string]answer{"/": {body: `{"r":[1],"n":"/2"}`}, "/2": {body: `{"r":[2],"n":"/"}`}}, "1 2 failure: the paging does not end…"},
		"a foreign link": {"/", variables{"API_PAGING": "link", "API_RECORDS": "$.r", "API_NEXT": "$.n"},
			map[string]answer{"/": {body: `{"r":[1],"n":"` + serve(t, nil) + `"}`}}, "1 failure: the next link leads to another server…"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, variables{"API_URL": serve(t, c.answers) + c.url}, c.more); !fits(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestCredentialsTLSAndRateLimit(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		user, password, _ := r.BasicAuth()
		_ = json.NewEncoder(w).Encode([]string{r.Method, user, password, r.Header.Get("X-Key"), r.FormValue("q")})
	}))
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	all := variables{
		"API_URL": server.URL, "API_METHOD": "PUT", "API_USER": "ann", "API_PASSWORD": "hunter2",
		"API_HEADERS": `{x-key: "${SHOP_KEY}"}`, "API_BODY": "q=${SHOP_KEY}", "SHOP_KEY": "k&y=1",
	}
	if got := read(t, all); !fits(got, "error: …TLS_CA_FILE…") {
		t.Error(got)
	}
	if got := read(t, all, variables{"API_TLS_CA_FILE": authority}); got != "PUT ann hunter2 k&y=1 k&y=1" {
		t.Error(got)
	}
}

func TestKeysDropWhatTheLastPollGave(t *testing.T) {
	var body atomic.Value
	server := testserver.NewREST(t)
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, body.Load().(string))
		return true
	})
	all := variables{"API_URL": server.Endpoint, "API_KEY_FIELDS": "message", "STATE_URL": "file://" + t.TempDir()}
	for _, step := range [][2]string{{"[1,2,2]", "1 2"}, {"[2,3]", "3"}, {"[", "failure: …"}, {"[1,2,3]", "1"}, {`[{"a":1,"b":2}]`, "{…}"}, {`[{"b":2,"a":1}]`, ""}} {
		if body.Store(step[0]); !fits(read(t, all), step[1]) {
			t.Errorf("%s does not give %s", step[0], step[1])
		}
	}
}

func windowed(server *testserver.Timeline) variables {
	return variables{
		"API_URL": server.Endpoint + "?from=%{from}&to=%{to}&offset=%{offset}", "API_PAGING": "offset", "API_RECORDS": "$.items",
		"API_TIME_FIELD": "at", "API_WINDOW_FORMAT": "UNIX", "API_START": "2026-05-01T11:00:00Z", "NUMASTASH_NOW": "2026-05-01T12:00:00Z",
	}
}

var eleven = time.Date(2026, 5, 1, 11, 0, 0, 0, time.UTC)

func TestWindows(t *testing.T) {
	server, state := testserver.NewREST(t), variables{"STATE_URL": "file://" + t.TempDir()}
	for i, text := range strings.Fields("early a b c d e f") {
		server.Add(eleven.Add(time.Duration(i-1)*11*time.Minute+500*time.Millisecond), text)
	}
	for _, more := range []variables{{"API_WINDOW": "11m", "API_OVERLAP": "0"}, {"NUMASTASH_MAX_RECORD_BYTES": "130"}, state} {
		if got := read(t, windowed(server), more); got != "a b c d e f" {
			t.Errorf("%v gives %s", more, got)
		}
	}
	server.Add(eleven.Add(55*time.Minute+500*time.Millisecond), "tie")
	if got := read(t, windowed(server), state); got != "tie" {
		t.Error(got)
	}
	days := serve(t, map[string]answer{"/?d=2026-05-01/2026-05-02": {body: `[{"message":"a","at":"20:30"}]`}})
	if got := read(t, windowed(server), variables{
		"API_URL": days + "?d=%{from}/%{to}", "API_PAGING": "", "API_RECORDS": "", "API_WINDOW_FORMAT": "yyyy-MM-dd", "NUMASTASH_TIMEZONE": "Asia/Seoul",
	}); got != "a" {
		t.Errorf("a record without a readable time gives %s", got)
	}
}

func TestAStreamReadsADamagedWindowAgain(t *testing.T) {
	server := testserver.NewREST(t)
	server.Add(eleven, "a")
	var requests atomic.Int64
	server.Intercept(func(http.ResponseWriter, *http.Request) bool { return requests.Add(1) <= 2 }) // with an empty body
	messages, err := nodetest.StartSource(t, Node, windowed(server), variables{"API_SCHEDULE": "5ms"}).Take(3, time.Minute)
	if got := strings.Join(nodetest.Texts(messages), " "); err != nil || got != "_sourcefailure _sourcefailure a" {
		t.Fatal(got, err)
	}
	if report := string(messages[1].Payload); !fits(report, "…page 1 of http…from 2026-05-01T11:00:00.000Z to…") {
		t.Error(report)
	}
}

func TestWrongSettings(t *testing.T) {
	const base = "http://127.0.0.1:1/"
	for want, wrong := range map[string]variables{
		"API_URL: must be a URL":       {"API_URL": "http://#{host}/", "VAR_host": "a"},
		"API_URL: %{pge} is unknown":   {"API_URL": base + "%{pge}"},
		"API_BODY: #{a} needs VAR_a":   {"API_BODY": "#{a}"},
		"API_TIME_FIELD: is required":  {"API_URL": base + "%{from}"},
		"API_START: is not used":       {"API_START": "2026-01-01"},
		"API_PAGING: needs %{offset}":  {"API_PAGING": "offset"},
		"API_NEXT: is required":        {"API_PAGING": "cursor", "API_BODY": "%{cursor}"},
		"API_NEXT: must be in the":     {"API_PAGING": "link", "API_NEXT": "//a"},
		"API_RECORDS: \"items\" is ne": {"API_RECORDS": "items"},
		"API_HEADERS: a header's":      {"API_HEADERS": `{A: "${B}"}`, "B": "a\r\nC: d"},
		"API_BEARER_TOKEN: cannot":     {"API_USER": "ann", "API_BEARER_TOKEN": "hunter2"},
		"API_SUCCESS: must be in the":  {"API_SUCCESS": "//a"},
		"API_SHARDS: ":                 {"API_SHARDS": "2"},
	} {
		wrong["API_URL"] = cmp.Or(wrong["API_URL"], base)
		_, err := (&node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(wrong, nil)}).NewFeed(Node)
		if len(config.Split(err)) != 1 || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASlowXPathFailsItsPage(t *testing.T) {
	address := serve(t, map[string]answer{"/": {body: "<r>" + strings.Repeat("<a/><b/>", 5000) + "</r>"}})
	if got := read(t, variables{"API_URL": address + "/", "API_RECORDS": "//a | //b", "API_XPATH_TIMEOUT": "1ns"}); !strings.Contains(got, "the limit of API_XPATH_TIMEOUT") {
		t.Errorf("got %.200s", got)
	}
}
