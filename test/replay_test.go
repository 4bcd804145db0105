package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/test/testkit"
)

// buffer drives a reducer, and keeps the outputs that Numaflow's deduplication lets through.
type buffer struct {
	*harness.Reducer
	t        *testing.T
	payloads []string
}

func startBuffer(t *testing.T, c harness.Command, at wire.Endpoint) *buffer {
	t.Parallel()
	reducer, err := harness.StartReducer(t.Context(), c, at)
	testkit.Check(t, err)
	closeAtEnd(t, reducer)
	return &buffer{Reducer: reducer, t: t}
}

func (b *buffer) emit(m event.Message) error {
	b.payloads = append(b.payloads, string(m.Payload))
	return nil
}

func tenSeconds(from int64, key string) node.Window {
	return node.Window{Start: time.Unix(from, 0), End: time.Unix(from+10, 0), Keys: []string{key}}
}

// add puts a payload into a window, which it opens if that is nil.
func (b *buffer) add(window node.OpenWindow, span node.Window, payload string) node.OpenWindow {
	if window == nil {
		window = b.Open(span)
	}
	testkit.Check(b.t, window.Add(b.t.Context(), span, &event.Message{Payload: []byte(payload), EventTime: span.Start}, b.emit))
	return window
}

func (b *buffer) count(text string) int {
	return strings.Count(strings.Join(b.payloads, "\n"), text)
}

func TestAReplayedWindowGivesEachKeyOnce(t *testing.T) {
	const keys = 20_000
	b := startBuffer(t, testkit.Command("reduce frail", map[string]string{"FRAIL_GRAVE": t.TempDir() + "/grave"}), wire.Reduce)
	play := func() error {
		var window node.OpenWindow
		for key := range keys {
			window = b.add(nil, tenSeconds(0, fmt.Sprint(key)), "{}")
		}
		return window.Close(t.Context(), b.emit)
	}
	if err := play(); err == nil || len(b.payloads) == 0 {
		t.Fatalf("the reducer was to die while it emits, but gave %d results and %v", len(b.payloads), err)
	}
	testkit.Check(t, b.Restart(t.Context()))
	testkit.Check(t, play())
	slices.Sort(b.payloads)
	if all, different := len(b.payloads), len(slices.Compact(b.payloads)); all != keys || different != keys {
		t.Errorf("%d keys are missing, and %d results came twice", keys-different, all-different)
	}
}

var sumOfV = testkit.Command("reduce aggregate", map[string]string{"AGGREGATE_FIELDS": "{sum: sum(v), n: count()}"})

// What Numaflow had not logged comes again later, so another event may take the place of one that failed.
func TestAReplayInAnotherOrderLosesNoFailure(t *testing.T) {
	b, span := startBuffer(t, sumOfV, wire.Reduce), tenSeconds(0, "k")
	testkit.Check(t, b.add(nil, span, `{"v":"first"}`).Close(t.Context(), b.emit))
	testkit.Check(t, b.Restart(t.Context()))
	testkit.Check(t, b.add(b.add(nil, span, `{"v":"second"}`), span, `{"v":"first"}`).Close(t.Context(), b.emit))
	if b.count(`"v":"second"`) != 1 {
		t.Errorf("got %q", b.payloads)
	}
}

func TestTheEndOfASessionCostsAnotherNoOutput(t *testing.T) {
	b, early, late := startBuffer(t, sumOfV, wire.SessionReduce), tenSeconds(0, "k"), tenSeconds(100, "k")
	later := b.add(nil, late, `{"v":"bad"}`)
	testkit.Check(t, b.add(nil, early, `{"v":1}`).Close(t.Context(), b.emit))
	testkit.Check(t, b.add(b.add(later, late, `{"v":"bad"}`), late, `{"v":2}`).Close(t.Context(), b.emit))
	if b.count(`"v":"bad"`) != 2 || b.count(`"sum":`) != 2 {
		t.Errorf("got %q", b.payloads)
	}
}

func TestAMergeIsNoEvent(t *testing.T) {
	b := startBuffer(t, sumOfV, wire.SessionReduce)
	first, second := b.add(nil, tenSeconds(0, "k"), `{"v":1}`), b.add(nil, tenSeconds(5, "k"), `{"v":2}`)
	testkit.Check(t, first.Merge(t.Context(), second, b.emit))
	testkit.Check(t, first.Close(t.Context(), b.emit))
	if want := []string{`{"sum":3,"n":2}`}; !slices.Equal(b.payloads, want) {
		t.Errorf("got %q, want %q", b.payloads, want)
	}
}

// Numaflow keeps one session of a key for each end. Here it forgets the one that has grown, and closes only the other.
func TestASessionThatNumaflowForgetsIsNotLost(t *testing.T) {
	b, late := startBuffer(t, sumOfV, wire.SessionReduce), tenSeconds(9, "k")
	kept := b.add(nil, late, `{"v":1}`)
	b.add(b.add(nil, tenSeconds(-1, "k"), `{"v":2}`), tenSeconds(-1, "k").Hull(late), `{"v":4}`)
	testkit.Check(t, kept.Close(t.Context(), b.emit))
	if want := []string{`{"sum":7,"n":3}`}; !slices.Equal(b.payloads, want) {
		t.Errorf("got %q, want %q", b.payloads, want)
	}
}

// Close hangs up and sends SIGTERM. It reports a node that then had to be killed.
func TestAReducerStopsAfterNumaflowDiedInMidEmit(t *testing.T) {
	b := startBuffer(t, sumOfV, wire.Reduce)
	var window node.OpenWindow
	for key := range 20_000 {
		window = b.add(nil, tenSeconds(0, fmt.Sprint(key)), `{"v":1}`)
	}
	window.Discard() // the node now emits
	time.Sleep(20 * time.Millisecond)
	testkit.Check(t, b.Close())
}

func TestAResultHasTheSameIDInTheNextRun(t *testing.T) {
	t.Parallel()
	idOf := func(vertex, payload string) (id event.ID) {
		c := testkit.Command("reduce aggregate", map[string]string{"AGGREGATE_FIELDS": "{sum: sum(v)}", "NUMAFLOW_VERTEX_NAME": vertex})
		reducer, err := harness.StartReducer(t.Context(), c, wire.Reduce)
		testkit.Check(t, err)
		closeAtEnd(t, reducer)
		window := (&buffer{Reducer: reducer, t: t}).add(nil, tenSeconds(0, "k"), payload)
		testkit.Check(t, window.Close(t.Context(), func(m event.Message) error {
			id = m.ID
			return nil
		}))
		return id
	}
	if id := idOf("a", `{"v":1}`); id != idOf("a", `{"v":1}`) || id == idOf("b", `{"v":1}`) || id == idOf("a", `{"v":2}`) {
		t.Errorf("%s is not the id of this result alone", id)
	}
}
