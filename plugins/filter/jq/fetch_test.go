package jq_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// echo answers with the request, but for the headers that Go adds. /to?URL redirects, keeping the method.
func echo(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/to" {
		http.Redirect(w, r, r.URL.RawQuery, http.StatusTemporaryRedirect)
		return
	}
	for _, name := range []string{"User-Agent", "Accept-Encoding", "Content-Length"} {
		r.Header.Del(name)
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %v %s", r.Method, r.Header, body)
}

func TestLeoflowsFetchExample(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Response-Header"], w.Header()["Date"] = []string{"one", "two"}, nil
		echo(w, r)
	})
	out := run(t, `.api_response = fetch("`+address+`/internal-api"; {
		"method": "POST",
		"headers": {"Authorization": "Bearer abc", "X-Custom-Header": ["value 1", "value 2"]},
		"body": (. | tostring)
	})`, `{"id":1.10}`)
	const body = `POST map[Authorization:[Bearer abc] X-Custom-Header:[value 1 value 2]] {"id":1.10}`
	want := fmt.Sprintf(`{"api_response":{"body":%q,"headers":{"Content-Length":["%d"],"Content-Type":["text/plain; charset=utf-8"],`+
		`"X-Response-Header":["one","two"]},"status_code":200},"id":1.10}`, body, len(body))
	if string(out.Payload) != want {
		t.Errorf(" got %s\nwant %s", out.Payload, want)
	}
}

func TestFetch(t *testing.T) {
	here, there := serve(t, echo), serve(t, echo)
	missing := serve(t, http.NotFound)
	host := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host) })
	payload := fmt.Sprintf(`{"here":%q,"there":%q,"missing":%q,"host":%q}`, here, there, missing, host)
	const keys = `headers: {"Authorization": "a", "X-Api-Key": "k", "Accept": "*/*"}`
	for _, c := range []struct{ name, expression, want string }{
		{"no options", `fetch(.here).body`, "GET map[] "},
		{"null options", `fetch(.here; null).body`, "GET map[] "},
		{"a method in lower case", `fetch(.here; {method: "delete"}).body`, "DELETE map[] "},
		{"any status", `fetch(.missing).status_code | tostring`, "404"},
		{"the Host header", `fetch(.host; {headers: {host: "inner"}}).body`, "inner"},
		{"an error can be caught", `try fetch(1) catch "caught"`, "caught"},
		{"a redirect within the origin", `fetch(.here + "/to?/"; {method: "PUT", body: "b", headers: {"X-Api-Key": "k"}}).body | sub("Referer\\S+ "; "")`, "PUT map[X-Api-Key:[k]] b"},
		{"a redirect to another", `fetch(.here + "/to?" + .there; {` + keys + `}).body`, "GET map[Accept:[*/*]] "},
		{"a redirect within that other", `fetch(.here + "/to?" + .there + "/to?/"; {` + keys + `}).body`, "GET map[Accept:[*/*]] "},
		{"a body stays in its origin", `fetch(.here + "/to?" + .there; {method: "POST", body: "b"}).status_code | tostring`, "307"},
	} {
		var got string
		if out := run(t, c.expression, payload); json.Unmarshal(out.Payload, &got) != nil || got != c.want {
			t.Errorf("%s: got %s %s, want %q", c.name, out.Payload, out.Metadata, c.want)
		}
	}
}

func TestFetchFailsWithoutShowingCredentials(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/hangup":
			panic(http.ErrAbortHandler)
		case "/loop":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		case "/astray":
			w.Header().Set("Location", "/%zz?"+r.URL.RawQuery)
			w.WriteHeader(http.StatusFound)
		case "/file":
			http.Redirect(w, r, "file:///qzqz", http.StatusFound)
		case "/short":
			w.Header().Set("Content-Length", "10")
		case "/large":
			w.Header().Set("Content-Encoding", "gzip")
			compressed := gzip.NewWriter(w)
			_, _ = compressed.Write(make([]byte, 1001))
			_ = compressed.Close()
		default:
			t.Errorf("a request for %s was sent", r.URL)
		}
	})
	address = strings.Replace(address, "//", "//qzqz:qzqz@", 1)
	for arguments, want := range map[string]string{
		`. + "/hangup?key=qzqz"`:                "EOF",
		`. + "/loop?key=qzqz"`:                  "more than 10 redirects",
		`. + "/astray?key=qzqz"`:                "failed to parse Location header",
		`. + "/file"`:                           "unsupported protocol scheme",
		`. + "/short"`:                          "reading the response: unexpected EOF",
		`. + "/large"`:                          "the response would exceed the limit of 1000 bytes",
		`. + "/%zz"`:                            "the URL must be",
		`. + "/\r\nX: y"`:                       "the URL must be",
		`sub("http"; "ftp")`:                    "the URL must be",
		`"qzqz"`:                                "the URL must be",
		`.; {headers: {A: "qzqz\r\nB: c"}}`:     "invalid header field value",
		`.; {headers: {"A: qzqz\r\nB": "c"}}`:   "invalid header field name",
		`.; {headers: {A: {qzqz: 1}}}`:          "a header's value must be a string",
		`.; {headers: ["A: qzqz"]}`:             "headers must be an object",
		`.; {method: "GET /qzqz HTTP/1.1\r\n"}`: "method must be one word",
		`.; {body: {qzqz: 1}}`:                  "body must be a string",
		`.; {header: {A: "qzqz"}}`:              `unknown option "header"`,
		`.; "qzqz"`:                             "the options must be an object",
	} {
		mapper, log := newMapper(t, "fetch("+arguments+")", "NUMASTASH_MAX_RECORD_BYTES", "1000")
		reason := nodetest.Map(t, mapper, strconv.Quote(address))[0].Reason()
		if !strings.Contains(reason, want) || strings.Contains(reason+log.String(), "qzqz") {
			t.Errorf("fetch(%s) fails with %q, want %q and no credential", arguments, reason, want)
		}
	}
}

func TestFetchReusesItsConnection(t *testing.T) {
	address := strconv.Quote(serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RemoteAddr) }))
	mapper, _ := newMapper(t, "fetch(.).body")
	var clients []string
	for range 3 {
		clients = append(clients, nodetest.Payloads(nodetest.Map(t, mapper, address))...)
	}
	if clients = slices.Compact(clients); len(clients) != 1 || clients[0] == address {
		t.Errorf("the requests came from %q", clients)
	}
}

func TestFetchedBytesThatAreNotUTF8(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "[\"\xff\"]") })
	out := run(t, "fetch(.).body", strconv.Quote(address))
	if string(out.Payload) != `"[\"\\xFF\"]"` || !slices.Contains(out.Tags, event.CharsetFailure) {
		t.Errorf("got %s %q", out.Payload, out.Tags)
	}
}

func TestFetchEndsWithTheTimeout(t *testing.T) {
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	out := run(t, `try fetch(.) catch "caught"`, strconv.Quote(address), "JQ_TIMEOUT", "30ms")
	if reason := out.Reason(); reason != "jq: timed out after 30ms" {
		t.Errorf("got %s with the reason %q", out.Payload, reason)
	}
}

func TestFetchEndsWithTheNode(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	mapper, _ := newMapper(t, "fetch(.)", "JQ_TIMEOUT", "1h")
	if _, _, err := mapper.Map(ctx, nodetest.Messages(strconv.Quote(address))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
