package builtin

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/node"
)

// Blackhole discards.
type Blackhole struct{}

// Write takes every message.
func (Blackhole) Write(_ context.Context, batch []event.Message) ([]node.Result, error) {
	return make([]node.Result, len(batch)), nil
}

// Log prints each message in the words of Numaflow's log sink.
type Log struct {
	Vertex  string
	Output  io.Writer
	written int
}

// Write prints a line for each message.
func (l *Log) Write(_ context.Context, batch []event.Message) ([]node.Result, error) {
	var lines []byte
	for i := range batch {
		m := &batch[i]
		var headers []string
		for _, name := range slices.Sorted(maps.Keys(m.Headers)) {
			headers = append(headers, name+": "+m.Headers[name])
		}
		lines = fmt.Appendf(lines, "(%s) Payload - %s Keys - %s EventTime - %d Headers - %s ID - %s-%d\n",
			l.Vertex, m.Payload, strings.Join(m.Keys, ","), m.EventTime.UnixMilli(), strings.Join(headers, ", "), l.Vertex, l.written)
		l.written++
	}
	err := durable.Append(l.Output, lines)
	return make([]node.Result, len(batch)), err
}
