package event

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Ref is a compiled field reference: name, [a][b], [list][0] or [list][-1].
// The zero Ref names nothing.
type Ref struct {
	path *path // one word, since references are passed around for every field of every event
}

type path struct {
	text  string
	steps []step
	// isTop says that this is a field of the payload itself, and not @metadata.
	isTop  bool
	label          // the first step's
	dotted *dotted // nil but for a name that was written with dots and no brackets
}

type step struct {
	label
	index   int
	isIndex bool
}

// ParseRef compiles a reference. A dot in a name is part of the name, as in Logstash.
func ParseRef(text string) (Ref, error) {
	if text == "" {
		return Ref{}, errors.New("a field's name is empty")
	}
	if !strings.ContainsAny(text, "[]") {
		ref := newRef(text, text)
		ref.path.dotted = newDotted(text)
		return ref, nil
	}
	keys, ok := bracketedKeys(text)
	if !ok {
		return Ref{}, fmt.Errorf("%.100q is not a field reference: write name or [outer][inner]", text)
	}
	if len(keys) > DefaultLimits.Depth {
		return Ref{}, fmt.Errorf("a field reference has more than %d parts", DefaultLimits.Depth)
	}
	return newRef(text, keys...), nil
}

// bracketedKeys reads [a][b]. Further brackets may group parts, as in [[a][b]][c].
func bracketedKeys(text string) (keys []string, ok bool) {
	groups := 0
	for text != "" && len(keys) <= DefaultLimits.Depth {
		inner := strings.TrimLeft(text, "[")
		key, after, closed := strings.Cut(inner, "]")
		if inner == text || !closed || key == "" || strings.Contains(key, "[") {
			return nil, false
		}
		rest := strings.TrimLeft(after, "]")
		opens, closes := len(text)-len(inner)-1, len(after)-len(rest)
		groups += opens - closes
		if groups < 0 {
			return nil, false
		}
		keys, text = append(keys, key), rest
	}
	return keys, groups == 0
}

// Path returns the reference to the field under these keys, which may hold any character.
func Path(keys ...string) Ref {
	if len(keys) == 0 {
		return Ref{}
	}
	return newRef("["+strings.Join(keys, "][")+"]", keys...)
}

func newRef(text string, keys ...string) Ref {
	p := &path{text: text, steps: make([]step, len(keys))}
	for i, key := range keys {
		p.steps[i].label = constantLabel(key)
		if key != "" && key[0] <= '9' { // Atoi's error would cost an allocation
			index, err := strconv.Atoi(key)
			p.steps[i].index, p.steps[i].isIndex = index, err == nil
		}
	}
	p.label = p.steps[0].label
	p.isTop = len(keys) == 1 && p.key != metadataKey
	return Ref{p}
}

// UnmarshalText makes Ref a type of setting.
func (r *Ref) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRef(string(text))
	return err
}

// Syntax names the type in the reference pages.
func (Ref) Syntax() string { return "field" }

// String returns the reference as it was written.
func (r Ref) String() string {
	if r.IsZero() {
		return ""
	}
	return r.path.text
}

// IsZero reports whether the reference names nothing, as an unset option does.
func (r Ref) IsZero() bool {
	return r.path == nil
}

func (r Ref) isTop() bool {
	return r.path != nil && r.path.isTop
}

func (r Ref) steps() []step {
	if r.IsZero() {
		return nil
	}
	return r.path.steps
}

// Keys returns the reference's parts.
func (r Ref) Keys() []string {
	keys := make([]string, len(r.steps()))
	for i, s := range r.steps() {
		keys[i] = s.key
	}
	return keys
}

// Join returns the reference to inner below r.
func (r Ref) Join(inner Ref) Ref {
	return Path(append(r.Keys(), inner.Keys()...)...)
}

// Equal reports whether both name one field, however they were written.
func (r Ref) Equal(other Ref) bool {
	return slices.Equal(r.steps(), other.steps())
}

// position returns the array index that the step names, counting a negative one from the end.
func (s *step) position(array *Value) int {
	switch {
	case !s.isIndex:
		return -1
	case s.index < 0:
		return s.index + array.Len()
	default:
		return s.index
	}
}

func (s *step) in(v *Value) *Value {
	switch v.Kind() {
	case Array:
		return v.At(s.position(v))
	case Object:
		return v.member(v.search(s.label))
	default:
		return nil
	}
}

func follow(v *Value, steps []step) *Value {
	for i := range steps {
		v = steps[i].in(v)
	}
	return v
}

// Contains reports whether the other field is this one, or lies inside it.
func (r Ref) Contains(other Ref) bool {
	outer, inner := r.steps(), other.steps()
	return len(outer) > 0 && len(outer) <= len(inner) && slices.Equal(outer, inner[:len(outer)])
}

// dotted is what a name such as http.status may have been meant as.
type dotted struct {
	nested   Ref
	reported sync.Once
}

func newDotted(name string) *dotted {
	keys := strings.Split(name, ".")
	if len(keys) == 1 || slices.Contains(keys, "") {
		return nil
	}
	return &dotted{nested: Path(keys...)}
}

// OnDottedName gives e, and every event that it becomes, a function to call when a name such as http.status finds
// nothing but [http][status] would. It is called once for each reference.
func (e *Event) OnDottedName(report func(name, nested Ref)) {
	e.reportDotted = report
}

// noteMiss is told of a reference that has found nothing.
func (e *Event) noteMiss(ref Ref) {
	if d := ref.path.dotted; d != nil && e.reportDotted != nil && e.Stored(d.nested) != nil {
		d.reported.Do(func() { e.reportDotted(ref, d.nested) })
	}
}
