package event

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Ref is a compiled field reference: name, [a][b], [list][0] or [list][-1].
// The zero Ref names nothing.
type Ref struct {
	text  string
	steps []step
}

type step struct {
	key     string
	index   int
	isIndex bool
}

// ParseRef compiles a reference. A dot in a name is part of the name, as in Logstash.
func ParseRef(text string) (Ref, error) {
	if text == "" {
		return Ref{}, errors.New("a field's name is empty")
	}
	if !strings.ContainsAny(text, "[]") {
		return Ref{text: text, steps: []step{newStep(text)}}, nil
	}
	ref := Ref{text: text}
	for rest := text; rest != ""; {
		inner, opened := strings.CutPrefix(rest, "[")
		key, after, closed := strings.Cut(inner, "]")
		if !opened || !closed || key == "" || strings.Contains(key, "[") {
			return Ref{}, fmt.Errorf("%.100q is not a field reference: write name or [outer][inner]", text)
		}
		if len(ref.steps) == DefaultLimits.Depth {
			return Ref{}, fmt.Errorf("a field reference has more than %d parts", DefaultLimits.Depth)
		}
		ref.steps, rest = append(ref.steps, newStep(key)), after
	}
	return ref, nil
}

// Path returns the reference to the field under these keys, which may hold any character.
func Path(keys ...string) Ref {
	ref := Ref{text: "[" + strings.Join(keys, "][") + "]"}
	for _, key := range keys {
		ref.steps = append(ref.steps, newStep(key))
	}
	return ref
}

func newStep(key string) step {
	index, err := strconv.Atoi(key)
	return step{key: key, index: index, isIndex: err == nil}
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
	return r.text
}

// IsZero reports whether the reference names nothing, as an unset option does.
func (r Ref) IsZero() bool {
	return len(r.steps) == 0
}

// Keys returns the reference's parts.
func (r Ref) Keys() []string {
	keys := make([]string, len(r.steps))
	for i, s := range r.steps {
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
	return slices.Equal(r.steps, other.steps)
}

// position returns the array index that the step names, counting a negative one from the end.
func (s step) position(array *Value) int {
	switch {
	case !s.isIndex:
		return -1
	case s.index < 0:
		return s.index + array.Len()
	default:
		return s.index
	}
}

func (s step) in(v *Value) *Value {
	if v.Kind() == Array {
		return v.At(s.position(v))
	}
	return v.Field(s.key)
}

func follow(v *Value, steps []step) *Value {
	for i := range steps {
		v = steps[i].in(v)
	}
	return v
}
