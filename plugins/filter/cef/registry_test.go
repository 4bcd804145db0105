package cef_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/cef"
)

// standIn is a registry whose subject "fire/wall" has the versions 1 and 2, with the ids 257 and 258.
type standIn struct {
	latest, requests atomic.Int32
	outage           atomic.Int32 // how many more requests fail, each in another way
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	user, password, _ := r.BasicAuth()
	if left := s.outage.Add(-1); left >= 0 || user != "key" || password != "hunter2" {
		w.WriteHeader([]int{401, 200, 404, 503}[max(left, 0)%4])
		fmt.Fprint(w, password, " ", r.Header.Get("Authorization"))
		return
	}
	reply := func(field string) {
		_ = json.NewEncoder(w).Encode(variables{"schema": `{"type":"record","name":"r","fields":[{"name":"` + field + `","type":"int"}]}`})
	}
	switch strings.Replace(r.URL.EscapedPath(), "latest", fmt.Sprint(s.latest.Load()), 1) {
	case "/subjects/fire%2Fwall/versions/1", "/schemas/ids/257":
		reply("spt")
	case "/subjects/fire%2Fwall/versions/2", "/schemas/ids/258":
		reply("dpt")
	case "/schemas/ids/1":
		fmt.Fprint(w, `{"schemaType":"PROTOBUF","schema":"message A {}"}`)
	case "/schemas/ids/2":
		fmt.Fprint(w, `{"schema":"\"string\""}`)
	default:
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"error_code":40403,"message":"not found"}`)
	}
}

func withRegistry(t *testing.T, more variables) (*node.Mapper, *standIn, *bytes.Buffer) {
	t.Helper()
	registry, log := &standIn{}, &bytes.Buffer{}
	registry.latest.Store(2)
	server := httptest.NewServer(registry)
	t.Cleanup(server.Close)
	all := variables{"CEF_SCHEMA_REGISTRY_URL": server.URL, "CEF_SCHEMA_REGISTRY_USERNAME": "key", "CEF_SCHEMA_REGISTRY_PASSWORD": "hunter2"}
	maps.Copy(all, more)
	host := node.Host{Variables: config.NewVariables(all, nil), Log: slog.New(slog.NewTextHandler(log, nil))}
	mapper, err := host.NewMapper(cef.Node)
	if err != nil {
		t.Fatal(err)
	}
	return mapper, registry, log
}

const ports = header + "spt=1 dpt=2"

func TestSchemasFromARegistry(t *testing.T) {
	fromEvent := variables{"CEF_SCHEMA_NAME": "%{s}", "CEF_SCHEMA_VERSION": "%{v}", "CEF_REMOVE_FIELD": "[s, v]"}
	for _, c := range []struct {
		with       variables
		in, want   string
		unanswered bool
	}{
		{with: variables{"CEF_SCHEMA_NAME": "fire/wall"}, in: ports, want: `{"dpt":2}`},
		{with: variables{"CEF_SCHEMA_NAME": "fire/wall", "CEF_SCHEMA_VERSION": "1"}, in: ports, want: `{"spt":1}`},
		{with: fromEvent, in: `{"s":"fire/wall","v":1,"message":"` + ports + `"}`, want: `{"spt":1}`},
		{with: fromEvent, in: `{"s":"..","v":1,"message":"` + ports + `"}`, want: "cannot be a subject", unanswered: true},
		{with: fromEvent, in: `{"s":"a","v":"1/x","message":"` + ports + `"}`, want: "nor latest", unanswered: true},
		{with: variables{"CEF_SCHEMA_NAME": "other", "CEF_INVALID_MESSAGE_FIELD": "bad"}, in: ports, want: `"other", version latest, does not exist`},
		{with: variables{"CEF_RAW_MESSAGE_FIELD": "raw"}, in: "\x00\x00\x00\x01\x01" + ports, want: `{"spt":1,"raw":"` + ports + `"}`},
		{in: "\x00\x00\x00\x01\x02" + ports, want: `{"dpt":2}`},
		{in: "\x00\x00\x00\x00\x01" + ports, want: "schema 1 is in PROTOBUF"},
		{in: "\x00\x00\x00\x00\x02" + ports, want: "schema 2 is refused"},
		{in: ports, want: "set SCHEMA_NAME", unanswered: true},
	} {
		mapper, registry, _ := withRegistry(t, c.with)
		out := nodetest.Map(t, mapper, c.in, c.in)[1]
		if string(out.Payload) != c.want && (!out.Failed() || !strings.Contains(out.Reason(), c.want)) {
			t.Errorf("%q gives %s %s, want %s", c.in, out.Payload, out.Metadata, c.want)
		}
		if asked := registry.requests.Load(); asked > 1 || (asked == 0) != c.unanswered {
			t.Errorf("%q made %d requests", c.in, asked)
		}
	}
}

func TestAnOutageTagsNothing(t *testing.T) {
	mapper, registry, log := withRegistry(t, variables{"CEF_SCHEMA_NAME": "fire/wall", "CEF_SCHEMA_REFRESH": "1ns"})
	for _, step := range []struct {
		latest, outage int32
		want           string
	}{{1, 4, `{"spt":1}`}, {2, 1000, `{"spt":1}`}, {2, 0, `{"dpt":2}`}} {
		registry.latest.Store(step.latest)
		registry.outage.Store(step.outage)
		if out := nodetest.Map(t, mapper, ports)[0]; string(out.Payload) != step.want {
			t.Errorf("%+v gives %s %s", step, out.Payload, out.Metadata)
		}
	}
	if text := log.String(); !strings.Contains(text, "503") || strings.Contains(text, "hunter2") || strings.Contains(text, "Basic") {
		t.Errorf("the log is %s", text)
	}
}

func TestWrongCredentialsEndARunAtOnce(t *testing.T) {
	mapper, registry, _ := withRegistry(t, variables{"CEF_SCHEMA_NAME": "fire/wall", "CEF_SCHEMA_REGISTRY_PASSWORD": "wrong", "NUMASTASH_GIVE_UP_AFTER": "1m"})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if _, _, err := mapper.Map(ctx, nodetest.Messages(ports)); !strings.Contains(fmt.Sprint(err), "401") || registry.requests.Load() != 1 {
		t.Errorf("%v, after %d requests", err, registry.requests.Load())
	}
}

func TestAWaitEnds(t *testing.T) {
	with := variables{"CEF_SCHEMA_NAME": "fire/wall", "CEF_SCHEMA_REGISTRY_PASSWORD": "wrong"}
	mapper, _, _ := withRegistry(t, with)
	stopping, stop := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer stop()
	if out, _, err := mapper.Map(stopping, nodetest.Messages(ports)); err == nil {
		t.Errorf("a stop gave %q, and not the event back to its source", nodetest.Payloads(out))
	}
	with["CEF_SCHEMA_TIMEOUT"] = "30ms"
	mapper, _, _ = withRegistry(t, with)
	if out := nodetest.Map(t, mapper, ports)[0]; !strings.Contains(string(out.Payload), ports) || !strings.Contains(out.Reason(), "SCHEMA_TIMEOUT") {
		t.Errorf("a timeout gave %s %s", out.Payload, out.Metadata)
	}
}
