package kv

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// charset is a setting that is written as the inside of a regular expression's class.
type charset struct {
	set   syntax.Set
	ascii [utf8.RuneSelf]bool
}

var (
	escape = regexp.MustCompile(`\\\w\{[^}]*\}|\\.`)
	// ambiguous finds what reads as plain characters but is an operator in a class:
	// a negation, an intersection, an inner class, or a range of punctuation.
	ambiguous = regexp.MustCompile(`(?s)^\^|&&|\[[^^:]|[^\pL\pN]-.|.-[^\pL\pN]`)
)

func (c *charset) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("must not be empty")
	}
	if isAmbiguous(string(text)) {
		return fmt.Errorf(`%q has two readings: put a backslash before ^, &, [, ] and - to mean themselves, or write [^abc] for all but some characters`, text)
	}
	c.set = parseClass(string(text))
	if c.set == nil {
		return fmt.Errorf(`%q is not a set of characters: put a backslash before [, ], \, ^ and -`, text)
	}
	for r := range rune(utf8.RuneSelf) {
		c.ascii[r] = c.search(r)
	}
	return nil
}

func isAmbiguous(text string) bool {
	return ambiguous.MatchString(escape.ReplaceAllString(text, "x"))
}

// parseClass returns nil for a text that is not the inside of one class.
func parseClass(text string) syntax.Set {
	tree, err := syntax.Parse("["+text+"]", false)
	if err != nil {
		return nil
	}
	root := tree.Root
	if one, ok := root.(syntax.Sequence); ok && len(one) == 1 {
		root = one[0]
	}
	set, _ := root.(syntax.Set)
	return set
}

func (charset) Syntax() string { return "characters" }

func (c *charset) has(r rune) bool {
	if r < utf8.RuneSelf {
		return c.ascii[r]
	}
	return c.search(r)
}

func (c *charset) search(r rune) bool {
	i, _ := slices.BinarySearchFunc(c.set, r, func(span syntax.Range, r rune) int { return cmp.Compare(span.Hi, r) })
	return i < len(c.set) && c.set[i].Lo <= r
}

// separator is any of some characters, unless it has a pattern.
type separator struct {
	characters *charset
	pattern    *regex.Regexp
}

// places says where a separator is in one text.
type places struct {
	characters *charset
	lengths    []int32 // of the pattern's match at each byte
}

func (s separator) in(text string) (places, error) {
	if s.pattern == nil {
		return places{characters: s.characters}, nil
	}
	lengths := make([]int32, len(text)+1)
	err := s.pattern.FindAll(text, func(m regex.Match) {
		start, end, _ := m.Span(0)
		lengths[start] = int32(end - start)
	})
	return places{lengths: lengths}, err
}

// at returns the length of the separator that starts at a byte, or 0.
func (p *places) at(text string, i int) int {
	if i >= len(text) {
		return 0
	}
	if p.lengths != nil {
		return int(p.lengths[i])
	}
	if r, size := utf8.DecodeRuneInString(text[i:]); p.characters.has(r) {
		return size
	}
	return 0
}
