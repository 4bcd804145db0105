package opensearch_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

const withFailures = `
sources:
  log: {file: {path: "<dir>/access.log"}}
steps:
  - grok: {match: {message: "^<verb> %{INT:status:int}"}}
sinks:
  search: {opensearch: {hosts: ["<url>"], index: "<index>"}}
failures: {file: {path: "<dir>/dead.jsonl"}}
`

func TestAMendedPatternAndReplayIndexEveryLineOnce(t *testing.T) {
	server, dir := testserver.NewOpenSearch(t), t.TempDir()
	server.Create(1)
	testkit.WriteFile(t, dir, "access.log", "GET 200\nPUT 503\nPUT 503\n")
	numastash := func(command, verb, letters string) {
		t.Helper()
		yaml := strings.NewReplacer("<dir>", dir, "<verb>", verb, "<url>", server.URL, "<index>", server.Index).Replace(withFailures)
		if _, log, status := testkit.Run(t, command+" "+testkit.WriteFile(t, dir, "web.yaml", yaml)+letters, nil, ""); status != 0 {
			t.Fatal(log)
		}
	}
	numastash("run", "GET", "")
	all := []string{`{"message":"GET 200","status":200}`, `{"message":"PUT 503","status":503}`, `{"message":"PUT 503","status":503}`}
	testkit.Equal(t, "documents under the wrong pattern", sources(server), all[:1])
	for range 2 {
		numastash("replay", "%{WORD}", " "+dir+"/dead.jsonl")
		testkit.Equal(t, "documents after a replay", sources(server), all)
	}
	numastash("run", "%{WORD}", "")
	testkit.Equal(t, "documents after the whole file is read again", sources(server), all)
}
