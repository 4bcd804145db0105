package hbase

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/testserver"
)

type options = map[string]string

func start(t *testing.T, endpoint string, more options) *node.Writer {
	sink, err := nodetest.NewWriter(t, Node, options{"ENDPOINT": endpoint, "TABLE": "ns:t", "ROW_KEY": "%{id}", "COLUMNS": `{"d:a": a, "d:b": b}`}, more)
	if err != nil {
		t.Fatal(err)
	}
	return sink
}

func TestRows(t *testing.T) {
	server := testserver.NewHBase(t)
	sink, long := start(t, server.URL, nil), strings.Repeat("x", 40_000)
	got, reasons := nodetest.Answers(t, sink,
		`{"id":1,"a":"old","b":"old"}`, `{"id":1,"a":1.10}`, `{"id":"a/b*","a":{"x":[1]},"b":null}`, `{"id":"a/b*","a":"`+long+`"}`,
		`{"id":"","a":1}`, `{"id":2}`, `{"id":"`+long+`","a":1}`, `{"id":3,"b":true}`)
	if got != "stored stored stored rejected rejected rejected rejected stored" || sink.Connect(t.Context()) != nil {
		t.Error(got, reasons)
	}
	if rows := fmt.Sprint(server.Rows()); rows != `map[1:map[d:a:1.10 d:b:] 3:map[d:a: d:b:true] a/b*:map[d:a:{"x":[1]} d:b:]]` {
		t.Error(rows)
	}
}

func TestFaultsOfTheSetupRejectNothing(t *testing.T) {
	answering := func(status int, body string) options {
		return options{"ENDPOINT": new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }))}
	}
	for reason, wrong := range map[string]options{
		"404": {"TABLE": "other"}, "NoSuchColumnFamily": {"COLUMNS": `{"e:a": a}`},
		"Forbidden": answering(403, "Forbidden"), "Log in": answering(200, "<html>Log in"), "IllegalState": answering(400, "IllegalStateException"),
	} {
		sink := start(t, testserver.NewHBase(t).URL, wrong)
		if got, reasons := nodetest.Answers(t, sink, `{"id":1,"a":1}`); got != "retry" || !strings.Contains(reasons, reason) || sink.Connect(t.Context()) == nil {
			t.Error(reason, got, reasons)
		}
	}
}
