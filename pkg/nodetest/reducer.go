package nodetest

import (
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// WindowCase is one entry of a file of a reducer's cases:
//
//   - name: what the case shows
//     settings: {by: n}                                   # as in a chain's step
//     in: ['{"n":2}', '{"n":1}', '{"n":[]}']              # one window; a second apart, from EventTime on
//     out: ['{"n":1}', '{"n":2}']                         # the exact results, in order; [] for none
//     tags: [a]                                           # each result's exact Numaflow tags; default none
//     failed: ['{"n":[],"tags":["_reducefailure"]}']      # the exact failures, in any order; default none
//     reason: is an array                                 # part of each failure's [@metadata][error]
//
// Each case also runs as sessions that get their events last to first and then merge, which must change nothing.
type WindowCase struct {
	Name            string
	Settings        config.Block
	Variables       map[string]string
	In, Out, Failed config.List[string]
	Tags            []string
	Reason          string
	Refused         config.List[string]
}

// RunReducer runs the cases in a file.
func RunReducer(t *testing.T, path string, reducer *node.Definition) {
	t.Helper()
	for _, c := range readCases[WindowCase](t, path) {
		t.Run(c.Name, func(t *testing.T) {
			host := node.Host{Catalog: Catalog(), Variables: config.NewVariables(c.Variables, nil)}
			reduction, err := host.NewStepReduction(reducer, c.Settings)
			if checkSettings(t, start(t, reduction, err), c.Refused, c.Out) {
				c.check(t, "one window", Reduce(t, reduction, c.In...))
				c.check(t, "merged sessions", ReduceInSessions(t, reduction, 3, c.In...))
			}
		})
	}
}

func (c *WindowCase) check(t *testing.T, how string, outputs []event.Message) {
	var results, failed []string
	for i := range outputs {
		m := &outputs[i]
		if m.Failed() {
			failed = append(failed, string(m.Payload))
		} else {
			results = append(results, string(m.Payload))
		}
		if !m.Failed() && !slices.Equal(m.Tags, c.Tags) {
			t.Errorf("%s: tags are %q, want %q", how, m.Tags, c.Tags)
		}
		if m.Failed() && !strings.Contains(m.Reason(), c.Reason) {
			t.Errorf("%s: the reason is %q, want one with %q", how, m.Reason(), c.Reason)
		}
	}
	if !slices.Equal(results, c.Out) {
		t.Errorf("%s: results:\n got %s\nwant %s", how, results, c.Out)
	}
	slices.Sort(failed)
	if !slices.Equal(failed, slices.Sorted(slices.Values(c.Failed))) {
		t.Errorf("%s: failures:\n got %s\nwant %s", how, failed, c.Failed)
	}
}

// Reduction makes a reducer from variables, for tests and benchmarks that are not plain cases.
func Reduction(tb testing.TB, reducer *node.Definition, variables map[string]string) *node.Reduction {
	tb.Helper()
	host := node.Host{Catalog: Catalog(), Variables: config.NewVariables(variables, nil)}
	reduction, err := host.NewReduction(reducer)
	check(tb, start(tb, reduction, err))
	return reduction
}

// Reduce returns all that a reducer makes of one window. It starts at [EventTime], and has a second for each payload.
func Reduce(tb testing.TB, reduction *node.Reduction, payloads ...string) []event.Message {
	tb.Helper()
	return reduce(tb, reduction, 1, slices.All(payloads), len(payloads))
}

// ReduceInSessions is [Reduce] with the events dealt out, last to first, to sessions that then merge.
func ReduceInSessions(tb testing.TB, reduction *node.Reduction, sessions int, payloads ...string) []event.Message {
	tb.Helper()
	return reduce(tb, reduction, sessions, slices.Backward(payloads), len(payloads))
}

func reduce(tb testing.TB, reduction *node.Reduction, sessions int, payloads iter.Seq2[int, string], count int) (out []event.Message) {
	emit := func(m event.Message) error { //nolint:unparam // the contract has an error
		out = append(out, m)
		return nil
	}
	span := node.Window{Start: EventTime, End: EventTime.Add(time.Duration(count) * time.Second)}
	windows := make([]node.OpenWindow, sessions)
	for i := range windows {
		windows[i] = reduction.Open(span)
	}
	for i, payload := range payloads {
		m := event.Message{Payload: []byte(payload), EventTime: EventTime.Add(time.Duration(i) * time.Second)}
		check(tb, windows[i%sessions].Add(tb.Context(), span, &m, emit))
	}
	for _, other := range slices.Backward(windows[1:]) {
		check(tb, windows[0].Merge(tb.Context(), other, emit))
	}
	check(tb, windows[0].Close(tb.Context(), emit))
	return out
}
