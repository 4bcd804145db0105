package syntax

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

// Set matches one character. Its ranges are in order, and neither overlap nor touch.
// A byte that is not UTF-8 counts as one U+FFFD. Sets are shared, and never changed.
type Set []Range

// Range is the characters from Lo to Hi, both included.
type Range struct {
	Lo, Hi rune
}

func char(r rune) Set {
	return Set{{r, r}}
}

// union also puts ranges in order that are not.
func union(sets ...Set) Set {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b Range) int { return cmp.Compare(a.Lo, b.Lo) })
	merged := all[:0]
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && r.Lo <= merged[last].Hi+1 {
			merged[last].Hi = max(merged[last].Hi, r.Hi)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s Set) negate() Set {
	var rest Set
	var next rune
	for _, r := range s {
		if r.Lo > next {
			rest = append(rest, Range{next, r.Lo - 1})
		}
		next = r.Hi + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, Range{next, unicode.MaxRune})
	}
	return rest
}

func (s Set) intersect(other Set) Set {
	return union(s.negate(), other.negate()).negate()
}

// inEitherCase adds each character's other cases.
func (s Set) inEitherCase() Set {
	var others Set
	cased := casedCharacters()
	for _, r := range s {
		i, _ := slices.BinarySearch(cased, r.Lo)
		for ; i < len(cased) && cased[i] <= r.Hi; i++ {
			for other := unicode.SimpleFold(cased[i]); other != cased[i]; other = unicode.SimpleFold(other) {
				if other < r.Lo || other > r.Hi {
					others = append(others, Range{other, other})
				}
			}
		}
	}
	return union(s, others)
}

var casedCharacters = sync.OnceValue(func() []rune {
	var cased []rune
	for r := range rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi + 1) {
		if unicode.SimpleFold(r) != r {
			cased = append(cased, r)
		}
	}
	return cased
})
