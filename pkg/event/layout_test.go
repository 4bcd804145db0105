package event_test

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func TestALayoutWritesTheSameWithAndWithoutATree(t *testing.T) {
	fields := []event.Ref{event.Path("message"), event.Path("a", "b"), {}, event.Path("a", "c", "d"), event.Path("a", "c", `"`), event.Path("e"), event.Path("f", "g")}
	choices := []event.Scalar{{}, {}, {Text: "é\n\""}, {Text: "\xff"}, {Text: "7", IsJSON: true}, {Text: `{"h":{"i":["j"]}}`, IsJSON: true}, {Text: "k", IsDefault: true},
		event.QuotedScalar("é\n\""), event.QuotedScalar("\xff"), event.QuotedScalar("")}
	layout, r := event.NewLayout(fields...), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values := []event.Scalar{{Text: "new"}}
		for range fields[1:] {
			values = append(values, choices[r.IntN(len(choices))])
		}
		var results [2]string
		for i, payload := range []string{`{"message":"old"}`, `{"message":"old","other":1}`} {
			e := event.New(event.DefaultLimits)
			if err := cmp.Or(e.Reset(&event.Message{Payload: []byte(payload)}), layout.Set(e, values)); err != nil {
				t.Fatal(err)
			}
			e.Remove(event.Path("other"))
			results[i] = string(e.Message().Payload)
		}
		if results[0] != results[1] {
			t.Fatalf("%+v gives\n%s and with a tree\n%s", values, results[0], results[1])
		}
	}
}
