package jolt

import (
	"math"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// shift is the value of a key in a shift's spec: more keys, or the places to write to.
type shift struct {
	isLeaf  bool
	outputs []output

	sources []source
	keys    table[*shift]
	// Whether literal keys match in the data's order too. If not they go first, in the spec's.
	// This is Jolt's rule, and decides the order of values that meet in an array.
	followsData bool
}

// source is a key that matches nothing, but supplies a value: @, $ or #.
type source struct {
	lookup *lookup
	name   template // without a lookup: the key that $ refers to, or the text after #
	then   *shift
}

func compileShift(at place, spec *event.Value) *shift {
	if spec.Kind() != event.Object {
		return &shift{isLeaf: true, outputs: parseOutputs(at, spec)}
	}
	if spec.Len() == 0 {
		at.refusef("{} shifts nothing; null leaves a key out")
	}
	s := &shift{}
	for key, value := range spec.Fields() {
		// The alternatives share what is below, which may use only the stars that they all have.
		then, stars := &shift{}, math.MaxInt
		for _, alternative := range splitAt(key, "|") {
			if value.Kind() == event.Object && (alternative == "@" || strings.HasPrefix(alternative, "$")) {
				at.field(key).refusef("%s takes a path to write to, not more keys", alternative)
			}
			stars = min(stars, s.addKey(at.field(key), alternative, then))
		}
		*then = *compileShift(at.field(key).below(stars), value)
	}
	s.followsData = s.keys.overlaps()
	return s
}

func (s *shift) addKey(at place, key string, then *shift) (stars int) {
	switch {
	case strings.HasPrefix(key, "@"):
		s.sources = append(s.sources, source{lookup: parseLookup(at, key), then: then})
		return at.stars[len(at.stars)-1]
	case strings.HasPrefix(key, "$"):
		ref, rest := cutKeyRef(at, key)
		if rest != "" {
			at.refusef("%s is none of $, $1 and $(1,2); a $ that is part of a name needs a backslash", key)
		}
		s.sources = append(s.sources, source{name: template{{ref: ref}}, then: then})
	case key == "#":
		s.sources = append(s.sources, source{then: then})
	case strings.HasPrefix(key, "#"):
		s.sources = append(s.sources, source{name: template{{literal: unescape(key[1:])}}, then: then})
	case has(key, "["):
		at.refusef("an array's elements match as the keys 0, 1 or *, one level down; a [ that is part of a name needs a backslash")
	case has(key, "@"):
		at.refusef("an @ can only start a key; one that is part of a name needs a backslash")
	case has(key, "&") && has(key, "*"):
		at.refusef("a key cannot have both & and *")
	case has(key, "&"):
		s.keys.add(at, &rule[*shift]{equals: parseTemplate(at, key), then: then})
	default:
		p := parsePattern(key)
		s.keys.add(at, &rule[*shift]{pattern: p, then: then})
		return p.stars()
	}
	return 0
}

func (s *shift) apply(r *run, _ *event.Value) *event.Value {
	// As an array's element, the result is written like any other place.
	holder := r.NewArray(r.NewNull())
	s.walk(r, holder)
	return holder.At(0)
}

// walk matches the keys against the value that matched last.
func (s *shift) walk(r *run, holder *event.Value) {
	for i := range s.sources {
		s.sources[i].supply(r, holder)
	}
	v := r.up(0).value
	switch {
	case v.IsScalar(): // it matches as if it were a key
		if r.spend(len(v.Text())) {
			descend(r, holder, s.keys.find(r, v.Text()), v.Text(), r.NewNull())
		}
	case s.followsData:
		r.each(v, func(key string, child *event.Value) { descend(r, holder, s.keys.find(r, key), key, child) })
	default:
		for _, literal := range s.keys.literals {
			if child := get(v, literal.pattern[0]); child != nil {
				descend(r, holder, literal, literal.pattern[0], child)
			}
		}
		if len(s.keys.computed) > 0 {
			r.each(v, func(key string, child *event.Value) { descend(r, holder, s.keys.findComputed(r, key), key, child) })
		}
	}
}

func descend(r *run, holder *event.Value, matched *rule[*shift], key string, v *event.Value) {
	if matched != nil {
		r.push(key, matched.pattern, v)
		matched.then.take(r, holder, v)
		r.pop()
		*r.matchesAt(0)++
	}
}

func (s *source) supply(r *run, holder *event.Value) {
	var v *event.Value
	parent := r.up(0).value
	if s.lookup == nil {
		v = r.NewString(s.name.render(r))
		r.push(v.Text(), nil, parent)
	} else if v = s.lookup.find(r); v == nil {
		return
	} else if s.then.isLeaf {
		r.pushAgain(parent) // so that "@name": "@id" reads two fields of one object
	} else {
		r.pushAgain(v)
	}
	s.then.take(r, holder, v)
	r.pop()
	if !s.then.isLeaf {
		*r.matchesAt(0)++
	}
}

func (s *shift) take(r *run, holder, v *event.Value) {
	if !r.spend(visitBytes) {
		return
	}
	if !s.isLeaf {
		s.walk(r, holder)
	}
	for i := range s.outputs {
		s.outputs[i].write(r, holder, v)
	}
}
