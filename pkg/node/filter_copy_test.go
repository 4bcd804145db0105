package node_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// The batches have outputs that fit the memory which is used again, that outgrow it halfway, and that are each too large for it.
func TestCopiedOutputsAreThoseOfMapAndLeaveWhatAFilterKeeps(t *testing.T) {
	var kept [][]byte
	keeper := node.DefineFilter(node.Info{Name: "keeper"}, func(struct{}, *node.Setup) (node.Filter, error) {
		return node.FilterFunc(func(_ context.Context, e *event.Event) error {
			e.Root().Put("twice", e.NewString(strings.Repeat(e.Root().Field("message").Text(), 2)))
			kept = append(kept, e.Message().Payload)
			return nil
		}), nil
	})
	mapper := nodetest.Mapper(t, keeper, nil)
	var want, copied []string
	for batch, size := range []int{10, 20_000, 30, 700_000, 10} {
		var texts []string
		for i := range 1 + min(40, 1_000_000/size) {
			text := fmt.Sprint(batch, strings.Repeat("x", size), i)
			texts, want = append(texts, text), append(want, fmt.Sprintf(`{"message":"%s","twice":"%[1]s%[1]s"}`, text))
		}
		err := mapper.MapAndCopy(t.Context(), nodetest.Messages(texts...), func(out []event.Message, _ []int32) {
			for _, m := range out {
				copied = append(copied, string(m.Payload))
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(copied, want) {
		t.Error("the copies are wrong")
	}
	if !slices.EqualFunc(kept, want, func(payload []byte, want string) bool { return string(payload) == want }) {
		t.Error("what the filter kept has changed")
	}
}
