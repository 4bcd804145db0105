package jq

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/nodetest"
)

// general makes expressions beyond the direct forms. Some see only a few fields, and some just more than that.
func (g generator) general(depth int) string {
	if depth == 0 {
		return g.pick(g.path(), g.path(), g.path(), g.path(), ".a[]", ".b[]?", ".", "1", `"d"`, "null", "empty", "keys", "length", "..", `has("d")`, "{a}", "{$v}", "$v", "@json",
			"to_entries", "(to_entries | from_entries)", "with_entries(.key += \"x\")", "range(2)")
	}
	forms := []string{"E | E", "(E) | (E)", "(E), (E)", "(E) + (E)", "(E) * (E)", "(E) * 2", "(E) // (E)", "-(E)", "select(E)", "if E then E end", "if E then E elif E then E else E end",
		"{d: (E)}", "{(E): 1}", "{\"\\(E)\"}", "[E]", ". + {d: (E), b}", ". + {(E): 1}", "P = (E)", "P |= (E)", "P += (E)", "P //= (E)", "(E) = 1", "(E) |= 2", "del(E)", "del(P, P)",
		`"\(E)"`, `@base64 "\(E)"`, "(E)?", "try (E) catch .", "try (P = 1 | E) catch .", "P[E]", "(E) as $v | E", "(E) as {(E): $v} | E", "reduce (E) as $v (E; E)",
		"[foreach (E) as $v (E; E)]", "(E) | map(E)", "walk(E)", "(def select(f): P; select(E))", "(E) | from_entries"}
	var text strings.Builder
	for _, r := range g.pick(forms...) {
		switch r {
		case 'E':
			text.WriteString(g.general(g.IntN(depth)))
		case 'P':
			text.WriteString(g.path())
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestTrialsWithinReachAgreeWithAWorkerOnTheWholePayload(t *testing.T) {
	g, withReach := generator{rand.New(rand.NewPCG(5, 6))}, 0
	for range 1000 {
		expression, mode := "2.5 as $v | "+g.general(1+g.IntN(3)), g.pick("map", "map", "map", "tag")
		if query, err := gojq.Parse(expression); err != nil {
			continue
		} else if reachOf(query) != nil {
			withReach++
		}
		payloads := []string{g.value(2)}
		for range 4 {
			payloads = append(payloads, fmt.Sprintf(`{"z":"\u00e9","a":%s,"%s":%s,"e":{"y":1.0,"x":[]}}`, g.value(2), g.pick("b", "b", "c", "d"), g.value(2)))
		}
		results := func(expression string) (all [][]string) {
			for _, m := range nodetest.Map(t, nodetest.Mapper(t, Node, map[string]string{"JQ_EXPRESSION": expression, "JQ_MODE": mode, "JQ_TIMEOUT": "1m"}), payloads...) {
				all = append(all, append(m.Tags, string(m.Payload), m.Reason()))
			}
			return all
		}
		if got, want := results(expression), results("def unused: debug; "+expression); !reflect.DeepEqual(got, want) {
			t.Errorf("%s on %s:\n got %q\nwant %q", expression, payloads, got, want)
		}
	}
	if withReach < 250 {
		t.Errorf("only %d expressions have a reach", withReach)
	}
}

func TestReach(t *testing.T) {
	for expression, want := range map[string][]string{
		`.items |= map(.sku) | del(.agent, .http.url)`:   {"agent", "http", "items"},
		`.n = reduce .items[] as $item (0; . + $item.n)`: {"items", "n"},
		`select(.text | test("a")) | {id} + .items[]`:    {"id", "items", "text"},
		`.n = length`: nil,
	} {
		query, _ := gojq.Parse(expression)
		var got []string
		if r := reachOf(query); r != nil {
			got = slices.Sorted(slices.Values(r.keys))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s reaches %q, want %q", expression, got, want)
		}
	}
}
