package regex

import (
	"fmt"
	"math/bits"

	"github.com/numastash/numastash/pkg/lang/regex/bytecode"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// patternsPerScreen keeps an automaton small enough that its states fit its memory.
const patternsPerScreen = 256

// List is many patterns, of which the first that matches counts. It is safe for concurrent use.
type List struct {
	written  []string
	patterns []*Regexp
	screens  []*bytecode.Screen
}

// CompileList names the pattern that an error is about.
func CompileList(patterns []string, options Options) (*List, error) {
	l := &List{written: patterns}
	var trees []*syntax.Tree
	for i, pattern := range patterns {
		re, err := Compile(pattern, options)
		if err != nil {
			return nil, fmt.Errorf("%.100q: %w", pattern, err)
		}
		tree := &syntax.Tree{Root: syntax.Sequence{}} // an outline knows nothing of the general engine's constructs
		if !re.IsGeneral() {
			tree, _ = syntax.Parse(pattern, options.DotAll) // it parsed above
		}
		l.patterns, trees = append(l.patterns, re), append(trees, tree)
		if len(trees) == patternsPerScreen || i == len(patterns)-1 {
			l.screens, trees = append(l.screens, bytecode.NewScreen(trees)), nil
		}
	}
	return l, nil
}

// First returns the index of the first pattern that matches anywhere in the text, or -1.
func (l *List) First(text string) (int, error) {
	for s, screen := range l.screens {
		var passed [patternsPerScreen / 64]uint64
		screen.Pass(text, passed[:])
		for w, word := range passed {
			for ; word != 0; word &= word - 1 {
				i := s*patternsPerScreen + w*64 + bits.TrailingZeros64(word)
				if matched, err := l.patterns[i].MatchString(text); err != nil {
					return -1, fmt.Errorf("%.100q: %w", l.written[i], err)
				} else if matched {
					return i, nil
				}
			}
		}
	}
	return -1, nil
}
