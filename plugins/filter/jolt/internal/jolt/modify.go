package jolt

import (
	"math"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// mode says when a modify writes. Its value is the prefix that chooses it for one key.
type mode byte

const (
	always   mode = '+'
	ifNull   mode = '~'
	ifAbsent mode = '_'
)

func (m mode) allows(old *event.Value) bool {
	return m == always || old == nil || m == ifNull && old.Kind() == event.Null
}

// modification is the value of a key in a modify's spec: more keys, or what to write.
type modification struct {
	candidates []expression // the first that gives a value counts

	keys      table[modifyKey]
	container event.Kind // that the keys need; Absent if * is the only one
	length    int        // that an array needs for the keys
	mode      mode       // of the operation
}

type modifyKey struct {
	mode      mode
	ifPresent bool // the suffix ?
	*modification
}

func (m mode) compile(at place, spec *event.Value) *modification {
	mod := &modification{mode: m}
	for key, value := range spec.Fields() {
		then, stars := &modification{}, math.MaxInt
		for _, alternative := range splitAt(key, "|") {
			stars = min(stars, mod.addKey(at.field(key), alternative, then))
		}
		below := at.field(key).below(stars)
		if value.Kind() == event.Object && value.Len() > 0 {
			*then = *m.compile(below, value)
		} else {
			then.candidates = parseCandidates(below, value)
		}
	}
	return mod
}

func (m *modification) addKey(at place, key string, then *modification) (stars int) {
	k := modifyKey{mode: m.mode, modification: then}
	if len(key) > 1 && strings.IndexByte("+~_", key[0]) >= 0 {
		k.mode, key = mode(key[0]), key[1:]
	}
	if len(key) > 1 && !strings.HasSuffix(key, `\?`) {
		key, k.ifPresent = strings.CutSuffix(key, "?")
	}
	p, container := parsePattern(key), event.Object
	switch index := parseIndex(strings.TrimSuffix(strings.TrimPrefix(key, "["), "]")); {
	case p.matchesAll():
		container = m.container
	case index >= 0 && key[0] == '[' && key[len(key)-1] == ']':
		p, container = (pattern{strconv.Itoa(index)}), event.Array
		if !k.ifPresent {
			m.length = max(m.length, index+1)
		}
	case has(key, "&[") || until(key, "@$#") == 0 && key != "":
		at.refusef("a key here is a name, a name with *, or an index such as [0]; & [ @ $ # are plain only after a backslash")
	}
	if m.container != event.Absent && m.container != container {
		at.refusef("names and indexes such as [0] cannot stand side by side")
	}
	m.container = container
	m.keys.add(at, &rule[modifyKey]{pattern: p, then: k})
	return p.stars()
}

func (m *modification) apply(r *run, v *event.Value) *event.Value {
	v = r.own(v)
	m.walk(r, v, m.mode)
	return v
}

// walk applies the literal keys, and then the others to every key, whatever has matched it before.
func (m *modification) walk(r *run, container *event.Value, when mode) {
	kind, length := container.Kind(), container.Len()
	if kind < event.Array || m.container != event.Absent && m.container != kind || kind == event.Array && !r.pad(container, m.length) {
		return
	}
	visit := func(matched *rule[modifyKey], key string, old *event.Value) {
		if kind == event.Array && old.Kind() == event.Null && parseIndex(key) >= length {
			old = nil // it is only padding
		}
		if matched != nil && (old != nil || !matched.then.ifPresent) {
			r.push(key, matched.pattern, old)
			matched.then.modify(r, container, key, old)
			r.pop()
		}
	}
	if kind == event.Array && when == ifAbsent && len(m.keys.computed) > 0 {
		// A null that an index has defined would look like padding to *, so each element gets one key alone.
		r.each(container, func(key string, old *event.Value) { visit(m.keys.find(r, key), key, old) })
		return
	}
	for _, literal := range m.keys.literals {
		visit(literal, literal.pattern[0], get(container, literal.pattern[0]))
	}
	if len(m.keys.computed) > 0 {
		r.each(container, func(key string, old *event.Value) { visit(m.keys.findComputed(r, key), key, old) })
	}
}

func (k *modifyKey) modify(r *run, container *event.Value, key string, old *event.Value) {
	if !r.spend(visitBytes + len(key)) {
		return
	}
	if k.candidates == nil {
		if old.Kind() <= event.Null && k.container != event.Absent && k.mode.allows(old) {
			old = r.newContainer(k.container)
			set(container, key, old)
			r.up(0).value = old
		}
		k.walk(r, old, k.mode)
		return
	}
	if !k.mode.allows(old) {
		return
	}
	for _, candidate := range k.candidates {
		if v := candidate.evaluate(r); v != nil {
			if v != old {
				set(container, key, r.copy(v))
			}
			return
		}
	}
}
