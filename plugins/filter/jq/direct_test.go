package jq

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string {
	return choices[g.IntN(len(choices))]
}

func (g generator) path() string {
	return g.pick(".a", ".b", ".c", ".a.b", ".b.a", ".a.b.c", `."a"`, `.["b"]`, `.a["c"]`, `.""`)
}

func (g generator) expression(depth int) string {
	if depth == 0 {
		return g.pick(g.path(), g.path(), g.path(), ".", ".[0]", ".a[-1]", ".b[1].a", "null", "true", "false", "1", "20", "0", "0.5", "100000000000000000000",
			`"x"`, `"Xy"`, `"a"`, `""`, "empty", "not", "length", "tostring", "ascii_downcase", "ascii_upcase", "[]", "{}", "{a, b}", `{"c"}`)
	}
	forms := []string{"E | E", "E | E", "(E) == (E)", "(E) != (E)", "(E) < (E)", "(E) <= (E)", "(E) > (E)", "(E) >= (E)", "(E) + (E)", "(E) + (E)", "(E) - (E)", "(E) * (E)",
		"(E) and (E)", "(E) or (E)", "(E) // (E)", "select(E)", "if E then E else E end", "if E then E elif E then E end", "{b: (E), a: (E), b: (E)}", "[(E), (E)]",
		"P = (E)", "P = (E)", "P |= (E)", "del(P)", "del(P, P)", `"<\(E)>\(E)"`, "has(E)", "startswith(E)", "endswith(E)", "contains(E)", "(E).a"}
	var text strings.Builder
	for _, r := range g.pick(forms...) {
		switch r {
		case 'E':
			text.WriteString(g.expression(g.IntN(depth)))
		case 'P':
			text.WriteString(g.path())
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (g generator) value(depth int) string {
	switch kind := g.IntN(3 + 3*depth); {
	case kind < 3:
		return g.pick("null", "true", "false", "1", "1", "20", "-3", "-0", "1.0", "0.50", "1e2", "9007199254740993", "999999999", `"x"`, `"a"`, `"XyÉ"`, `"\u00e9\/"`, `""`, "[]", "{}")
	case kind < 4:
		return "[" + g.value(depth-1) + "," + g.value(depth-1) + "]"
	default:
		return fmt.Sprintf(`{"%s": %s,"a":%s}`, g.pick("b", "b", "c", "", "\xff"), g.value(depth-1), g.value(depth-1))
	}
}

// compareWithGojq reports whether the expression has a direct form.
func compareWithGojq(t *testing.T, expression, mode string, payloads ...string) bool {
	if query, err := gojq.Parse(expression); err != nil || translate(query) == nil {
		return false
	}
	results := func(expression string) (all [][]string) {
		for _, m := range nodetest.Map(t, nodetest.Mapper(t, Node, map[string]string{"JQ_EXPRESSION": expression, "JQ_MODE": mode, "JQ_TIMEOUT": "1m"}), payloads...) {
			all = append(all, append(m.Tags, string(m.Payload)))
		}
		return all
	}
	// A definition keeps the expression from having a direct form, or a reach.
	if got, want := results(expression), results("def unused: 1; "+expression); !reflect.DeepEqual(got, want) {
		t.Errorf("%s on %s:\n got %q\nwant %q", expression, payloads, got, want)
	}
	return true
}

func TestDirectFormsAgreeWithGojq(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for range 1000 {
		expression := g.expression(1 + g.IntN(3))
		if !compareWithGojq(t, expression, g.pick("map", "map", "map", "tag"), g.value(1), g.value(2), g.value(2), g.value(3), g.value(3)) {
			t.Errorf("%s has no direct form", expression)
		}
	}
}

func TestDirectFormsSettleOrdinaryEvents(t *testing.T) {
	arena := event.NewArena(event.DefaultLimits)
	payload, _ := arena.Parse(`{"level":"WARN","http":{"status":503},"tags":["a"]}`)
	for expression, want := range map[string]string{
		`select(.http.status >= 500) | {level: (.level | ascii_downcase), first: .tags[0]}`: `{"level":"warn","first":"a"}`,
		`del(.tags, .http) | .name = "\(.level)-\(.id // 1)"`:                               `{"level":"WARN","name":"WARN-1"}`,
	} {
		query, _ := gojq.Parse(expression)
		if got := translate(query)(arena, payload).Text(); got != want {
			t.Errorf("%s gives %s, want %s", expression, got, want)
		}
	}
}

func TestLargeWorkIsLeftToTheTimeout(t *testing.T) {
	var wide strings.Builder
	for i := range maxCopiedValues + 1 {
		fmt.Fprintf(&wide, `,"%d":0`, i)
	}
	for expression, payload := range map[string]string{
		strings.Repeat("[., .] | ", 17) + ".":       "1",
		strings.Repeat("{a: ., b: .} | ", 17) + ".": "1",
		strings.Repeat(". + . | ", 21) + "length":   `"a"`,
		".a = 1 | del(.a) | . + {} | length":        "{" + wide.String()[1:] + "}",
	} {
		f, e := filter{setup: &node.Setup{}}, event.New(event.DefaultLimits)
		f.setup.MaxRecordBytes = 64 << 20
		if err := errors.Join(f.Expression.UnmarshalText([]byte(expression)), e.SetBytes([]byte(payload))); err != nil || f.Expression.direct == nil {
			t.Fatalf("%s has no direct form: %v", expression, err)
		}
		if v, _ := e.Payload(); f.applyDirectly(e, v) {
			t.Errorf("%s ran without a timeout", expression)
		}
	}
}

func FuzzDirectFormsAgreeWithGojq(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 30 {
		f.Add(g.expression(3), g.value(3))
	}
	f.Fuzz(func(t *testing.T, expression, payload string) {
		if !strings.Contains(expression, "\x00") { // no variable can hold it
			compareWithGojq(t, expression, "map", payload)
		}
	})
}
