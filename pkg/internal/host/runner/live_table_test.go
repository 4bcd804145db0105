package runner

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/builtin"
	"github.com/numastash/numastash/pkg/node"
)

// behind gives one batch, and has much more to read.
type behind struct{ isDone bool }

func (b *behind) Read(context.Context, int, time.Duration) (node.Batch, error) {
	if b.isDone {
		return node.Batch{}, io.EOF
	}
	b.isDone = true
	return node.Batch{Messages: make([]event.Message, 600), Ack: func() {}}, nil
}

func (*behind) Stop()          {}
func (*behind) Retries() int64 { return 1 }

func (*behind) MeasureBacklog() node.Backlog {
	return node.Backlog{Events: 5, Bytes: 20e6, Lag: 61500 * time.Millisecond}
}

func TestTheLiveTableJoinsShardsAndForgetsOldRates(t *testing.T) {
	sink := &flow.Stage{Name: "out", Sink: builtin.Blackhole{}}
	run := &Run{Stages: []*flow.Stage{
		{Name: "in", Source: &behind{}, Edges: []flow.Edge{{To: sink}}}, {Name: "in", Source: &behind{}, Edges: []flow.Edge{{To: sink}}}, sink,
	}}
	start := time.Now()
	table := run.NewLiveTable(start)
	if err := flow.Run(t.Context(), t.Context(), run.Stages); err != nil {
		t.Fatal(err)
	}
	const want = `VERTEX     IN    OUT  OUT/S  FAILED  RETRIES  BACKLOG   LAG
in      1,200  1,200    600       0        2    40 MB  1m1s
out     1,200  1,200    600       0`
	for _, c := range []struct {
		after time.Duration
		rate  string
	}{{2 * time.Second, "600"}, {4 * time.Second, "300"}, {8 * time.Second, "  0"}} {
		if got := strings.Join(table.Lines(start.Add(c.after)), "\n"); got != strings.ReplaceAll(want, "600", c.rate) {
			t.Errorf("after %s, want the rate %s in\n%s", c.after, c.rate, got)
		}
	}
}
