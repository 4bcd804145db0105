package test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/plugins/filter/chain"
)

var accessChain = map[string]string{"CHAIN_STEPS": `
- grok: {match: {message: "%{COMBINEDAPACHELOG}"}}
- date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"]}
- mutate: {convert: {response: integer, bytes: integer}}`}

// BenchmarkAccessChain gives the time for one of the sample log's well-formed lines.
func BenchmarkAccessChain(b *testing.B) {
	lines := strings.Split(readFile(b, repository(b, "examples/access-log/access.log")), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasSuffix(line, `"`) })
	batch := nodetest.Messages(slices.Repeat(lines, 500)[:500]...)
	run := func(b *testing.B, mapAll func(context.Context, []event.Message) ([]event.Message, int, error)) {
		for done := 0; done < b.N; done += len(batch) {
			out, _, err := mapAll(b.Context(), batch)
			if check(b, err); len(out) != len(batch) || out[0].Failed() {
				b.Fatalf("got %d outputs, the first %s", len(out), out[0].Payload)
			}
		}
	}
	b.Run("in process", func(b *testing.B) {
		mapper := nodetest.Mapper(b, chain.Node, accessChain, plugins.Catalog()...)
		b.ResetTimer()
		run(b, mapper.Map)
	})
	b.Run("over the socket", func(b *testing.B) {
		mapper, err := harness.StartMap(b.Context(), command("map chain", accessChain))
		check(b, err)
		closeAtEnd(b, mapper)
		b.ResetTimer()
		run(b, mapper.Map)
	})
}
