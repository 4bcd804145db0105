package jolt

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// defaults is an object of a default's spec. Every key that matches applies, the most specific first.
type defaults struct {
	keys     []defaultKey
	length   int  // that an array needs for the literal keys
	hasNames bool // a key is neither an index nor *
}

type defaultKey struct {
	written      string
	alternatives []pattern
	value        *event.Value
	below        *defaults  // in place of the value
	container    event.Kind // that below applies to
}

func compileDefault(at place, spec *event.Value) operation {
	return compileDefaults(at, spec, event.Object)
}

func compileDefaults(at place, spec *event.Value, container event.Kind) *defaults {
	d := &defaults{}
	for key, value := range spec.Fields() {
		k := defaultKey{written: key, value: value, container: event.Object}
		if name, isArray := strings.CutSuffix(key, "[]"); isArray && !strings.HasSuffix(name, `\`) {
			k.written, k.container = name, event.Array
		}
		for _, alternative := range splitAt(k.written, "|") {
			p := parsePattern(alternative)
			k.alternatives = append(k.alternatives, p)
			if p.index() >= 0 || p.matchesAll() {
				continue
			}
			d.hasNames = true
			if container == event.Array {
				at.field(key).refusef("the keys of an array are indexes or *")
			}
		}
		if k.isLiteral() {
			d.length = max(d.length, k.alternatives[0].index()+1)
		}
		if value.Kind() == event.Object {
			k.below = compileDefaults(at.field(key), value, k.container)
		}
		d.keys = append(d.keys, k)
	}
	slices.SortStableFunc(d.keys, func(a, b defaultKey) int { return a.compare(&b) })
	return d
}

func (k *defaultKey) isLiteral() bool {
	return len(k.alternatives) == 1 && k.alternatives[0].isLiteral()
}

// compare puts literals first, then the keys with | from the fewest alternatives up, then those with stars.
func (k *defaultKey) compare(other *defaultKey) int {
	a, b := slices.MaxFunc(k.alternatives, byStars), slices.MaxFunc(other.alternatives, byStars)
	switch {
	case k.isLiteral() && other.isLiteral():
		return 0
	case a.isLiteral() && b.isLiteral():
		return cmp.Or(cmp.Compare(len(k.alternatives), len(other.alternatives)), cmp.Compare(k.written, other.written))
	case a.isLiteral() || b.isLiteral():
		return byStars(a, b)
	default:
		return a.compare(b)
	}
}

func byStars(a, b pattern) int {
	return cmp.Compare(a.stars(), b.stars())
}

func (d *defaults) apply(r *run, v *event.Value) *event.Value {
	v = r.own(v)
	switch {
	case v.Kind() == event.Null:
		v = r.NewObject()
	case v.Kind() == event.Array && d.hasNames:
		r.fail(errors.New("the payload is an array, but the keys of the default are not indexes or *"))
	}
	if v.Kind() >= event.Array {
		d.fill(r, v)
	}
	return v
}

func (d *defaults) fill(r *run, container *event.Value) {
	if r.err != nil || container.Kind() == event.Array && !r.pad(container, d.length) {
		return
	}
	for i := range d.keys {
		k := &d.keys[i]
		name := k.alternatives[0][0]
		if k.isLiteral() {
			k.fill(r, container, name, get(container, name))
			continue
		}
		r.each(container, func(key string, v *event.Value) {
			if slices.ContainsFunc(k.alternatives, func(p pattern) bool { return p.matches(key) }) {
				k.fill(r, container, key, v)
			}
		})
	}
}

func (k *defaultKey) fill(r *run, container *event.Value, key string, v *event.Value) {
	if v.Kind() <= event.Null && r.spend(len(key)) {
		if k.below == nil {
			v = r.copy(k.value)
		} else {
			v = r.newContainer(k.container)
		}
		set(container, key, v)
	}
	if k.below != nil && v.Kind() == k.container {
		k.below.fill(r, v)
	}
}
