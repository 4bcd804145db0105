package jolt

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

var errRange = errors.New("a calculation leaves the range of 64-bit numbers")

// numberOf returns a number, or the one that a text holds, or nil.
func numberOf(arena *event.Arena, v *event.Value) *event.Value {
	if v.Kind() == event.Number {
		return v
	}
	if v.Kind() != event.String {
		return nil
	}
	text := strings.TrimSpace(v.Text())
	if _, ok := convert.ParseDecimal(text); !ok {
		return nil
	}
	number := arena.NewNumber(text)
	if number == nil && !strings.ContainsAny(text, ".eE") { // such as 007 or +1
		number, _ = convert.Integer(arena, v)
	} else if number == nil {
		number, _ = convert.Float(arena, v)
	}
	return number
}

func toInteger(r *run, v *event.Value) *event.Value { return convertNumber(r, v, convert.Integer) }
func toDouble(r *run, v *event.Value) *event.Value  { return convertNumber(r, v, convert.Float) }

func convertNumber(r *run, v *event.Value, to convert.Func) *event.Value {
	if v = numberOf(r.Arena, v); v == nil {
		return nil
	}
	v, err := to(r.Arena, v)
	r.fail(err)
	return v
}

func abs(r *run, v *event.Value) *event.Value {
	return r.NewNumber(strings.TrimPrefix(numberOf(r.Arena, v).Text(), "-"))
}

func compareNumbers(a, b *event.Value) int {
	x, _ := convert.ParseDecimal(a.Text())
	y, _ := convert.ParseDecimal(b.Text())
	return x.Compare(y)
}

// extreme finds the least number for -1, and the greatest for +1.
func extreme(sign int) unary {
	return func(r *run, list *event.Value) *event.Value {
		if !r.read(list) {
			return nil
		}
		best := numberOf(r.Arena, list)
		for _, element := range list.Elements() {
			n := numberOf(r.Arena, element)
			if n != nil && (best == nil || r.spend(len(best.Text())) && compareNumbers(n, best) == sign) {
				best = n
			}
		}
		return best
	}
}

func integerOf(r *run, v *event.Value) (n int64, ok bool) {
	if !r.read(v) {
		return 0, false
	}
	if v = toInteger(r, v); v == nil {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	if err != nil {
		r.fail(errRange)
	}
	return n, true
}

func integerSum(r *run, list *event.Value) *event.Value {
	var sum int64
	for _, element := range list.Elements() {
		n, _ := integerOf(r, element)
		if (sum+n > sum) != (n > 0) || r.err != nil {
			r.fail(errRange)
			return nil
		}
		sum += n
	}
	return r.NewInt(sum)
}

func integerDifference(r *run, list *event.Value) *event.Value {
	a, hasA := integerOf(r, list.At(0))
	b, hasB := integerOf(r, list.At(1))
	if list.Len() != 2 || !hasA || !hasB {
		return nil
	}
	if (a-b < a) != (b > 0) {
		r.fail(errRange)
	}
	return r.NewInt(a - b)
}

func floatOf(r *run, v *event.Value) (f float64, ok bool) {
	if !r.read(v) {
		return 0, false
	}
	if v = numberOf(r.Arena, v); v == nil {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil {
		r.fail(errRange)
	}
	return f, err == nil
}

func (r *run) float(f float64) *event.Value {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		r.fail(errRange)
	}
	if f == 0 {
		f = 0 // not -0
	}
	return r.NewFloat(f)
}

func total(r *run, list *event.Value) (sum float64, count int) {
	for _, element := range list.Elements() {
		if f, ok := floatOf(r, element); ok {
			sum, count = sum+f, count+1
		}
	}
	return sum, count
}

func floatSum(r *run, list *event.Value) *event.Value {
	sum, _ := total(r, list)
	return r.float(sum)
}

func average(r *run, list *event.Value) *event.Value {
	if sum, count := total(r, list); count > 0 {
		return r.float(sum / float64(count))
	}
	return nil
}

func floatPair(r *run, list *event.Value) (a, b float64, ok bool) {
	a, hasA := floatOf(r, list.At(0))
	b, hasB := floatOf(r, list.At(1))
	return a, b, list.Len() == 2 && hasA && hasB
}

func floatDifference(r *run, list *event.Value) *event.Value {
	if a, b, ok := floatPair(r, list); ok {
		return r.float(a - b)
	}
	return nil
}

func divide(r *run, list *event.Value) *event.Value {
	if a, b, ok := floatPair(r, list); ok && b != 0 {
		return r.float(a / b)
	}
	return nil
}

// No float changes when it is rounded to more places than this.
const maxPlaces = 350

// divideAndRound rounds a half away from zero.
func divideAndRound(r *run, places, list *event.Value) *event.Value {
	digits := min(indexOf(r, places), maxPlaces)
	a, b, ok := floatPair(r, list)
	if digits < 0 || !ok || b == 0 {
		return nil
	}
	quotient := a / b
	if exact := new(big.Rat).SetFloat64(quotient); exact != nil {
		quotient, _ = strconv.ParseFloat(exact.FloatString(digits), 64)
	}
	return r.float(quotient)
}
