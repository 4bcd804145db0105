package grok

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/lang/regex"
)

// Mismatch is where a pattern stops matching a text.
type Mismatch struct {
	// Matched is what the pattern's longest matching start takes, and Rest the text after that.
	Matched, Rest string
	// Wanted is the part of the pattern that comes next, and Within the named patterns that it is in, outermost first.
	Wanted string
	Within []string
}

// Explain finds how far a pattern gets in a text that it does not match. It compiles many patterns, so it is slow.
func (l Library) Explain(pattern, text string) Mismatch {
	found, done := Mismatch{Rest: text, Wanted: pattern}, ""
	var within []string
	for depth := 0; ; depth++ {
		parts := splitParts(pattern)
		fits := sort.Search(len(parts), func(n int) bool {
			_, _, matches := l.span(done+strings.Join(parts[:n+1], ""), text)
			return !matches
		})
		if fits == len(parts) { // only the group around them, by being atomic, keeps them from matching
			return found
		}
		done += strings.Join(parts[:fits], "")
		start, end, _ := l.span(done, text)
		// The name of the pattern around says more, unless that is an inner part, or this one gets further.
		if found.Matched != text[start:end] || depth == 0 || strings.HasPrefix(found.Wanted, "%{_") {
			found = Mismatch{Matched: text[start:end], Rest: text[end:], Wanted: withLiterals(parts[fits:]), Within: within}
		}
		groups := openable().FindStringSubmatch(parts[fits])
		if groups == nil {
			return found
		}
		pattern = cmp.Or(l[groups[1]], groups[2])
		if name := groups[1]; name != "" && !isInnerPart(name) {
			within = append(slices.Clip(within), name)
		}
	}
}

func (l Library) span(pattern, text string) (start, end int, matches bool) {
	p, err := l.Compile(pattern, Options{})
	if err == nil {
		matches, _ = p.backtracking.Find(text, time.Second, func(m regex.Match) { start, end, _ = m.Span(0) })
	}
	return start, end, matches
}

var (
	// openable is a reference or a plain group, without a repeat.
	openable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(?:%\{(\w+)(?::[^{}]*)?\}|\((?:\?[:>]|\?<[^=!][^>]*>)?((?:[^?].*)?)\))$`)
	})
	token = sync.OnceValue(func() *regexp.Regexp {
		const escape = `\\(?:[pPxu]\{[^}]*\}|k<[^>]*>|x[[:xdigit:]]{1,2}|u[[:xdigit:]]{4}|.)`
		const class = `\[\^?\]?(?:\\.|\[(?:\\.|[^\]])*\]|[^\]])*\]`
		return regexp.MustCompile(`(?s)(%\{[A-Za-z_][^}]*\}|` + escape + `|` + class + `|\(\??|.)(?:[*+?]|\{\d*,?\d*\})*`)
	})
)

// splitParts cuts a pattern into the parts of its sequence. One with alternatives, or with flags, is a single part.
func splitParts(pattern string) (parts []string) {
	depth, start := 0, 0
	for _, at := range token().FindAllStringSubmatchIndex(pattern, -1) {
		switch pattern[at[2]] {
		case '(':
			depth++
		case ')':
			depth--
		case '|':
			if depth == 0 {
				return []string{"(?:" + pattern + "){1}"}
			}
		}
		if depth == 0 {
			parts, start = append(parts, pattern[start:at[1]]), at[1]
		}
	}
	return parts
}

// withLiterals returns the first part, and if that is a character, the characters after it.
func withLiterals(parts []string) string {
	isLiteral := func(part string) bool { return len(part) == 1 || len(part) == 2 && part[0] == '\\' }
	count := 1
	for isLiteral(parts[0]) && count < len(parts) && isLiteral(parts[count]) {
		count++
	}
	wanted := strings.Join(parts[:count], "")
	if inner, isChoice := strings.CutSuffix(wanted, "){1}"); isChoice {
		return strings.TrimPrefix(inner, "(?:")
	}
	return wanted
}
