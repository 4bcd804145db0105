package numaflow

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

// outputsOf gives each input an output for each of its letters, with that letter as its tag.
func outputsOf(inputs string) (outputs [][]event.Message) {
	for i, tags := range strings.Split(inputs, " ") {
		var own []event.Message
		for _, tag := range tags {
			own = append(own, event.Message{Payload: fmt.Append(nil, i), Tags: []string{string(tag)}})
		}
		outputs = append(outputs, own)
	}
	return outputs
}

func payloadsOf(t *testing.T, m event.Message) (payloads []string) {
	if !isPack(&m) {
		return nil
	}
	events, err := Unpack(m)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range events {
		payloads = append(payloads, string(e.Payload))
	}
	return payloads
}

func TestRepacking(t *testing.T) {
	describe := func(packs []event.Message) string {
		var texts []string
		for index, m := range packs {
			if isPack(&m) {
				texts = append(texts, fmt.Sprint(index, ":", m.Tags[0], strings.Join(payloadsOf(t, m), "")))
			}
		}
		return strings.Join(texts, " ")
	}
	for _, c := range []struct{ inputs, byTags, byRanges string }{
		{"a a a a", "0:a0123", "0:a0123"},
		{"a  aa ", "0:a022", "0:a022"},
		{"  ", "", ""},
		{"a a b a", "0:a013 1:b2", "1:a01 5:b2 6:a3"},
		{"a ab", "0:a01 1:b1", "1:a0 4:a1 6:b1"},
	} {
		outputs := outputsOf(c.inputs)
		if byTags, byRanges := describe(packByTags(outputs, 1<<20)), describe(packByRanges(outputs, 1<<20)); byTags != c.byTags || byRanges != c.byRanges {
			t.Errorf("%q gives %q by tags and %q by ranges, want %q and %q", c.inputs, byTags, byRanges, c.byTags, c.byRanges)
		}
	}
}

const testPackBytes = 4096

// deliver gives a pack's events new tags and sizes, and stores the answers by buffer and index, as JetStream does. Of a delivery that is cut off, only some.
func deliver(t *testing.T, random *rand.Rand, count int, repack repacker, isCutOff bool, stored map[string][]string) {
	outputs, rarity := outputsOf(strings.Repeat("a ", count-1)+"a"), 1+random.IntN(20)
	for _, own := range outputs {
		own[0].Metadata = make([]byte, random.IntN(200))
		if random.IntN(rarity) == 0 {
			own[0].Tags = []string{"b"}
		}
	}
	for index, m := range repack(outputs, testPackBytes) {
		if m.Size() > testPackBytes+100 {
			t.Fatalf("a pack has %d bytes", m.Size())
		}
		if key := fmt.Sprint(m.Tags, index); stored[key] == nil && (!isCutOff || random.IntN(2) == 0) {
			stored[key] = payloadsOf(t, m)
		}
	}
}

func TestARedeliveredPackLosesNothingToDeduplication(t *testing.T) {
	lostBy := func(repack repacker) (lost int) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			count, stored := 1+random.IntN(40), map[string][]string{}
			deliver(t, random, count, repack, true, stored)
			deliver(t, random, count, repack, false, stored)
			arrived := slices.Concat(slices.Collect(maps.Values(stored))...)
			slices.Sort(arrived)
			lost += count - len(slices.Compact(arrived))
		}
		return lost
	}
	if byRanges, byTags := lostBy(packByRanges), lostBy(packByTags); byRanges != 0 || byTags == 0 {
		t.Errorf("packing by ranges loses %d events, and packing by tags, which must not answer a buffer, %d", byRanges, byTags)
	}
}
