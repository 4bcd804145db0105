// Package conformance is the suite that every source and sink passes. It drives a node as a real
// process through the SDK's sockets, so it serves for a node of your own too.
//
// Records are the texts "0", "1", "2", … A source may give each as it is or as the field message,
// and so may a sink store it.
package conformance

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/harness"
)

// Outage cuts a server off. A *testserver.Gate is one.
type Outage interface {
	SetDown(down bool)
	// DownAfter goes down once the server has sent so many more bytes.
	DownAfter(bytes int)
}

// How long anything may take that should happen, and how long to look for what should not.
const (
	timeout   = 90 * time.Second
	shortWait = 400 * time.Millisecond
)

// runAtOnce does without t.Parallel, which allows one scenario for each core although they mostly wait.
func runAtOnce[Driver any](t *testing.T, scenarios map[string]func(Driver), newDriver func(*testing.T) Driver) {
	var all sync.WaitGroup
	for name, scenario := range scenarios {
		all.Go(func() { t.Run(name, func(t *testing.T) { scenario(newDriver(t)) }) })
	}
	all.Wait()
}

func records(from, to int) []string {
	var texts []string
	for n := from; n < to; n++ {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}

func numberOf(t *testing.T, record string) int {
	t.Helper()
	var wrapped struct{ Message string }
	if json.Unmarshal([]byte(record), &wrapped) == nil {
		record = wrapped.Message
	}
	n, err := strconv.Atoi(strings.TrimSpace(record))
	if err != nil {
		t.Fatalf("%.200q is not one of the records", record)
	}
	return n
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prepare adds variables to a command, and has its log shown if the test fails.
func prepare(t *testing.T, command harness.Command, variables map[string]string) harness.Command {
	env := map[string]string{}
	maps.Copy(env, command.Env)
	maps.Copy(env, variables)
	command.Env, command.Stderr = env, t.Output()
	return command
}
