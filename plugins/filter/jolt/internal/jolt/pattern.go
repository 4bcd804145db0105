package jolt

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// pattern is a key of the spec, as the texts around its stars.
type pattern []string

func parsePattern(text string) pattern {
	p := pattern(splitAt(text, "*"))
	for i := range p {
		p[i] = unescape(p[i])
	}
	return p
}

func (p pattern) stars() int {
	return max(len(p)-1, 0)
}

func (p pattern) isLiteral() bool {
	return len(p) == 1
}

func (p pattern) matchesAll() bool {
	return len(p) == 2 && p[0] == "" && p[1] == ""
}

// index returns the array index that a literal names, or -1.
func (p pattern) index() int {
	if !p.isLiteral() {
		return -1
	}
	return parseIndex(p[0])
}

func (p pattern) matches(key string) bool {
	if p.isLiteral() {
		return key == p[0]
	}
	_, ok := p.capture(key, 0)
	return ok
}

// capture matches a pattern with stars, and returns what one of them took, counting from 1.
// Each takes as little as it can, but at least a character unless it stands alone.
func (p pattern) capture(key string, star int) (taken string, ok bool) {
	if p.matchesAll() {
		return key, true
	}
	rest, hasPrefix := strings.CutPrefix(key, p[0])
	rest, hasSuffix := strings.CutSuffix(rest, p[len(p)-1])
	if !hasPrefix || !hasSuffix {
		return "", false
	}
	for i := 1; i < len(p)-1; i++ {
		_, first := utf8.DecodeRuneInString(rest)
		end := strings.Index(rest[first:], p[i])
		if end < 0 {
			return "", false
		}
		end += first
		if i == star {
			taken = rest[:end]
		}
		rest = rest[end+len(p[i]):]
	}
	if star == p.stars() {
		taken = rest
	}
	return taken, rest != ""
}

// compare puts the more specific pattern first, by Jolt's rule: more stars (up to three), then the longer text.
func (p pattern) compare(other pattern) int {
	a, b := strings.Join(p, "*"), strings.Join(other, "*")
	return cmp.Or(cmp.Compare(min(other.stars(), 3), min(p.stars(), 3)), cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
}
