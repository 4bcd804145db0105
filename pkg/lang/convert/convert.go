// Package convert changes a value's type. What is not of the wanted type is an error, never a zero.
package convert

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Func converts one string, number or boolean.
type Func func(arena *event.Arena, v *event.Value) (*event.Value, error)

// Integer cuts off any fraction and keeps every other digit. It reads 1,000.5, 1e3 and 0x3e8.
func Integer(arena *event.Arena, v *event.Value) (*event.Value, error) {
	return integer(arena, v, english)
}

// IntegerEU is [Integer] for texts such as 1.000,5.
func IntegerEU(arena *event.Arena, v *event.Value) (*event.Value, error) {
	return integer(arena, v, european)
}

// Float gives the nearest 64-bit float to what [Integer] reads. A number that has a fraction stays as it is.
func Float(arena *event.Arena, v *event.Value) (*event.Value, error) {
	return float(arena, v, english)
}

// FloatEU is [Float] for texts such as 1.000,5.
func FloatEU(arena *event.Arena, v *event.Value) (*event.Value, error) {
	return float(arena, v, european)
}

// String gives a number's digits, or true or false, as text.
func String(arena *event.Arena, v *event.Value) (*event.Value, error) {
	switch {
	case v.Kind() == event.String:
		return v, nil
	case v.IsScalar():
		return arena.NewString(v.Text()), nil
	default:
		return nil, refuse(v, "a string", nil)
	}
}

var booleans = [...]struct {
	word  string
	value bool
}{
	{"true", true}, {"t", true}, {"yes", true}, {"y", true}, {"1", true}, {"1.0", true},
	{"false", false}, {"f", false}, {"no", false}, {"n", false}, {"0", false}, {"0.0", false}, {"", false},
}

// Boolean reads true, t, yes, y, 1 and 1.0, and their opposites, in any letter case. An empty text is false.
func Boolean(arena *event.Arena, v *event.Value) (*event.Value, error) {
	if v.IsScalar() {
		text := strings.TrimSpace(v.Text())
		for _, b := range booleans {
			if strings.EqualFold(text, b.word) {
				return arena.NewBool(b.value), nil
			}
		}
	}
	return nil, refuse(v, "a boolean", nil)
}

// An exponent may make an integer as long as any float, and no longer.
const maxAddedZeros = 308

var errRange = errors.New("it is out of range")

func integer(arena *event.Arena, v *event.Value, style *notation) (*event.Value, error) {
	if v.Kind() == event.String {
		if digits, rest := cutDigits(v.Text()); rest == "" && digits != "" && digits[0] != '0' {
			return arena.NewNumber(digits), nil
		}
	}
	d, err := decimalOf(v, style)
	switch {
	case err != nil:
		return nil, refuse(v, "an integer", err)
	case d.exponent-len(d.fraction) > maxAddedZeros:
		return nil, refuse(v, "an integer", errRange)
	}
	digits := arena.Build(d.appendInteger)
	if v.Kind() == event.Number && v.Text() == digits {
		return v, nil
	}
	return arena.NewNumber(digits), nil
}

func float(arena *event.Arena, v *event.Value, style *notation) (*event.Value, error) {
	d, err := decimalOf(v, style)
	if err != nil {
		return nil, refuse(v, "a float", err)
	}
	f := d.float(arena)
	switch {
	case math.IsInf(f, 0) || f == 0 && !d.isZero():
		return nil, refuse(v, "a float", errRange)
	case v.Kind() == event.Number && strings.Contains(v.Text(), "."):
		return v, nil
	default:
		return arena.NewFloat(f), nil
	}
}

func decimalOf(v *event.Value, style *notation) (Decimal, error) {
	switch kind := v.Kind(); {
	case kind == event.String:
		return style.read(strings.TrimSpace(v.Text()))
	case kind == event.Number:
		return english.read(v.Text())
	case v.IsTrue():
		return Decimal{whole: "1"}, nil
	case kind == event.Bool:
		return Decimal{}, nil
	default:
		return Decimal{}, ErrNoNumber
	}
}

func refuse(v *event.Value, wanted string, cause error) error {
	switch {
	case !v.IsScalar():
		return fmt.Errorf("it is %s, not %s", v.Kind(), wanted)
	case cause == nil || errors.Is(cause, ErrNoNumber):
		return fmt.Errorf("%.60q is not %s", v.Text(), wanted)
	default:
		return fmt.Errorf("%.60q is not %s: %w", v.Text(), wanted, cause)
	}
}
