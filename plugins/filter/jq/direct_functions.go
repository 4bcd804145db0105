package jq

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
)

type operator func(a *event.Arena, left, right *event.Value) *event.Value

var builtins = map[string]direct{
	"empty":          always(nil),
	"not":            func(a *event.Arena, in *event.Value) *event.Value { return a.NewBool(!isTruthy(in)) },
	"length":         length,
	"tostring":       toString,
	"ascii_downcase": changeCase('A', 'a'),
	"ascii_upcase":   changeCase('a', 'A'),
}

var builtinsOfOne = map[string]operator{
	"has":        has,
	"startswith": onTexts(strings.HasPrefix),
	"endswith":   onTexts(strings.HasSuffix),
	"contains":   onTexts(strings.Contains),
}

var operators = map[gojq.Operator]operator{
	gojq.OpEq:  comparison(func(order int) bool { return order == 0 }),
	gojq.OpNe:  comparison(func(order int) bool { return order != 0 }),
	gojq.OpLt:  comparison(func(order int) bool { return order < 0 }),
	gojq.OpLe:  comparison(func(order int) bool { return order <= 0 }),
	gojq.OpGt:  comparison(func(order int) bool { return order > 0 }),
	gojq.OpGe:  comparison(func(order int) bool { return order >= 0 }),
	gojq.OpAdd: add,
	gojq.OpSub: onIntegers(func(l, r int64) int64 { return l - r }),
	gojq.OpMul: onIntegers(func(l, r int64) int64 { return l * r }),
}

func truth(a *event.Arena, in *event.Value) *event.Value {
	return a.NewBool(isTruthy(in))
}

func length(a *event.Arena, in *event.Value) *event.Value {
	switch in.Kind() {
	case event.String:
		return a.NewInt(int64(utf8.RuneCountInString(in.Text())))
	case event.Null, event.Array, event.Object:
		return a.NewInt(int64(in.Len()))
	default:
		return unsure
	}
}

func toString(a *event.Arena, in *event.Value) *event.Value {
	if in.Kind() > event.String {
		return unsure
	}
	return a.NewString(in.Text())
}

func changeCase(from, to byte) direct {
	return func(a *event.Arena, in *event.Value) *event.Value {
		if in.Kind() != event.String {
			return unsure
		}
		return a.NewString(a.Build(func(dst []byte) []byte {
			dst = append(dst, in.Text()...)
			for i, b := range dst {
				if b-from < 26 {
					dst[i] = b - from + to
				}
			}
			return dst
		}))
	}
}

func has(a *event.Arena, in, key *event.Value) *event.Value {
	if in.Kind() != event.Object || key.Kind() != event.String {
		return unsure
	}
	return a.NewBool(in.Field(key.Text()) != nil)
}

func onTexts(holds func(left, right string) bool) operator {
	return func(a *event.Arena, left, right *event.Value) *event.Value {
		if left.Kind() != event.String || right.Kind() != event.String {
			return unsure
		}
		return a.NewBool(holds(left.Text(), right.Text()))
	}
}

func comparison(holds func(order int) bool) operator {
	return func(a *event.Arena, left, right *event.Value) *event.Value {
		switch kind := left.Kind(); {
		case kind != right.Kind(): // jq orders the kinds as we do
			return a.NewBool(holds(cmp.Compare(kind, right.Kind())))
		case kind > event.String:
			return unsure
		case kind != event.Number:
			return a.NewBool(holds(strings.Compare(left.Text(), right.Text())))
		}
		if l, r, ok := integers(left, right); ok {
			return a.NewBool(holds(cmp.Compare(l, r)))
		}
		return a.NewBool(holds(gojq.Compare(json.Number(left.Text()), json.Number(right.Text()))))
	}
}

var addIntegers = onIntegers(func(l, r int64) int64 { return l + r })

func add(a *event.Arena, left, right *event.Value) *event.Value {
	switch kind := left.Kind(); {
	case kind == event.Object && right.Kind() == kind:
		return merged(a, left, right)
	case kind == event.String && right.Kind() == kind && len(left.Text())+len(right.Text()) <= maxJoinedBytes:
		return a.NewString(a.Build(func(dst []byte) []byte { return append(append(dst, left.Text()...), right.Text()...) }))
	default:
		return addIntegers(a, left, right)
	}
}

func onIntegers(operate func(left, right int64) int64) operator {
	return func(a *event.Arena, left, right *event.Value) *event.Value {
		if l, r, ok := integers(left, right); ok {
			return a.NewInt(operate(l, r))
		}
		return unsure
	}
}

func integers(left, right *event.Value) (l, r int64, ok bool) {
	if left.Kind() != event.Number || right.Kind() != event.Number {
		return 0, 0, false
	}
	l, leftIs := smallInteger(left.Text())
	r, rightIs := smallInteger(right.Text())
	return l, r, leftIs && rightIs
}

// smallInteger reads one whose sums and products cannot overflow.
func smallInteger(digits string) (int64, bool) {
	if len(digits) > 9 || digits == "-0" || strings.ContainsAny(digits, ".eE") {
		return 0, false
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	return n, err == nil
}
