package jolt

import (
	"cmp"
	"slices"
)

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
