// Package nodetest runs a node's test cases, which are data. A reducer's are [WindowCase]s, and a filter's these:
//
//   - name: what the case shows
//     settings: {match: {message: "%{INT:n}"}}  # as in a chain's step
//     variables: {NUMASTASH_NOW: 2026-01-01}    # optional
//     in: '{"message":"n=1"}'                   # the payload
//     out: '{"message":"n=1","n":"1"}'          # the exact payload, or a list of them; [] for none
//     tags: [a]                                 # each output's exact Numaflow tags; default none
//     keys: [k]                                 # each output's Numaflow keys; default none
//     metadata: '{"a":1}'                       # optional: the exact @metadata
//     reason: no pattern                        # optional: part of [@metadata][error]
//     sealed: true                              # in place of out: the input leaves sealed
//   - name: wrong settings
//     settings: {match: 1}
//     refused: ["match: ", is not a map]       # parts of the error
package nodetest

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/masking"
	"github.com/numastash/numastash/pkg/node"
)

// Case is one entry of a file of cases.
type Case struct {
	Name      string
	Settings  config.Block
	Variables map[string]string
	In        string
	Out       config.List[string]
	Tags      []string
	Keys      []string
	Metadata  string
	Reason    string
	Sealed    bool
	Refused   config.List[string]
}

// EventTime is the event time of every case's input.
var EventTime = time.Date(2026, time.March, 4, 5, 6, 7, 0, time.UTC)

// Run runs the cases in a file. The other nodes are for filters that run steps.
func Run(t *testing.T, path string, filter *node.Definition, others ...*node.Definition) {
	t.Helper()
	for _, c := range readCases[Case](t, path) {
		t.Run(c.Name, func(t *testing.T) { c.run(t, filter, append(others, filter)) })
	}
}

func readCases[C any](t *testing.T, path string) (cases []C) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&cases); err != nil || len(cases) == 0 {
		t.Fatalf("%s has no cases: %v", path, err)
	}
	return cases
}

// start starts a vertex that was made without an error, and closes it after the test.
func start(tb testing.TB, vertex node.Vertex, err error) error {
	if err != nil {
		return err
	}
	tb.Cleanup(func() {
		if err := vertex.Close(); err != nil {
			tb.Error(err)
		}
	})
	return vertex.Start()
}

// checkSettings reports whether the case goes on to its events.
func checkSettings(t *testing.T, err error, refused, out []string) bool {
	for _, part := range refused {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the settings gave the error %v, want one with %q", err, part)
		}
	}
	if refused == nil && err != nil {
		t.Fatalf("the settings were refused: %v", err)
	}
	if refused == nil && out == nil {
		t.Fatal("the case has neither out nor refused")
	}
	return refused == nil
}

func (c *Case) run(t *testing.T, filter *node.Definition, catalog node.Catalog) {
	host := node.Host{Variables: config.NewVariables(c.Variables, nil), Catalog: catalog}
	mapper, err := host.NewStepMapper(filter, c.Settings)
	err = start(t, mapper, err)
	if c.Sealed {
		c.Out = []string{c.In}
	}
	if !checkSettings(t, err, c.Refused, c.Out) {
		return
	}
	if mapper.KeepsNothing() {
		mapAndOverwrite(t, mapper, c.In)
	}
	outputs := Map(t, mapper, c.In)
	for i := 0; c.Sealed && i < len(outputs); i++ {
		contents := Unseal(t, mapper, outputs[i].Payload)
		if contents == nil {
			t.Fatalf("%s is not sealed", outputs[i].Payload)
		}
		outputs[i].Payload = contents.Payload
	}
	if got := Payloads(outputs); !slices.Equal(got, c.Out) {
		t.Errorf("payloads:\n got %s\nwant %s", got, c.Out)
	}
	for i := range outputs {
		c.checkEnvelope(t, &outputs[i])
	}
}

// mapAndOverwrite spoils whatever a filter has kept of an event against its word.
func mapAndOverwrite(t *testing.T, mapper *node.Mapper, payload string) {
	in := Messages(payload)
	_, _, err := mapper.Map(t.Context(), in)
	check(t, err)
	clear(in[0].Payload)
}

func (c *Case) checkEnvelope(t *testing.T, m *event.Message) {
	if !slices.Equal(m.Tags, c.Tags) {
		t.Errorf("tags are %q, want %q (metadata: %s)", m.Tags, c.Tags, m.Metadata)
	}
	if !slices.Equal(m.Keys, c.Keys) {
		t.Errorf("keys are %q, want %q", m.Keys, c.Keys)
	}
	if c.Metadata != "" && string(m.Metadata) != c.Metadata {
		t.Errorf("metadata is %s, want %s", m.Metadata, c.Metadata)
	}
	if reason := m.Reason(); !strings.Contains(reason, c.Reason) {
		t.Errorf("the reason is %q, want one with %q", reason, c.Reason)
	}
}

// Mapper makes a filter from variables, for tests and benchmarks that are not plain cases.
func Mapper(tb testing.TB, filter *node.Definition, variables map[string]string, others ...*node.Definition) *node.Mapper {
	tb.Helper()
	host := node.Host{Variables: config.NewVariables(variables, nil), Catalog: append(others, filter)}
	mapper, err := host.NewMapper(filter)
	check(tb, start(tb, mapper, err))
	return mapper
}

// Map returns what a filter makes of the payloads.
func Map(tb testing.TB, mapper *node.Mapper, payloads ...string) []event.Message {
	tb.Helper()
	out, _, err := mapper.Map(tb.Context(), Messages(payloads...))
	check(tb, err)
	return out
}

// Unseal opens a payload that a filter has sealed. For any other it returns nil.
func Unseal(tb testing.TB, mapper *node.Mapper, payload []byte) *masking.Contents {
	tb.Helper()
	key, err := mapper.SealKeys()[0](tb.Context())
	check(tb, err)
	contents, err := masking.Unseal([][]byte{key}, payload)
	check(tb, err)
	return contents
}

// Messages returns a message for each payload.
func Messages(payloads ...string) []event.Message {
	messages := make([]event.Message, len(payloads))
	for i, payload := range payloads {
		messages[i] = event.Message{Payload: []byte(payload), EventTime: EventTime}
	}
	return messages
}

// Payloads returns each message's payload.
func Payloads(messages []event.Message) []string {
	payloads := make([]string, len(messages))
	for i := range messages {
		payloads[i] = string(messages[i].Payload)
	}
	return payloads
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
