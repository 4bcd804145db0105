package jolt

import (
	"cmp"
	"slices"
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

// rule is a key of the spec, and what to do where it matches.
type rule[T any] struct {
	pattern pattern
	equals  template // in place of a pattern, for a key with &
	then    T
}

// table holds the keys of one object of the spec, where a key of the data gets the most specific alone.
type table[T any] struct {
	literals []*rule[T] // in the order of the spec
	computed []*rule[T] // the most specific first
	byName   map[string]*rule[T]
}

func (t *table[T]) add(at place, added *rule[T]) {
	if !added.pattern.isLiteral() {
		i, repeated := slices.BinarySearchFunc(t.computed, added, (*rule[T]).compare)
		if repeated {
			at.refusef("an earlier key matches just the same")
		}
		t.computed = slices.Insert(t.computed, i, added)
		return
	}
	name := added.pattern[0]
	if t.byName == nil {
		t.byName = map[string]*rule[T]{}
	} else if t.byName[name] != nil {
		at.refusef("%q is there twice", name)
	}
	t.literals, t.byName[name] = append(t.literals, added), added
}

func (a *rule[T]) compare(b *rule[T]) int {
	if a.equals == nil && b.equals == nil {
		return a.pattern.compare(b.pattern)
	}
	x, y := a.equals.String(), b.equals.String()
	return cmp.Or(cmp.Compare(len(y), len(x)), cmp.Compare(x, y))
}

// find returns the rule for a key of the data, or nil.
func (t *table[T]) find(r *run, key string) *rule[T] {
	if literal := t.byName[key]; literal != nil {
		return literal
	}
	return t.findComputed(r, key)
}

func (t *table[T]) findComputed(r *run, key string) *rule[T] {
	for _, c := range t.computed {
		if c.equals == nil && c.pattern.matches(key) || c.equals != nil && c.equals.render(r) == key {
			return c
		}
	}
	return nil
}

// overlaps reports whether a key of the data could match both a literal and another rule.
func (t *table[T]) overlaps() bool {
	return slices.ContainsFunc(t.computed, func(c *rule[T]) bool {
		return c.equals != nil || slices.ContainsFunc(t.literals, func(l *rule[T]) bool { return c.pattern.matches(l.pattern[0]) })
	})
}
