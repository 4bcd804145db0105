package chain_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/clone"
	"github.com/numastash/numastash/plugins/filter/drop"
	"github.com/numastash/numastash/plugins/filter/json"
)

// counter numbers the events that it sees, and fails on those that ask for it.
type counter struct {
	seen         int
	largestGroup *int
}

func (c *counter) Apply(_ context.Context, e *event.Event) error {
	if e.Root().Field("n").Text() == "3" {
		return errors.New("it is 3")
	}
	c.seen++
	return e.Add(event.Path("seen"), e.NewInt(int64(c.seen)))
}

func (c *counter) ApplyToGroup(ctx context.Context, events []*event.Event, errs []error) {
	*c.largestGroup = max(*c.largestGroup, len(events))
	for i, e := range events {
		errs[i] = c.Apply(ctx, e)
	}
}

func randomSteps(r *rand.Rand, depth int) string {
	steps := []string{
		"counter: {}", "counter: {add_tag: counted}", "counter: {on_failure: drop}", "counter: {on_failure: stop}", "clone: {clones: [twin]}",
		"json: {source: text}", "json: {source: text, on_failure: dead_letter}", `{if: "n == 1", then: [drop: {}]}`,
	}
	var chosen []string
	for range 1 + r.IntN(4) {
		if depth > 0 && r.IntN(3) == 0 {
			chosen = append(chosen, fmt.Sprintf(`{if: "n > %d", then: %s, else: %s}`, r.IntN(5), randomSteps(r, depth-1), randomSteps(r, depth-1)))
		} else {
			chosen = append(chosen, steps[r.IntN(len(steps))])
		}
	}
	return "[" + strings.Join(chosen, ", ") + "]"
}

func TestEventsInGroupsFareAsTheyDoAlone(t *testing.T) {
	r, largestGroup := rand.New(rand.NewPCG(1, 2)), 0
	counting := node.DefineFilter(node.Info{Name: "counter"}, func(struct{}, *node.Setup) (node.Filter, error) {
		return &counter{largestGroup: &largestGroup}, nil
	})
	for range 300 {
		steps, payloads := randomSteps(r, 2), []string{}
		for range 20 {
			payloads = append(payloads, []string{fmt.Sprintf(`{"n":%d,"text":"{}"}`, r.IntN(6)), fmt.Sprintf(`{"n":%d}`, r.IntN(6)), `{"n":"x"}`, "text", ""}[r.IntN(5)])
		}
		newMapper := func() *node.Mapper {
			return nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": steps}, counting, clone.Node, drop.Node, json.Node)
		}
		var got, want []string
		for _, m := range nodetest.Map(t, newMapper(), payloads...) {
			got = append(got, fmt.Sprint(m.Tags, string(m.Payload), m.Reason()))
		}
		alone := newMapper()
		for _, payload := range payloads {
			for _, m := range nodetest.Map(t, alone, payload) {
				want = append(want, fmt.Sprint(m.Tags, string(m.Payload), m.Reason()))
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s on %q\n got %q\nwant %q", steps, payloads, got, want)
		}
	}
	if largestGroup < 5 {
		t.Errorf("the largest group had %d events", largestGroup)
	}
}
