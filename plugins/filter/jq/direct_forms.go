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
