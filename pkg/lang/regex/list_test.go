package regex_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/numastash/numastash/pkg/lang/regex"
)

func TestAListFindsWhatItsPatternsFindInTurn(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	for _, count := range []int{0, 1, 5, 5, 20, 70, 600} {
		var patterns []string
		var each []*regex.Regexp
		for range count {
			pattern := g.nonEmpty(1) + g.any(2) + g.nonEmpty(1) + g.pick("a", `\b`, "(?=b)", `(a)\1`, "(?<!a)1", "$", "ÉÉ", "ÉÉ", "ÉÉ")
			patterns, each = append(patterns, pattern), append(each, compile(t, pattern, regex.Options{}))
		}
		list, err := regex.CompileList(patterns, regex.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for range 500 {
			text := g.text()
			want := slices.IndexFunc(each, func(re *regex.Regexp) bool {
				matched, _ := re.MatchString(text)
				return matched
			})
			if got, err := list.First(text); got != want || err != nil {
				t.Fatalf("of %d patterns, %q matches number %d, %v; want %d", count, text, got, err, want)
			}
		}
	}
}
