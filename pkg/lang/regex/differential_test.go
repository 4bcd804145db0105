package regex_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// generator makes patterns that mean the same in Ruby and, under (?m), in Go. What is repeated
// is never empty, since engines differ on when such a loop ends.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string {
	return choices[g.IntN(len(choices))]
}

func (g generator) nonEmpty(depth int) string {
	switch kind := g.IntN(10); {
	case depth == 0 || kind < 4:
		return g.pick("a", "b", "ab", "é", "1", " ", `\n`, `\.`, ".", `\d`, `\w`, `\W`, `\s`, `\S`, "[ab]", "[^a]", `[^\d\s]`, "[a-é]", `\p{Lu}`, `[\x41-]`)
	case kind < 6:
		return g.pick("(", "(?:") + g.nonEmpty(depth-1) + "|" + g.nonEmpty(depth-1) + ")"
	case kind < 7:
		return "(" + g.nonEmpty(depth-1) + ")" + g.pick("+", "+?", "{2}", "{1,2}", "{2,}?")
	case kind < 8:
		return g.any(depth-1) + g.nonEmpty(depth-1)
	default:
		return g.nonEmpty(depth-1) + g.any(depth-1)
	}
}

func (g generator) any(depth int) string {
	switch kind := g.IntN(10); {
	case kind < 2:
		return g.pick("^", "$", `\A`, `\z`, "(?i:a[B-Cé])")
	case kind < 6:
		return g.pick("(", "(?:") + g.nonEmpty(depth) + ")" + g.pick("*", "*?", "?", "??", "{0,2}")
	default:
		return g.nonEmpty(depth)
	}
}

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(10) {
		text.WriteString(g.pick("a", "a", "b", "A", "é", "É", "1", " ", ".", "\n", "\xff"))
	}
	return strings.TrimRight(text.String(), "\n") // after which ^ differs
}

func spans(re *regex.Regexp, text string, timeout time.Duration) (all []int, err error) {
	_, err = re.Find(text, timeout, func(m regex.Match) {
		for number := range re.Names() {
			start, end, ok := m.Span(number)
			if !ok {
				start, end = -1, -1
			}
			all = append(all, start, end)
		}
	})
	return all, err
}

func TestAgreesWithGoRegexp(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 1500 {
		pattern := g.any(3) + g.any(2)
		ours, theirs := compile(t, pattern, regex.Options{}), regexp.MustCompile("(?m)"+pattern)
		tree, _ := syntax.Parse(pattern, false)
		printed, err := tree.RE2()
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		reprinted := regexp.MustCompile(printed)
		for range 10 {
			text := g.text()
			want := theirs.FindStringSubmatchIndex(text)
			got, err := spans(ours, text, 0)
			matched, _ := ours.MatchString(text)
			if gotRE2 := reprinted.FindStringSubmatchIndex(text); !slices.Equal(got, want) || !slices.Equal(gotRE2, want) || matched != (want != nil) {
				t.Fatalf("%s on %q gives %v (%v, %v), and printed for RE2 %v; want %v", pattern, text, got, matched, err, gotRE2, want)
			}
		}
	}
}

// Whatever parses must compile, with the captures that the tree names.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`(?<[a]>[[:alpha:]&&[^a-c]]{,2}+)\k<[a]>`, `(?ix) ^(a|\h++) \1 # c`, `(?<!\p{^L})\xC3\xA9\R\Z`} {
		f.Add(seed, "ab\xffé\n")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		tree, err := syntax.Parse(pattern, false)
		if err != nil {
			return
		}
		got, _ := spans(compile(t, pattern, regex.Options{}), text, 20*time.Millisecond)
		if slices.ContainsFunc(got, func(offset int) bool { return offset > len(text) }) {
			t.Errorf("spans %v leave the text", got)
		}
		printed, err := tree.RE2()
		if err != nil {
			return
		}
		linear, err := regexp.Compile(printed)
		if err != nil && !strings.Contains(err.Error(), "repeat count") && !strings.Contains(err.Error(), "expression too large") {
			t.Fatal(err)
		}
		if err == nil && linear.NumSubexp() != len(tree.Names)-1 {
			t.Errorf("%s has %d captures, want %d", printed, linear.NumSubexp(), len(tree.Names)-1)
		}
	})
}
