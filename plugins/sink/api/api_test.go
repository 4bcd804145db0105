package api

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type options = map[string]string

// start returns a sink whose URL is relative to a server.
func start(t *testing.T, given options, handler http.HandlerFunc) *node.Writer {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	sink, err := nodetest.NewWriter(t, Node, given, options{"URL": server.URL + given["URL"]})
	if err != nil {
		t.Fatal(err)
	}
	return sink
}

func TestRequests(t *testing.T) {
	for _, c := range []struct {
		options  options
		in, want string
	}{
		{nil, `{"n":1.10}`, `POST / application/json {"n":1.10}`},
		{options{"CODEC": "line"}, `hi`, `POST / text/plain; charset=utf-8 hi`},
		{options{"URL": "/é/%{a}?q=%{a}", "METHOD": "delete"}, `{"a":"x/y?z&#"}`, `DELETE /%C3%A9/x%2Fy%3Fz%26%23?q=x%2Fy%3Fz%26%23  `},
		{options{"BODY": `[%{a}, %{b}, "%{b}", %{c}, %{+yyyy}, #{v}]`, "$VAR_v": "w"}, `{"a":"7","b":{"q":1},"c":null}`, `POST / application/json ["7", {"q":1}, "{\"q\":1}", null, 2026, "w"]`},
		{options{"BODY": `<a>%{a}</a>`}, `{"a":"</a>${KEY}"}`, `POST / text/xml; charset=utf-8 <a>&lt;/a&gt;${KEY}</a>`},
		{options{"BODY": `a=%{a}&k=${KEY}`, "$KEY": "s&t"}, `{"a":"1&b=2"}`, `POST / application/x-www-form-urlencoded a=1%26b%3D2&k=s%26t`},
		{options{"URL": "/%{a}"}, `{"a":".."}`, "rejected"},
		{options{"URL": "/%{a}"}, `{"a":"../admin"}`, "rejected"},
		{options{"URL": "/%{a}"}, `{"a":""}`, "rejected"},
		{options{"BODY": `[%{a}]`}, `{}`, "rejected"},
		{options{"BODY": `[#{v}]`}, `{}`, "rejected"},
		{options{"BODY": `<a>%{a}</a>`}, `{"a":"\u0001"}`, "rejected"},
		{options{"HEADERS": `{A: "%{a}"}`}, `{"a":"1\r\nB: 2"}`, "rejected"},
	} {
		var got string
		answer, reason := nodetest.Answers(t, start(t, c.options, func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			got = fmt.Sprint(r.Method, " ", r.RequestURI, " ", r.Header.Get("Content-Type"), " ", string(body))
		}), c.in)
		if got = cmp.Or(got, answer); got != c.want {
			t.Errorf("%v:\n got %s %s\nwant %s", c.options, got, reason, c.want)
		}
	}
}

func fault(code string) string {
	return `<s:Envelope xmlns:s="s"><s:Body><s:Fault>` + code + `</s:Fault></s:Body></s:Envelope>`
}

func TestReplies(t *testing.T) {
	const stored, rejected, retried = "stored stored", "rejected stored", "retry retry"
	for _, c := range []struct {
		status              int
		body, success, want string
	}{
		{204, "", "", stored}, {200, "OK", "", stored}, {201, `{"errors":[]}`, "", stored},
		{400, "", "", rejected}, {413, "", "", rejected}, {422, "", "", rejected},
		{401, "hush-token", "", retried}, {403, "", "", retried}, {404, "", "", retried}, {429, "", "", retried}, {500, "", "", retried},
		{400, `{"error":"API key not valid"}`, "", retried}, {400, "ExpiredToken", "", retried}, {400, "invalid_client", "", retried},
		{400, "no field is named credential", "", rejected}, {400, "the password is too short", "", rejected},
		{302, "", "", retried}, {307, "", "", retried},
		{200, `{"ok":false}`, "", retried}, {200, `{"ok":false}`, "$", stored}, {200, `{"code":7}`, "$[?$.code == 0]", retried}, {200, "<html>", "$.code", retried},
		{200, `<r>no</r>`, "/r = 'yes'", retried},
		{500, fault("<faultcode>s:Client</faultcode>"), "", rejected}, {200, fault("<faultcode>s:Server</faultcode>"), "", retried},
		{500, fault("<faultcode>s:Client</faultcode><faultstring>Authentication failed</faultstring>"), "", retried},
		{400, fault("<Code><Value>s:Sender</Value><Subcode><Value>w:FailedAuthentication</Value></Subcode></Code>"), "", retried},
	} {
		calls, given := 0, options{"BEARER_TOKEN": "hush-token"}
		if c.success != "" {
			given["SUCCESS"] = c.success
		}
		got, reasons := nodetest.Answers(t, start(t, given, func(w http.ResponseWriter, _ *http.Request) {
			if calls++; calls > 1 {
				fmt.Fprint(w, "{}")
				return
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}), `{"credential":1}`, "2")
		if got != c.want || got == retried && calls != 1 || strings.Contains(reasons, "hush") {
			t.Errorf("%d %s: %s after %d calls: %s", c.status, c.body, got, calls, reasons)
		}
	}
}

func TestAnEchoIsNoFailure(t *testing.T) {
	const event = `{"status":"error","message":"disk full","load":{"b":1.10,"a":1}}`
	for _, c := range []struct {
		status      int
		sent, reply string
		want        string
	}{
		{201, event, event, "stored"},
		{201, event, `{"id":7,"status":"error"}`, "stored"},
		{200, event, `{"id":7,"load":{"a":1,"b":1.1},"message":"disk full","status":"error"}`, "stored"},
		{202, `{"ok":false,"job":3}`, `{"ok":false,"job":3}`, "stored"},
		{200, `{"status":"error","message":"disk full"}`, `{"status":"error","message":"wrong key"}`, "retry"},
		{200, `{"status":"error"}`, `{"status":"error","message":"wrong key"}`, "retry"},
		{200, `{"status":"error","job":3}`, `{"status":"error","job":3,"errors":["no quota"]}`, "retry"},
		{202, `{"job":3,"n":1}`, `{"job":3,"n":1,"ok":false}`, "retry"},
	} {
		got, reason := nodetest.Answers(t, start(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.reply)
		}), c.sent)
		if got != c.want {
			t.Errorf("%d %s for %s: %s %s", c.status, c.reply, c.sent, got, reason)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	var times []time.Time
	sink := start(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		if times = append(times, time.Now()); len(times) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
	})
	first, _ := nodetest.Answers(t, sink, "1")
	if second, _ := nodetest.Answers(t, sink, "1"); first != "retry" || second != "stored" || times[1].Sub(times[0]) < time.Second {
		t.Errorf("%s, then %s, at %v", first, second, times)
	}
}

func TestConcurrency(t *testing.T) {
	var all sync.WaitGroup
	all.Add(3)
	sink := start(t, options{"CONCURRENCY": "3"}, func(http.ResponseWriter, *http.Request) { all.Done(); all.Wait() })
	if got, reasons := nodetest.Answers(t, sink, "1", "2", "3"); got != "stored stored stored" {
		t.Error(got, reasons)
	}
}

func TestConnect(t *testing.T) {
	for password, works := range map[string]bool{"right": true, "wrong": false} {
		err := start(t, options{"URL": "/%{id}", "USER": "ann", "PASSWORD": password}, func(w http.ResponseWriter, r *http.Request) {
			if _, given, _ := r.BasicAuth(); given != "right" || r.Method != http.MethodHead {
				w.WriteHeader(http.StatusUnauthorized)
			} else {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
		}).Connect(t.Context())
		if (err == nil) != works {
			t.Errorf("%s: %v", password, err)
		}
	}
}

func TestWrongSettings(t *testing.T) {
	for want, wrong := range map[string]options{
		"API_REJECT_STATUSES: takes": {"REJECT_STATUSES": "[400, 401]"},
		"API_CODEC: is not used":     {"BODY": "{}", "CODEC": "line"},
		"API_BODY: ":                 {"BODY": "[%{[a}]"},
	} {
		if _, err := nodetest.NewWriter(t, Node, wrong, options{"URL": "http://127.0.0.1:1"}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBatches(t *testing.T) {
	const array, lines, allStored = "application/json ", "application/x-ndjson ", "stored stored stored"
	for _, c := range []struct {
		options       options
		answers, want string
	}{
		{options{"BATCH": "json_array"}, allStored, array + `[{"n":1,"to":"a"},{"n":2,"to":"a"},{"n":3,"to":"b"}] `},
		{options{"BATCH": "ndjson", "BODY": "{\n\"n\": %{n}}"}, allStored, lines + "{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n "},
		{options{"BATCH": "json_array", "BODY": "[%{n}]", "URL": "/%{to}"}, allStored, array + "[[1],[2]] " + array + "[[3]] "},
		{options{"BATCH": "json_array", "BODY": "[%{n}]", "HEADERS": `{To: "%{to}"}`}, allStored, array + "[[1],[2]] " + array + "[[3]] "},
		{options{"BATCH": "json_array", "BODY": "[%{n}]", "BATCH_MAX_EVENTS": "2"}, allStored, array + "[[1],[2]] " + array + "[[3]] "},
		{options{"BATCH": "json_array", "BODY": "[%{n}]", "BATCH_MAX_BYTES": "12"}, allStored, array + "[[1],[2]] " + array + "[[3]] "},
		{options{"BATCH": "json_array", "BODY": "[%{to}]"}, "stored stored rejected", array + `[["a"]] ` + array + `[["a"]] `},
		{options{"BATCH": "ndjson", "BODY": `["%{to}%{n}", %{to}1]`, "HEADERS": "{Content-Type: application/x-ndjson}"}, "rejected rejected rejected", ""},
		{options{"BATCH": "json_array", "BODY": "[%{n}],1"}, "rejected rejected rejected", ""},
	} {
		var got string
		answers, reasons := nodetest.Answers(t, start(t, c.options, func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `["b"]`) {
				w.WriteHeader(http.StatusBadRequest)
			} else {
				got += r.Header.Get("Content-Type") + " " + string(body) + " "
			}
		}), "{\"n\":1,\n\"to\":\"a\"}", `{"n":2,"to":"a"}`, `{"n":3,"to":"b"}`)
		if got != c.want || answers != c.answers {
			t.Errorf("%v gives %s (%s):\n got %q\nwant %q", c.options, answers, reasons, got, c.want)
		}
	}
	for _, wrong := range []options{{"BATCH_MAX_EVENTS": "2"}, {"BATCH": "ndjson", "CODEC": "line"}, {"BATCH": "ndjson", "METHOD": "get"}, {"BATCH": "ndjson", "BODY": "<a/>"}} {
		if _, err := nodetest.NewWriter(t, Node, wrong, options{"URL": "http://127.0.0.1"}); err == nil || !strings.Contains(err.Error(), "API_BATCH:") {
			t.Errorf("%v gives %v", wrong, err)
		}
	}
}
