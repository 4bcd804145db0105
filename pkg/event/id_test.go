package event_test

import (
	"encoding/hex"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

// Sinks store ids, so these must never change.
func TestIDsStayAsTheyAre(t *testing.T) {
	if got, want := event.NewID("a").Extend(1).ExtendBy([]byte("b")).String(), "bf4666bd133b0f9752d1a29c6c132dc8"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoTwoWaysGiveOneID(t *testing.T) {
	seen, level := map[event.ID]bool{}, []event.ID{event.NewID("a"), event.NewID("b")}
	for range 4 {
		var next []event.ID
		for _, id := range level {
			for index := range uint64(16) {
				child := id.Extend(index)
				if seen[child] || child.IsZero() {
					t.Fatalf("%s comes twice", child)
				}
				seen[child], next = true, append(next, child)
			}
		}
		level = next
	}
	if none := (event.ID{}).Extend(1).ExtendBy(nil).BoundTo(nil); !none.IsZero() {
		t.Errorf("an event without an id got %s", none)
	}
}

func TestACopiedIDDoesNotFitAnotherPayload(t *testing.T) {
	id := event.NewID("a")
	sent := event.IDFromBytes(id.BoundTo([]byte("one")).Append(nil))
	if sent.BoundTo([]byte("one")) != id || sent.BoundTo([]byte("two")) == id {
		t.Error("the id does not follow its payload")
	}
}

func TestAnIDIsItsBytesInHexadecimal(t *testing.T) {
	for n := range uint64(1000) {
		id := event.NewID("a place").Extend(n)
		if want := hex.EncodeToString(id.Append(nil)); id.String() != want {
			t.Fatalf("got %s, want %s", id, want)
		}
	}
}
