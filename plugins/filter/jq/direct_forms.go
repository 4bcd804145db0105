package jq

import (
	"cmp"

	"github.com/numastash/numastash/pkg/event"
)

var identity direct = func(_ *event.Arena, in *event.Value) *event.Value { return in }

func always(v *event.Value) direct {
	return func(*event.Arena, *event.Value) *event.Value { return v }
}

func pipe(first, second direct) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		if in = first(a, in); isValue(in) {
			return second(a, in)
		}
		return in
	}
}

func choose(condition, then, otherwise direct) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		switch holds := condition(a, in); {
		case !isValue(holds):
			return holds
		case isTruthy(holds):
			return then(a, in)
		default:
			return otherwise(a, in)
		}
	}
}

func alternative(first, second direct) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		if v := first(a, in); v == unsure || isTruthy(v) {
			return v
		}
		return second(a, in)
	}
}

// binary leaves it to gojq whether an operand without a result hides the other's error.
func binary(left, right direct, operate operator) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		if l, r := left(a, in), right(a, in); isValue(l) && isValue(r) {
			return operate(a, l, r)
		}
		return unsure
	}
}

func field(a *event.Arena, in *event.Value, key string) *event.Value {
	if v := in.Field(key); v != nil {
		return v
	}
	if in.Kind() == event.Object || in.Kind() == event.Null {
		return a.NewNull()
	}
	return unsure
}

func element(i int) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		switch {
		case in.Kind() != event.Array && in.Kind() != event.Null:
			return unsure
		case i < 0:
			return cmp.Or(in.At(i+in.Len()), a.NewNull())
		default:
			return cmp.Or(in.At(i), a.NewNull())
		}
	}
}

func object(keys []string, values []direct) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		out := a.NewObject()
		for i, key := range keys {
			v := values[i](a, in)
			if !isValue(v) {
				return unsure
			}
			out.Put(key, v)
		}
		return out
	}
}

func array(elements []direct) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		out := a.NewArray()
		for _, element := range elements {
			if v := element(a, in); v == unsure {
				return unsure
			} else if v != nil {
				out.Append(v)
			}
		}
		return out
	}
}

func assign(path []string, value direct) direct {
	return binary(identity, value, func(a *event.Arena, in, v *event.Value) *event.Value { return with(a, in, path, v) })
}

func remove(paths [][]string) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		out := in
		for _, path := range paths {
			if follow(a, in, path) == unsure {
				return unsure
			}
			if follow(a, out, path[:len(path)-1]).Field(path[len(path)-1]) != nil {
				out = with(a, out, path, nil)
			}
		}
		return out
	}
}

func follow(a *event.Arena, in *event.Value, path []string) *event.Value {
	for _, key := range path {
		in = field(a, in, key)
	}
	return in
}

// with copies the objects along a path, to set the field at its end or, for nil, to remove it.
func with(a *event.Arena, in *event.Value, path []string, v *event.Value) *event.Value {
	inner := field(a, in, path[0])
	if len(path) > 1 {
		v = with(a, inner, path[1:], v)
	}
	out := merged(a, in)
	switch {
	case inner == unsure || v == unsure || out == unsure:
		return unsure
	case v == nil:
		out.Delete(path[0])
	default:
		out.Put(path[0], v)
	}
	return out
}

func merged(a *event.Arena, objects ...*event.Value) *event.Value {
	out := a.NewObject()
	for _, object := range objects {
		if object.Len() > maxCopiedValues {
			return unsure
		}
		for key, v := range object.Fields() {
			out.Put(key, v)
		}
	}
	return out
}

// applyDirectly reports whether it has done the filter's work on the event. If not, the event is as it was.
func (f *filter) applyDirectly(e *event.Event, payload *event.Value) bool {
	if f.Expression.direct == nil || f.Debug || !e.IsUTF8() {
		return false
	}
	switch result := f.Expression.direct(e.Arena, payload); {
	case result == unsure:
		return false
	case result == nil:
		e.Drop()
	case f.Mode == "tag":
		if result.Kind() != event.String {
			return false
		}
		e.Label(result.Text())
	case !sameValue(payload, result):
		s := sorter{arena: e.Arena, budget: f.setup.MaxRecordBytes}
		if result = s.sorted(result); result == nil {
			return false
		}
		e.SetPayload(result)
	}
	return true
}

// sameValue is [same] for our own values.
func sameValue(input, result *event.Value) bool {
	if input == result {
		return true
	}
	if input.Kind() != result.Kind() || input.Len() != result.Len() {
		return false
	}
	for key, v := range input.Fields() {
		if !sameValue(v, result.Field(key)) {
			return false
		}
	}
	for i, v := range input.Elements() {
		if !sameValue(v, result.At(i)) {
			return false
		}
	}
	return input.Kind() > event.String || input.Text() == result.Text()
}

// sorter copies a result as gojq would have given it. Near a limit it uses up its budget, and gojq decides.
type sorter struct {
	arena  *event.Arena
	budget int
	// copied counts values. A result shares its parts, so a small one can stand for a huge payload.
	copied int
}

// sorted returns nil once the budget is used up.
func (s *sorter) sorted(v *event.Value) *event.Value {
	if !s.affords(v, s.arena.Limits().Depth) {
		return nil
	}
	v = s.arena.Compact(v)
	v.SortFields()
	return v
}

func (s *sorter) affords(v *event.Value, depthLeft int) bool {
	s.copied += v.Len()
	s.budget -= len(`"":""`)
	if v.Kind() < event.Array {
		s.budget -= len(v.Text())
		return s.budget >= 0
	}
	if s.copied > maxCopiedValues || depthLeft == 0 {
		return false
	}
	for key, member := range v.Members() {
		s.budget -= len(key)
		if !s.affords(member, depthLeft-1) {
			return false
		}
	}
	return s.budget >= 0
}
