package trace_test

import (
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/diff"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

const counting = `
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: p}
spec:
  vertices:
    - {name: in, source: {udsource: {container: {image: i, args: [source, stdin]}}}}
    - name: parse
      udf:
        container:
          image: i
          args: [map, chain]
          env:
            - {name: TOKEN, value: a-secret-token}
            - {name: CHAIN_STEPS, value: '[grok: {match: {message: "%{INT:n:int}"}}, mutate: {replace: {token: "${TOKEN}"}}]'}
    - name: gather
      udf:
        container: {image: i, args: [reduce, combine]}
        groupBy: {window: {session: {timeout: 1h}}, storage: {emptyDir: {}}}
    - {name: out, sink: {log: {}}}
  edges:
    - {from: in, to: parse}
    - {from: parse, to: gather, conditions: {tags: {operator: not, values: [_failure]}}}
    - {from: parse, to: out, conditions: {tags: {values: [_failure]}}}
    - {from: gather, to: out}
`

func run(t testing.TB, lines []string, yield func(*trace.Trace) error) error {
	p, err := pipeline.One(pipeline.Parse([]pipeline.File{{Name: "p", Text: []byte(counting)}}, pipeline.Options{Catalog: plugins.Catalog()}))
	if err != nil {
		t.Fatal(err)
	}
	host := node.Host{Catalog: plugins.Catalog(), Variables: config.NewVariables(nil, nil), Log: slog.New(slog.DiscardHandler)}
	return trace.Run(t.Context(), p, host, p.Vertex("in"), node.Sample{Items: lines}, yield)
}

func numbers(count int) (lines []string) {
	for i := range count {
		lines = append(lines, strconv.Itoa(i))
	}
	return lines
}

func TestEachEventHasItsOwnPath(t *testing.T) {
	var traces []*trace.Trace
	err := run(t, append(numbers(1000), "none"), func(one *trace.Trace) error {
		traces = append(traces, one)
		return nil
	})
	if err != nil || len(traces) != 1002 {
		t.Fatalf("%d traces: %v", len(traces), err)
	}
	for i, one := range traces[:1000] {
		parse := one.Visit.Outputs[0].Routes[0].Next
		steps, routes := parse.Work.Steps[0].Steps, parse.Outputs[0].Routes
		changes := slices.Concat(steps[0].Effects[0].Changes, steps[1].Effects[0].Changes)
		want := []diff.Change{{Field: "n", After: strconv.Itoa(i)}, {Field: "token", After: `"${TOKEN}"`}}
		if one.Number != i+1 || !slices.Equal(changes, want) || !routes[0].Next.IsWindowed || routes[1].IsTaken {
			t.Fatalf("trace %d is number %d, with the changes %v and the routes %v", i, one.Number, changes, routes)
		}
	}
	parse := traces[1000].Visit.Outputs[0].Routes[0].Next
	if grok := parse.Work.Steps[0].Steps[0]; grok.Failure != "no pattern matches message" || !parse.Outputs[0].Routes[1].IsTaken {
		t.Errorf("the failure is %q, and its routes are %v", grok.Failure, parse.Outputs[0].Routes)
	}
	if result := traces[1001]; result.Number != 0 || result.Visit.Vertex != "gather" || result.WindowEnd.IsZero() {
		t.Errorf("the last trace is %+v", result)
	}
}

func TestAnErrorOfTheReaderEndsTheRun(t *testing.T) {
	enough, calls := errors.New("enough"), 0
	err := run(t, numbers(1000), func(*trace.Trace) error {
		calls++
		return enough
	})
	if !errors.Is(err, enough) || calls != 1 {
		t.Errorf("after %d calls: %v", calls, err)
	}
}
