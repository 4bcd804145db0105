package bytecode

import (
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

func onePassOf(t *testing.T, pattern string) *onePass {
	t.Helper()
	tree, err := syntax.Parse(pattern, false)
	if err != nil {
		t.Fatal(err)
	}
	program, err := Compile(tree)
	if err != nil {
		t.Fatal(err)
	}
	return newOnePass(program)
}

// The tests that compare engines would pass with a pass that always gave up.
func TestWhatOnePassConfirms(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          []int32
	}{
		{`(\w+) (\d+)`, "ab 12 rest", []int32{0, 5, 0, 2, 3, 5}},
		{`([12]\d|3[01]|[1-9]) (x)?`, "1 ", []int32{0, 2, 0, 1, -1, -1}},
		{`"([^"]*)" \b(\w)\b$`, `"a한글" z`, []int32{0, 11, 1, 8, 10, 11}},
		{`(?<!\w\.)(\d+)(?!\.[a-z])\.5`, "12.5", []int32{0, 4, 0, 2}},
		{`(.*?):(?>ab|a)b`, "x:abb", []int32{0, 5, 0, 1}},
		// These need backtracking, though most of them match.
		{`(?>ab|a)b`, "ab", nil},
		{`(\d+)(?!\.[a-z])`, "12.a", nil},
		{`(.*?) end`, "a b end", nil},
		{`\S+:`, "a:b", nil},
		{`(?=a)a`, "a", nil},
		{`é`, "é", nil},
		{`(((a)))`, "a", nil},
		{`b`, "ab", nil},
	} {
		pass := onePassOf(t, c.pattern)
		for _, when := range []string{"while learning", "afterwards"} {
			if got := pass.match(c.text); !slices.Equal(got, c.want) {
				t.Errorf("%s on %q gives %v %s, want %v", c.pattern, c.text, got, when, c.want)
			}
		}
	}
}

func TestOnePassRestsAfterMissesAndComesBack(t *testing.T) {
	pass := onePassOf(t, `a`)
	for range missesBeforeRest {
		pass.match("b")
	}
	var confirmed []bool
	for range textsPerRest {
		confirmed = append(confirmed, pass.match("a") != nil)
	}
	if first := slices.Index(confirmed, true); first < 1 || slices.Contains(confirmed[first:], false) {
		t.Errorf("it confirms %v", confirmed)
	}
}

func TestOnePassHasBoundedStates(t *testing.T) {
	pass := onePassOf(t, `a{900}`)
	if got := pass.match(strings.Repeat("a", 900)); got != nil || len(pass.states) > maxStates {
		t.Errorf("it gives %v with %d states", got, len(pass.states))
	}
}
