package useragent

import (
	"slices"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// prefilter rules out, in one pass over a header, nearly all of the thousand rules: those that need a word which it lacks.
type prefilter struct {
	clauses int
	// words are in folded case, and found by a hash of their first bytes.
	words [1 << 12][]word
}

// clause is the number of a set of words, one of which stands in every text that a pattern matches.
type clause int

type word struct {
	text   string
	clause clause
}

const minWordBytes = 3

func (p *prefilter) bucket(text string) *[]word {
	return &p.words[(int(text[0])*961+int(text[1])*31+int(text[2]))%len(p.words)]
}

// add returns the clauses that a pattern needs.
func (p *prefilter) add(pattern syntax.Node) (needs []clause) {
	for _, words := range requiredWords(pattern) {
		next := clause(p.clauses)
		p.clauses++
		for _, text := range words {
			*p.bucket(text) = append(*p.bucket(text), word{text, next})
		}
		needs = append(needs, next)
	}
	return needs
}

type clauseSet []bool

// scan returns the clauses that a text meets.
func (p *prefilter) scan(text string) clauseSet {
	met := make(clauseSet, p.clauses)
	for rest := strings.Map(fold, text); len(rest) >= minWordBytes; rest = rest[1:] {
		for _, w := range *p.bucket(rest) {
			if strings.HasPrefix(rest, w.text) {
				met[w.clause] = true
			}
		}
	}
	return met
}

func (s clauseSet) hasAll(clauses []clause) bool {
	for _, c := range clauses {
		if !s[c] {
			return false
		}
	}
	return true
}

func fold(r rune) rune {
	return unicode.ToLower(unicode.ToUpper(r))
}

// requiredWords returns sets of words. A match holds one word of each.
func requiredWords(pattern syntax.Node) [][]string {
	switch p := pattern.(type) {
	case syntax.Sequence:
		return wordsOfSequence(p)
	case syntax.Choice:
		var words []string
		for _, branch := range p {
			sets := requiredWords(branch)
			if sets == nil {
				return nil
			}
			words = append(words, slices.MaxFunc(sets, func(a, b []string) int { return shortest(a) - shortest(b) })...)
		}
		return [][]string{words}
	case *syntax.Capture:
		return requiredWords(p.Body)
	case *syntax.Repeat:
		if p.Min > 0 {
			return requiredWords(p.Body)
		}
	}
	return nil
}

func wordsOfSequence(parts syntax.Sequence) (sets [][]string) {
	var run []rune
	endRun := func() {
		if text := string(run); len(text) >= minWordBytes {
			sets = append(sets, []string{text})
		}
		run = nil
	}
	for _, part := range parts {
		if r, isOne := soleCharacter(part); isOne {
			run = append(run, r)
		} else {
			endRun()
			sets = append(sets, requiredWords(part)...)
		}
	}
	endRun()
	return sets
}

// soleCharacter returns what a part matches, if that is one character in any case.
func soleCharacter(part syntax.Node) (r rune, isOne bool) {
	set, _ := part.(syntax.Set)
	if len(set) == 0 {
		return 0, false
	}
	r = fold(set[0].Lo)
	return r, !slices.ContainsFunc(set, func(other syntax.Range) bool { return other.Lo != other.Hi || fold(other.Lo) != r })
}

func shortest(words []string) int {
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
