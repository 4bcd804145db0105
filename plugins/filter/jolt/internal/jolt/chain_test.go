package jolt_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/filter/jolt/internal/jolt"
)

const maxBytes = 4 << 20

func parse(tb testing.TB, text string) *event.Value {
	tb.Helper()
	v, err := event.NewArena(event.DefaultLimits).Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

func compile(tb testing.TB, spec, context string) *jolt.Chain {
	tb.Helper()
	chain, err := jolt.Compile(parse(tb, spec), parse(tb, context), maxBytes)
	if err != nil {
		tb.Fatal(err)
	}
	return chain
}

func apply(tb testing.TB, chain *jolt.Chain, payload string) (string, error) {
	tb.Helper()
	result, err := chain.Apply(event.NewArena(event.DefaultLimits), parse(tb, payload))
	return string(result.AppendJSON(nil)), err
}

// repeat joins n copies of a text, with each one's number in place of §.
func repeat(n int, text string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(text, "§", fmt.Sprint(i))
	}
	return strings.Join(parts, ",")
}

func operation(name, spec string) string {
	return fmt.Sprintf(`{"operation": %q, "spec": %s}`, name, spec)
}

func TestRunawayWorkIsRefused(t *testing.T) {
	rows := `{"rows":[` + repeat(5000, `{"n":§}`) + `],"ns":[` + repeat(5000, `§`) + `],"text":"` + strings.Repeat("a", 50_000) + `"}`
	for name, spec := range map[string]string{
		"copies":      operation("shift", `{"rows": {"*": {"@2": "all[]"}}}`),
		"searches":    operation("shift", `{"rows": {"*": {"@(2,ns)": {"x*": "y"}}}}`),
		"long names":  operation("shift", `{"rows": {"*": "[&].@(2,text)"}}`),
		"long values": operation("shift", `{"rows": {"*": {"@(2,text)": {"*b*": "y"}}}}`),
		"padding":     operation("shift", `{"rows": {"*": {"n": "&1[@0]"}}}`),
		"defaults":    operation("default", `{"rows[]": {"*": {"x[]": {"9999": 1}}}}`),
		"doubling":    operation("modify-overwrite", `{"ns": {"*": "@1"}}`),
		"sums":        operation("modify-overwrite", `{"rows": {"*": {"n": "=doubleSum(@(3,ns))"}}}`),
		"joins":       operation("modify-overwrite", `{"x": "=join(@(1,text), @(1,ns))"}`),
		"patterns":    operation("modify-overwrite", `{"x": "=split(@(1,text), 'a')"}`),
	} {
		if _, err := apply(t, compile(t, spec, `{}`), rows); err == nil || !strings.Contains(err.Error(), "NUMASTASH_MAX_RECORD_BYTES") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestPaddingEndsAtItsLimit(t *testing.T) {
	chain := compile(t, operation("shift", `{"@": "[@0]"}`), `{}`)
	if got, err := apply(t, chain, "100000"); strings.Count(got, "null") != 100_000 {
		t.Errorf("at the limit: %.40s, %v", got, err)
	}
	if _, err := apply(t, chain, "100001"); err == nil {
		t.Error("past the limit there is no error")
	}
}

var everyOperation = "[" + strings.Join([]string{
	operation("shift", `{"*": {"id": "&1.key", "tag-*": "&1.tags.&(0,1)", "*": "&1.&"}}`),
	operation("default", `{"*": {"kind": "plain"}}`),
	operation("cardinality", `{"*": {"list": "ONE"}}`),
	operation("modify-overwrite", `{"*": {"kind": "=toUpper", "name": "^names.@(1,key)"}}`),
	operation("remove", `{"*0": "", "*": {"junk": ""}}`),
	operation("sort", `null`),
}, ",") + "]"

func wide(n int) string {
	return `{` + repeat(n, `"k§":{"id":§,"tag-a":1,"list":[1,2],"junk":0}`) + `}`
}

func TestSizeAloneIsNotRefused(t *testing.T) {
	got, err := apply(t, compile(t, everyOperation, `{}`), wide(20_000))
	if count := strings.Count(got, `"PLAIN"`); count != 18_000 {
		t.Errorf("%d rows are left: %v", count, err)
	}
}

func TestAChainAndItsContextAreShared(t *testing.T) {
	chain := compile(t, everyOperation, `{"names":{`+repeat(100, `"§":["n§"]`)+`}}`)
	var group sync.WaitGroup
	for id := range 8 {
		group.Go(func() {
			want := fmt.Sprintf(`{"a":{"key":%d,"kind":"PLAIN","name":["n%[1]d"]}}`, id)
			for range 100 {
				if got, err := apply(t, chain, fmt.Sprintf(`{"a":{"id":%d}}`, id)); got != want {
					t.Errorf("got %s (%v), want %s", got, err, want)
				}
			}
		})
	}
	group.Wait()
}

// BenchmarkEveryOperation shows that the time for a byte does not grow with the payload.
func BenchmarkEveryOperation(b *testing.B) {
	for _, rows := range []int{3, 10_000, 100_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			chain, text, arena := compile(b, everyOperation, `{}`), wide(rows), event.NewArena(event.DefaultLimits)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				arena.Recycle()
				payload, _ := arena.Parse(text)
				if _, err := chain.Apply(arena, payload); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzCompile reads one spec as every operation's, and applies what compiles.
func FuzzCompile(f *testing.F) {
	const payload = `{"a":{"x-1":[1,"2",null,{"b":true}],"b":"a","n":2},"c":[[1.50],{"a":"é,b"}],"d":null}`
	for _, spec := range []string{
		everyOperation,
		`{"a": {"x-*|y*": {"*": ["&(1,1)[&]", "o[#2].@(2,b)", "l[]"]}, "&": null, "$": "k", "#t": "[@(1,n)]", "@(1,c[0])": {"0": ""}}}`,
		`{"c[]": {"*": {"z": [1]}, "0|3": 1}, "d|e": {"\\*": 0}}`,
		`{"a": {"x-*": {"1": ""}}, "*": {"*": ""}}`,
		`{"@": "MANY", "*": {"a": {"*": "ONE"}}}`,
		`{"+a": {"n?": ["=divideAndRound(1,@0,3)", "^k[0]"], "x*": "=join('-',@0)"}, "~c": {"[1]": {"a": "=split(',|b',@0)"}, "*": "=sort"}}`,
		`{"a": {"*": "=recursivelySquashNulls", "s": "=substring(@(1,b),0,1)", "p": "=leftPad('a',@(1,n),'0')"}, "_d": "=max(@(1,a.x-1))"}`,
		`{"a": {"x-1": ["=intSum", "=avg"], "b": "=squashDuplicates(@1,@1)", "n": "=elementAt(@0,@(1,x-1))"}, "c": "=toInteger", "d": "^"}`,
	} {
		f.Add(spec, payload)
	}
	f.Fuzz(func(t *testing.T, spec, payload string) {
		arena := event.NewArena(event.DefaultLimits)
		input, err := arena.Parse(payload)
		if err != nil {
			return
		}
		for _, name := range []string{"", "shift", "default", "remove", "cardinality", "modify-overwrite", "modify-default", "modify-define"} {
			text := spec
			if name != "" {
				text = operation(name, spec)
			}
			if tree, err := arena.Parse(text); err == nil {
				checkChain(t, arena, tree, input)
			}
		}
	})
}

func checkChain(t *testing.T, arena *event.Arena, spec, input *event.Value) {
	context := parse(t, `{"k":[{"a":1}]}`)
	chain, err := jolt.Compile(spec, context, 1<<16)
	if err != nil {
		return
	}
	given := arena.NewArray(spec, context, input)
	before := given.Text()
	first, firstErr := chain.Apply(arena, input)
	second, secondErr := chain.Apply(arena, input)
	switch {
	case given.Text() != before:
		t.Fatalf("%s became %s", before, given.Text())
	case first.Text() != second.Text() || (firstErr == nil) != (secondErr == nil):
		t.Fatalf("%s gives %s (%v), then %s (%v)", before, first.Text(), firstErr, second.Text(), secondErr)
	case firstErr == nil && (first == nil || !json.Valid(first.AppendJSON(nil))):
		t.Fatalf("%s gives %q", before, first.Text())
	case firstErr == nil && first != input && repeatsContainer(arena.NewArray(given, first), map[*event.Value]bool{}):
		t.Fatalf("%s gives %s, which shares an array or object", before, first.Text())
	}
}

func repeatsContainer(v *event.Value, seen map[*event.Value]bool) bool {
	repeats := seen[v]
	seen[v] = v.Kind() >= event.Array
	for _, child := range v.Fields() {
		repeats = repeats || repeatsContainer(child, seen)
	}
	for _, child := range v.Elements() {
		repeats = repeats || repeatsContainer(child, seen)
	}
	return repeats
}
