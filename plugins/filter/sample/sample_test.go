package sample_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/drop"
	"github.com/numastash/numastash/plugins/filter/sample"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", sample.Node)
}

const events = 10_000

// run gives the steps events with ids from a place, ten for each user.
func run(t *testing.T, steps, place string) []event.Message {
	batch := make([]event.Message, events)
	for i := range batch {
		batch[i] = event.Message{Payload: fmt.Appendf(nil, `{"user":%d,"n":%d}`, i/10, i), ID: event.NewID(place).Extend(uint64(i))}
	}
	out, _, err := nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": steps}, sample.Node, drop.Node).Map(t.Context(), batch)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func isNear(count int, share float64) bool {
	return math.Abs(float64(count)/events-share) < 0.04
}

func TestAReplayGetsTheSameShare(t *testing.T) {
	for steps, share := range map[string]float64{
		"[sample: {ratio: 0.1}]":                         0.1,
		"[sample: {ratio: 0.3, key: absent}]":            0.3,
		"[sample: {ratio: 0.3, key: user}]":              0.3,
		"[drop: {percentage: 30}]":                       0.7,
		"[sample: {ratio: 0.5}, sample: {ratio: 0.5}]":   0.25,
		"[sample: {ratio: 0.5}, drop: {percentage: 50}]": 0.25,
	} {
		first, again := nodetest.Payloads(run(t, steps, "a")), nodetest.Payloads(run(t, steps, "a"))
		if !isNear(len(first), share) || !slices.Equal(first, again) {
			t.Errorf("%s keeps %d, and then %d", steps, len(first), len(again))
		}
	}
}

func TestAKeyKeepsWholeGroups(t *testing.T) {
	kept := nodetest.Payloads(run(t, "[sample: {ratio: 0.3, key: user}]", "a"))
	elsewhere := nodetest.Payloads(run(t, "[sample: {ratio: 0.6, key: user}, sample: {ratio: 0.3, key: user}]", "b"))
	reseeded := nodetest.Payloads(run(t, "[sample: {ratio: 0.3, key: user, seed: 1}]", "a"))
	if len(kept)%10 != 0 || !slices.Equal(kept, elsewhere) || slices.Equal(kept, reseeded) {
		t.Errorf("it keeps %d, elsewhere %d, and with another seed %d", len(kept), len(elsewhere), len(reseeded))
	}
}

func TestRatios(t *testing.T) {
	counts := map[string]int{}
	for _, m := range run(t, "[sample: {ratios: {a: 0.666, b: 0.222, c: 0.111}}]", "a") {
		counts[fmt.Sprint(m.Tags)]++
	}
	if len(counts) != 3 || !isNear(counts["[a]"], 0.67) || !isNear(counts["[b]"], 0.22) || !isNear(counts["[c]"], 0.11) {
		t.Errorf("the shares are %v", counts)
	}
}
