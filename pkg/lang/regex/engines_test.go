package regex_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/regex"
)

var randomPatterns = flag.Int("patterns", 4000, "how many random patterns the two engines are compared on")

// wild makes patterns from all of the dialect but back-references.
func (g generator) wild(depth int) string {
	if depth == 0 {
		return g.pick("a", "b", "ab", "ba", "é", "😀", "1", " ", `"`, `\n`, `\uFFFD`, ".", "(?m:.)", `\d`, `\w`, `\W`, `\s`, `\S`, "[ab]", "[^a]", `[^"\\]`,
			`[^\s"]`, "[a-é]", "[^é]", `\p{Lu}`, "(?i:aé)", `[a&&b]`, "^", "$", `\A`, `\z`, `\Z`, `\b`, `\B`, `\R`, "")
	}
	inner := func() string { return g.wild(g.IntN(depth)) }
	switch g.IntN(10) {
	case 0, 1, 2:
		return g.wild(depth-1) + inner() + inner()
	case 3, 4:
		return g.pick("(", "(?:", "(?>") + g.wild(depth-1) + "|" + inner() + ")"
	case 5:
		return g.pick("(", "(?>", "(?=", "(?!", "(?<=", "(?<!") + g.wild(depth-1) + ")"
	default:
		return g.pick("(", "(?:", "(?:") + inner() + ")" + g.pick("*", "+", "?", "*?", "+?", "??", "*+", "++", "?+", "{2}", "{0}", "{1,3}", "{2,}", "{2,4}?", "{5,}")
	}
}

// wildText is now and then long enough to be prefiltered.
func (g generator) wildText() string {
	pieces := []string{"a", "a", "a", "b", "b", "A", "1", " ", `"`, `\`, "\n", "\r", "aaaaaaaaa"}
	if g.IntN(2) == 0 { // the one pass takes little else than ASCII
		pieces = append(pieces, "é", "É", "😀", "\xff", "\xc3", "\xa9", "\xf0\x9f", "\uFFFD")
	}
	var text strings.Builder
	for range g.IntN([]int{6, 14, 60}[g.IntN(3)]) {
		text.WriteString(g.pick(pieces...))
	}
	return text.String()
}

func allSpans(re *regex.Regexp, text string) (all []int, err error) {
	err = re.FindAll(text, func(m regex.Match) {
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

// compareEngines reports whether there was anything to compare.
func compareEngines(t *testing.T, pattern string, texts ...string) bool {
	options := regex.Options{Timeout: 50 * time.Millisecond, Parses: true}
	fast, err := regex.Compile(pattern, options)
	if err != nil || fast.IsGeneral() {
		return false
	}
	options.General = true
	general := compile(t, pattern, options)
	for _, text := range texts {
		want, wantErr := allSpans(general, text)
		if got, err := allSpans(fast, text); err == nil && wantErr == nil && !slices.Equal(got, want) {
			t.Errorf("%s on %q gives %v, want %v", pattern, text, got, want)
			break
		}
	}
	return true
}

func TestEnginesAgreeOnRandomPatterns(t *testing.T) {
	g, compared := generator{rand.New(rand.NewPCG(5, 6))}, 0
	for range *randomPatterns {
		texts := make([]string, 12)
		for i := range texts {
			texts[i] = g.wildText()
		}
		if compareEngines(t, g.wild(1+g.IntN(4))+g.wild(g.IntN(3)), texts...) {
			compared++
		}
	}
	if compared < *randomPatterns/2 {
		t.Errorf("only %d patterns had a program", compared)
	}
}

func FuzzEnginesAgree(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(7, 8))}
	for range 30 {
		f.Add(g.wild(3)+g.wild(2), g.wildText())
	}
	f.Fuzz(func(t *testing.T, pattern, text string) { compareEngines(t, pattern, text) })
}
