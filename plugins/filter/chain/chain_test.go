package chain_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/date"
	"github.com/numastash/numastash/plugins/filter/drop"
	iffilter "github.com/numastash/numastash/plugins/filter/if"
	"github.com/numastash/numastash/plugins/filter/json"
	"github.com/numastash/numastash/plugins/filter/mutate"
)

// twice makes {"n":1} and {"n":2} of any event.
var twice = node.DefineFilter(node.Info{Name: "twice"}, func(struct{}, *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		for n := range int64(2) {
			payload := e.NewObject()
			payload.Put("n", e.NewInt(n+1))
			if _, err := e.Derive(payload); err != nil {
				return err
			}
		}
		return nil
	}), nil
})

var filters = []*node.Definition{date.Node, drop.Node, iffilter.Node, json.Node, mutate.Node, twice}

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", chain.Node, filters...)
}

func TestFailuresIncludeNestedSteps(t *testing.T) {
	steps := `[{if: a, then: [{json: }], else: [{if: b, then: [{date: {match: [t, UNIX]}}]}]}, {mutate: {on_failure: drop}}]`
	var tags []string
	for _, set := range nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": steps}, filters...).Failures() {
		tags = append(tags, set[0])
	}
	if want := []string{"_jsonparsefailure", "_dateparsefailure", "_iffailure", "_iffailure", "_chainfailure"}; !slices.Equal(tags, want) {
		t.Errorf("the failures are %q, want %q", tags, want)
	}
}

const (
	typicalSteps = `
- json: {remove_source: true}
- date: {match: [time, ISO8601, UNIX, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: time}
- mutate: {rename: {verb: method}, convert: {status: integer, ms: float}, lowercase: method, split: {via: ","}}
- if: '[status] < 500 and [method] in ["get", "put"] and [path] =~ /^\/api/ and [@timestamp] > "2020-01-01"'
  then:
    - mutate: {replace: {kind: "api-%{method}"}}`
	typicalEvent = `{"message":"{\"time\":\"09/Feb/2025:10:11:12 +0100\",\"verb\":\"GET\",\"path\":\"/api/a\",\"status\":\"200\",\"ms\":\"1.5\",\"via\":\"a,b\"}"}`
)

func TestTypicalStepsAllocateNothingForAnEvent(t *testing.T) {
	mapper := nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": typicalSteps}, filters...)
	want := `{"path":"/api/a","status":200,"ms":1.5,"via":["a","b"],"@timestamp":"2025-02-09T09:11:12.000Z","method":"get","kind":"api-get"}`
	if got := nodetest.Payloads(nodetest.Map(t, mapper, typicalEvent))[0]; got != want {
		t.Fatalf("got %s", got)
	}
	// Without the pattern, whose pooled state the race detector discards at random.
	mapper = nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": strings.Replace(typicalSteps, `=~ /^\/api/`, `!= ""`, 1)}, filters...)
	batch := nodetest.Messages(slices.Repeat([]string{typicalEvent}, 1000)...)
	if n := testing.AllocsPerRun(5, func() { _, _, _ = mapper.Map(t.Context(), batch) }); n > 200 {
		t.Errorf("%v allocations for %d events", n, len(batch))
	}
}

func BenchmarkTypicalSteps(b *testing.B) {
	mapper := nodetest.Mapper(b, chain.Node, map[string]string{"CHAIN_STEPS": typicalSteps}, filters...)
	batch := nodetest.Messages(slices.Repeat([]string{typicalEvent}, 500)...)
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := mapper.Map(b.Context(), batch); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(batch)), "ns/event")
}
