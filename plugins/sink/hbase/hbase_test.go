package hbase

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

type options = map[string]string

func start(t *testing.T, server *testserver.HBase, more options) *node.Writer {
	sink, err := nodetest.NewWriter(t, Node, options{"ENDPOINT": server.URL, "TABLE": server.Table, "ROW_KEY": "%{id}", "COLUMNS": `{"d:a": a, "d:b": b}`}, more)
	if err != nil {
		t.Fatal(err)
	}
	return sink
}

func TestHBaseRows(t *testing.T) {
	server := testserver.NewHBase(t)
	sink, long := start(t, server, nil), strings.Repeat("x", 40_000)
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

func TestHBaseRejectsLargeCellsAlone(t *testing.T) {
	server := testserver.NewHBase(t)
	cell := func(id, size int) string { return fmt.Sprintf(`{"id":%d,"a":"%s"}`, id, strings.Repeat("x", size)) }
	for _, size := range []int{1500, 3000} {
		got, reasons := nodetest.Answers(t, start(t, server, nil), cell(1, 1), cell(2, size), cell(3, 1), cell(1, size), cell(3, 2))
		if rows := fmt.Sprint(server.Rows()); got != "stored rejected stored rejected stored" || rows != "map[1:map[d:a:x d:b:] 3:map[d:a:xx d:b:]]" {
			t.Errorf("%d bytes: %s, and the rows are %s: %s", size, got, rows, reasons)
		}
	}
}

func TestHBaseRejectsNothingForAWrongSetup(t *testing.T) {
	answering := func(status int, body string) options {
		return options{"ENDPOINT": new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }))}
	}
	for reason, wrong := range map[string]options{
		"404": {"TABLE": "other"}, "NoSuchColumnFamily": {"COLUMNS": `{"e:a": a}`},
		"Forbidden": answering(403, "Forbidden"), "Log in": answering(200, "<html>Log in"), "IllegalState": answering(400, "IllegalStateException"),
	} {
		sink := start(t, testserver.NewHBase(t), wrong)
		if got, reasons := nodetest.Answers(t, sink, `{"id":1,"a":1}`); got != "retry" || !strings.Contains(reasons, reason) || sink.Connect(t.Context()) == nil {
			t.Error(reason, got, reasons)
		}
	}
}

func TestHBaseTakesGzip(t *testing.T) {
	server := testserver.NewHBase(t)
	sink := start(t, server, options{"HTTP_COMPRESSION": "true"})
	got, reasons := nodetest.Answers(t, sink, `{"id":1,"a":2}`, `{"id":2,"a":"`+strings.Repeat("x", 3000)+`"}`)
	if rows := fmt.Sprint(server.Rows()); got != "stored rejected" || rows != "map[1:map[d:a:2 d:b:]]" || sink.Connect(t.Context()) != nil {
		t.Error(got, rows, reasons)
	}
}
