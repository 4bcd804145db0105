package jolt

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// path is a way down a tree, such as a.&1[#2].@(1,id).
type path []step

type stepKind uint8

const (
	toField   stepKind = iota
	toElement          // [0], [&1] or [@(1,a)]
	toCounted          // [#2]
	toEnd              // []
)

type step struct {
	kind   stepKind
	name   template
	lookup *lookup // in place of the name
	level  int     // for toCounted
}

// address is a step once its references are read.
type address struct {
	kind  stepKind
	key   string
	index int
}

func parsePath(at place, whole string) (p path) {
	for text := strings.TrimLeft(whole, "."); text != ""; text = strings.TrimLeft(text, ".") {
		end := until(text, ".[")
		inside, rest, closed := text[:end], text[end:], true
		switch {
		case text[0] == '[':
			if inside, rest, closed = cutBrackets(text, "[]"); closed {
				p = append(p, parseIndexStep(at, inside))
			}
		case strings.HasPrefix(text, "@("):
			if _, rest, closed = cutBrackets(text[1:], "()"); closed {
				p = append(p, step{lookup: parseLookup(at, text[:len(text)-len(rest)])})
			}
		case inside == "@":
			at.refusef("a lone @ in %q names nothing: write @0 for the value at hand, or a backslash before it", whole)
		case text[0] == '@':
			p = append(p, step{lookup: parseLookup(at, inside)})
		case has(inside, "*@]") || has(inside[:1], "$#"):
			at.refusef("a name in %q has one of * @ ] $ #, which is plain only after a backslash; & repeats a key", whole)
		default:
			p = append(p, step{name: parseTemplate(at, inside)})
		}
		if !closed {
			at.refusef("%q lacks a closing bracket", whole)
		} else if until(rest, ".[") > 0 {
			at.refusef("%q needs a dot before %q", whole, rest)
		}
		text = rest
	}
	return p
}

func parseIndexStep(at place, text string) step {
	switch {
	case text == "":
		return step{kind: toEnd}
	case text[0] == '#':
		return step{kind: toCounted, level: at.level(text[1:], text)}
	case text[0] == '@':
		return step{kind: toElement, lookup: parseLookup(at, text)}
	}
	name := parseTemplate(at, text)
	if slices.ContainsFunc(name, func(p piece) bool { return p.literal != "" && parseIndex(p.literal) < 0 }) {
		at.refusef("[%s] is none of [], [0], [&1], [#2] and [@(1,name)]", text)
	}
	return step{kind: toElement, name: name}
}

// parseReadPath is parsePath for a path that only finds a value.
func parseReadPath(at place, text string) path {
	p := parsePath(at, text)
	if slices.ContainsFunc(p, func(s step) bool { return s.kind == toEnd }) {
		at.refusef("%q cannot be read: [] needs an index", text)
	}
	return p
}

// resolve reports false where the data gives no name, or no index, for the step.
func (s *step) resolve(r *run) (address, bool) {
	to := address{kind: s.kind}
	switch {
	case s.kind == toEnd:
		return to, true
	case s.kind == toCounted:
		to.index = *r.matchesAt(s.level)
		return to, true
	case s.lookup == nil:
		to.key = s.name.render(r)
	default:
		v := s.lookup.find(r)
		if !v.IsScalar() || !r.spend(len(v.Text())) {
			return to, false
		}
		to.key = v.Text()
	}
	if s.kind == toElement {
		to.index = parseIndex(strings.TrimSuffix(to.key, ".0"))
	}
	return to, to.index >= 0
}

// read returns the value at the end of the path, or nil.
func (p path) read(r *run, v *event.Value, field func(*event.Value, string) *event.Value) *event.Value {
	for i := range p {
		switch to, ok := p[i].resolve(r); {
		case !ok:
			return nil
		case to.kind == toField:
			v = field(v, to.key)
		default:
			v = v.At(to.index)
		}
	}
	return v
}

// lookup is @(level,path): a value that is found by going up, and then down another way.
type lookup struct {
	level int
	path  path
}

func parseLookup(at place, text string) *lookup {
	l, inside := &lookup{}, text[1:]
	if strings.HasPrefix(inside, "(") {
		var rest string
		var closed bool
		if inside, rest, closed = cutBrackets(inside, "()"); !closed || rest != "" {
			at.refusef("%s must end with the ) of its @(", text)
		}
	}
	if digits, _ := cutDigits(strings.TrimLeft(inside, " -")); digits != "" {
		digits, inside, _ = strings.Cut(inside, ",")
		l.level = at.level(strings.TrimSpace(digits), text)
	}
	if has(inside, "@") {
		at.refusef("%s has an @ inside; one that is part of a name needs a backslash", text)
		return l
	}
	l.path = parseReadPath(at, strings.TrimLeft(inside, " "))
	return l
}

func (l *lookup) find(r *run) *event.Value {
	return l.path.read(r, r.up(l.level).value, (*event.Value).Field)
}
