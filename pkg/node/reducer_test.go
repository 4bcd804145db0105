package node_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// echo emits its window, but for what the events' field "do" asks for.
var echo = node.DefineReducer(node.Info{Name: "echo"}, func(struct{}, *node.Setup) (node.Reducer, error) {
	return node.Holding(node.TableFunc(func(_ context.Context, table *node.Table, out *node.Results) (err error) {
		for i, e := range table.Events {
			switch e.Get(event.Path("do")).Text() {
			case "panic":
				panic("a bug")
			case "fail":
				return errors.New("it was asked to")
			case "reject":
				table.Reject(i, errors.New("it was asked to"))
			default:
				err = errors.Join(err, out.Emit(e))
			}
		}
		return err
	})), nil
})

func TestReductionCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/reduction.yaml", echo)
}

func collect(out *[]event.Message) node.Emit {
	return func(m event.Message) error {
		*out = append(*out, m)
		return nil
	}
}

func TestTheMemoryLimitCountsAllOpenWindows(t *testing.T) {
	reduction := nodetest.Reduction(t, echo, map[string]string{"ECHO_MAX_HELD_BYTES": "4000"})
	var out []event.Message
	add := func(w node.OpenWindow, name string) {
		m := event.Message{Payload: []byte(name + strings.Repeat(".", 1000))}
		if err := w.Add(t.Context(), node.Window{}, &m, collect(&out)); err != nil {
			t.Fatal(err)
		}
	}
	a, b := reduction.Open(node.Window{}), reduction.Open(node.Window{})
	add(a, "a1")
	add(b, "b1")
	add(b, "b2") // b gives up, and its room is free again
	add(a, "a2")
	add(b, "b3")
	_ = a.Close(t.Context(), collect(&out))
	c := reduction.Open(node.Window{})
	add(c, "c1")
	_ = c.Merge(t.Context(), b, collect(&out)) // a result of c alone would be wrong
	_ = c.Close(t.Context(), collect(&out))
	var got []string
	for _, m := range out {
		name := strings.TrimPrefix(string(m.Payload), `{"message":"`)[:2]
		if m.Failed() && strings.Contains(m.Reason(), "4000 bytes (ECHO_MAX_HELD_BYTES)") {
			name += " failed"
		}
		got = append(got, name)
	}
	if want := []string{"b1 failed", "b2 failed", "b3 failed", "a1", "a2", "c1 failed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheMemoryLimitCountsEachWindowItselfUntilItIsMerged(t *testing.T) {
	for merges, want := range map[bool]int{false: 89, true: 0} {
		reduction := nodetest.Reduction(t, echo, map[string]string{"ECHO_MAX_HELD_BYTES": "10000"})
		var failed []event.Message
		whole := reduction.Open(node.Window{})
		for range 100 {
			w := reduction.Open(node.Window{})
			if _ = w.Add(t.Context(), node.Window{}, &event.Message{Payload: []byte("1")}, collect(&failed)); merges {
				_ = whole.Merge(t.Context(), w, collect(&failed))
			}
		}
		if len(failed) != want {
			t.Errorf("merges: %t: %d events failed, want %d", merges, len(failed), want)
		}
	}
}

func TestAReducersOversizeOutputsLeaveAsPartsAndPassTheNext(t *testing.T) {
	host := node.Host{Variables: config.NewVariables(map[string]string{"NUMASTASH_MAX_MESSAGE_BYTES": "4096"}, nil), Link: node.Buffer}
	reduction, err := host.NewReduction(echo)
	if err != nil {
		t.Fatal(err)
	}
	whole := strings.Repeat("x", 10_000)
	first := nodetest.Reduce(t, reduction, whole)
	var assembler parts.Assembler
	var joined []byte
	for _, m := range nodetest.Reduce(t, reduction, nodetest.Payloads(first)...) {
		if joined, _ = assembler.Add(m.Payload); m.Size() > 4096 || !slices.Equal(m.Tags, parts.Tags()) {
			t.Errorf("a part has %d bytes and the tags %q", m.Size(), m.Tags)
		}
	}
	if string(joined) != whole {
		t.Errorf("the parts join to %d bytes, want %d", len(joined), len(whole))
	}
}

func TestAWindowWithoutRoomKeepsNothing(t *testing.T) {
	reduction, kept := nodetest.Reduction(t, echo, map[string]string{"ECHO_MAX_HELD_BYTES": "10000"}), 0
	for range 1000 {
		if !node.IsVacant(reduction.Open(node.Window{})) {
			kept++
		}
	}
	if kept != 10000/768 {
		t.Errorf("%d windows would be kept", kept)
	}
}
