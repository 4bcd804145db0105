package jolt

import "github.com/numastash/numastash/pkg/event"

// function has at least one argument. It returns nil where they do not suit it, and the key then stays as it is.
type function func(r *run, arguments []*event.Value) *event.Value

// unary is a function of one value, which may be an array.
type unary func(r *run, v *event.Value) *event.Value

func functions() map[string]function {
	return map[string]function{
		"noop":      func(*run, []*event.Value) *event.Value { return nil },
		"isPresent": firstIf(func(event.Kind) bool { return true }),
		"notNull":   firstIf(func(kind event.Kind) bool { return kind != event.Null }),
		"isNull":    firstIf(func(kind event.Kind) bool { return kind == event.Null }),

		"toLower":   onEach(toLower),
		"toUpper":   onEach(toUpper),
		"trim":      onEach(trim),
		"toString":  onEach(toString),
		"toBoolean": onEach(func(r *run, v *event.Value) *event.Value { return booleanOf(r.Arena, v) }),
		"concat":    onList(func(r *run, list *event.Value) *event.Value { return joinWith(r, "", list) }),
		"join":      withOption(join),
		"split":     withOption(split),
		"substring": onList(substring),
		"leftPad":   onList(leftPad),
		"rightPad":  onList(rightPad),

		"toInteger":      onEach(toInteger),
		"toLong":         onEach(toInteger),
		"toDouble":       onEach(toDouble),
		"abs":            onEach(abs),
		"min":            onValue(extreme(-1)),
		"max":            onValue(extreme(+1)),
		"avg":            onList(average),
		"intSum":         onList(integerSum),
		"longSum":        onList(integerSum),
		"doubleSum":      onList(floatSum),
		"intSubtract":    onList(integerDifference),
		"longSubtract":   onList(integerDifference),
		"doubleSubtract": onList(floatDifference),
		"divide":         onList(divide),
		"divideAndRound": withOption(divideAndRound),

		"size":                   size,
		"firstElement":           onList(func(_ *run, list *event.Value) *event.Value { return list.At(0) }),
		"lastElement":            onList(func(_ *run, list *event.Value) *event.Value { return list.At(list.Len() - 1) }),
		"elementAt":              withOption(elementAt),
		"toList":                 onValue(toList),
		"sort":                   onValue(sortList),
		"squashNulls":            onValue(func(r *run, v *event.Value) *event.Value { return withoutNulls(r, v, false) }),
		"recursivelySquashNulls": onValue(func(r *run, v *event.Value) *event.Value { return withoutNulls(r, v, true) }),
		"squashDuplicates":       onValue(withoutDuplicates),
	}
}

func firstIf(holds func(event.Kind) bool) function {
	return func(_ *run, arguments []*event.Value) *event.Value {
		if holds(arguments[0].Kind()) {
			return arguments[0]
		}
		return nil
	}
}

// gather makes several arguments one array.
func (r *run) gather(arguments []*event.Value) *event.Value {
	if len(arguments) == 1 {
		return arguments[0]
	}
	r.spend(containerBytes + valueBytes*len(arguments))
	return r.NewArray(arguments...)
}

// onValue calls f unless the arguments are null or an empty array.
func onValue(f unary) function {
	return func(r *run, arguments []*event.Value) *event.Value {
		v := r.gather(arguments)
		if v.Kind() == event.Null || v.Kind() == event.Array && v.Len() == 0 {
			return nil
		}
		return f(r, v)
	}
}

// onList calls f for several arguments, or one array that is not empty.
func onList(f unary) function {
	return onValue(func(r *run, v *event.Value) *event.Value {
		if v.Kind() != event.Array {
			return nil
		}
		return f(r, v)
	})
}

func onEach(f unary) function {
	return onValue(func(r *run, v *event.Value) *event.Value { return r.mapOver(v, f) })
}

// mapOver applies f to a value, or to each element of an array, where those that do not suit it stay.
func (r *run) mapOver(v *event.Value, f unary) *event.Value {
	if !r.read(v) {
		return nil
	}
	if v.Kind() != event.Array {
		return f(r, v)
	}
	results := r.NewArray()
	for _, element := range v.Elements() {
		if result := f(r, element); result != nil {
			element = result
		}
		results.Append(element)
	}
	return results
}

// withOption is for a function whose first argument says how to treat the rest.
func withOption(f func(r *run, option, v *event.Value) *event.Value) function {
	return func(r *run, arguments []*event.Value) *event.Value {
		if list := arguments[0]; len(arguments) == 1 && r.read(list) {
			arguments = arguments[:0]
			for _, element := range list.Elements() {
				arguments = append(arguments, element)
			}
		}
		if len(arguments) < 2 {
			return nil
		}
		return f(r, arguments[0], r.gather(arguments[1:]))
	}
}
