package flow_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// script is a source with the partitions a and b, or only a. Its step a5 is an event in a at second 5,
// anow one of the present, 3s a silence, and ? tells how many windows have closed.
type script struct {
	steps      []string
	partitions []int32
	reducer    *flow.Stage
	closed     []int64
}

func (s *script) Read(_ context.Context, _ int, timeout time.Duration) (node.Batch, error) {
	if len(s.steps) == 0 {
		return node.Batch{}, io.EOF
	}
	step := s.steps[0]
	if silence, err := time.ParseDuration(step); err == nil && silence > 0 {
		time.Sleep(timeout)
		s.steps[0] = (silence - timeout).String()
		return node.Batch{}, nil
	}
	if s.steps = s.steps[1:]; step == "?" {
		s.closed = append(s.closed, s.reducer.Counts().Out)
	}
	if step[0] < 'a' {
		return node.Batch{}, nil
	}
	at := time.Now()
	if second, err := time.ParseDuration(step[1:] + "s"); err == nil {
		at = time.Unix(0, 0).Add(second)
	}
	return node.Batch{Messages: []event.Message{{Payload: []byte("1"), EventTime: at}}, Partition: int32(step[0] - 'a'), Ack: func() {}}, nil
}

func (s *script) Partitions() ([]int32, int32) { return s.partitions, int32(len(s.partitions)) }

func (*script) Stop() {}

var one = node.DefineReducer(node.Info{Name: "one"}, func(struct{}, *node.Setup) (node.Reducer, error) {
	return node.Holding(node.TableFunc(func(_ context.Context, _ *node.Table, out *node.Results) error { return out.Emit(out.New()) })), nil
})

func TestWatermarks(t *testing.T) {
	idles := flow.Timing{IdleAfter: 5 * time.Second, IdleIncrement: time.Hour}
	starts := idles
	starts.IdleStart = 20 * time.Second
	for name, c := range map[string]struct {
		timing             flow.Timing
		steps, closed, log string
		late               int64
		sinkIsDownFor      time.Duration
	}{
		"one partition":                   {steps: "a0 a10 a25 1s ? a24", closed: "[2]", late: 1},
		"the slowest partition counts":    {steps: "a0 a10 a25 1s ? b1 b11 1s ? b30 1s ?", closed: "[0 1 2]"},
		"a silent one holds all windows":  {steps: "a0 40s a25 1s ? b0", closed: "[0]", log: "partition=1"},
		"unless it is taken for idle":     {timing: idles, steps: "b0 a0 3s a15 3s a25 1s ? b40", closed: "[2]"},
		"an empty one is never idle":      {timing: idles, steps: "a0 3s a15 40s a25 1s ? b40", closed: "[0]", log: "initSourceDelay"},
		"until its delay has passed":      {timing: starts, steps: "a0 3s a15 15s ? 15s ? bnow", closed: "[0 2]"},
		"a stall is not a silence":        {timing: idles, steps: "a0 b0 a10 b10 a20 a30 a40 a50 a60 a70 a80 a90 1s b11", closed: "[]", sinkIsDownFor: time.Minute},
		"idle time is not that of a wait": {timing: idles, steps: "anow 1s anow 20s anow", closed: "[]", sinkIsDownFor: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log strings.Builder
				logger, stored := slog.New(slog.NewTextHandler(&log, nil)), &store{gate: make(chan struct{})}
				out := sink(stored)
				reduction := nodetest.Reduction(t, one, nil)
				windows := window.NewSet(window.Shape{Length: 10 * time.Second, Slide: 10 * time.Second}, reduction)
				reducer := &flow.Stage{Name: "fold", Reducer: &flow.Reducer{Windows: windows, Node: reduction, Log: logger}, Edges: []flow.Edge{{To: out}}}
				input := &script{steps: strings.Fields(c.steps), partitions: []int32{0}, reducer: reducer}
				if strings.Contains(c.steps, "b") {
					input.partitions = []int32{0, 1}
				}
				in := &flow.Stage{Name: "in", Source: input, BatchSize: 1, ReadTimeout: time.Second, Timing: c.timing, Edges: []flow.Edge{{To: reducer}}}
				in.Timing.Unbounded, in.Timing.IdleStep = true, 5*time.Second
				in.Timing.Log = logger
				time.AfterFunc(c.sinkIsDownFor, func() { close(stored.gate) })
				if err := flow.Run(t.Context(), t.Context(), []*flow.Stage{in, reducer, out}); err != nil {
					t.Fatal(err)
				}
				if closed, late := fmt.Sprint(input.closed), reducer.Counts().Late; closed != c.closed || late != c.late {
					t.Errorf("%s windows had closed and %d events were late, want %s and %d", closed, late, c.closed, c.late)
				}
				if !strings.Contains(log.String(), c.log) || c.log == "" && log.Len() > 0 {
					t.Errorf("the log is %q, want %q", &log, c.log)
				}
			})
		})
	}
}
