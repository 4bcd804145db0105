package grok

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"
)

// Mismatch is where a pattern stops matching a text.
type Mismatch struct {
	// Matched is what the pattern's longest matching start takes, and Rest the text after that.
	Matched, Rest string
	// Start is a pattern that matches as far as that.
	Start string
	// Wanted is the part of the pattern that comes next, and Within the named patterns that it is in, outermost first.
	Wanted string
	Within []string
}

// Explain finds how far a pattern gets in a text that it does not match. It compiles many patterns, so it is slow.
func (l Library) Explain(pattern, text string) Mismatch {
	return l.NewExplainer().Explain(pattern, text)
}

// Explainer keeps what it compiles, for one goroutine that has many texts.
type Explainer struct {
	library  Library
	compiled map[string]*Pattern // nil for one that is wrong
}

// NewExplainer returns an explainer of the library's patterns.
func (l Library) NewExplainer() *Explainer {
	return &Explainer{library: l, compiled: map[string]*Pattern{}}
}

// Explain is [Library.Explain].
func (x *Explainer) Explain(pattern, text string) Mismatch {
	found, done := Mismatch{Rest: text, Wanted: pattern}, ""
	var within []string
	for depth := 0; ; depth++ {
		parts := splitParts(pattern)
		fits := sort.Search(len(parts), func(n int) bool {
			_, _, matches := x.span(done+strings.Join(parts[:n+1], ""), text)
			return !matches
		})
		if fits == len(parts) { // only the group around them, by being atomic, keeps them from matching
			return found
		}
		done += strings.Join(parts[:fits], "")
		start, end, _ := x.span(done, text)
		// The name of the pattern around says more, unless that is an inner part, or this one gets further.
		if found.Matched != text[start:end] || depth == 0 || strings.HasPrefix(found.Wanted, "%{_") {
			found = Mismatch{Matched: text[start:end], Rest: text[end:], Start: done, Wanted: withLiterals(parts[fits:]), Within: within}
		}
		groups := openable().FindStringSubmatch(parts[fits])
		if groups == nil {
			return found
		}
		pattern = cmp.Or(x.library[groups[1]], groups[2])
		if name := groups[1]; name != "" && !isInnerPart(name) {
			within = append(slices.Clip(within), name)
		}
	}
}

func (x *Explainer) span(pattern, text string) (start, end int, matches bool) {
	location := x.Locate(pattern, text)
	if location == nil {
		return 0, 0, false
	}
	return location.Start, location.End, true
}

// Locate is [Pattern.Locate] for a [Mismatch].Start. A pattern that is wrong or slow matches nothing.
func (x *Explainer) Locate(pattern, text string) *Location {
	p, isKnown := x.compiled[pattern]
	if !isKnown {
		p, _ = x.library.Compile(pattern, Options{})
		x.compiled[pattern] = p
	}
	if p == nil {
		return nil
	}
	location, _ := p.Locate(text, time.Second)
	return location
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
