package condition

import (
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// typeRules say what the tests make of each type of value.
type typeRules struct {
	isTrue   func(v *event.Value) bool
	equal    func(a, b *event.Value) bool
	contains func(whole, part *operand) test
	ordered  func(left, right *operand, accept func(order int) bool) test
	onText   func(subject *operand, matches func(string) (bool, error)) test
}

var ownRules = typeRules{
	isTrue:   func(v *event.Value) bool { return v.Kind() > event.Bool || v.IsTrue() },
	equal:    equal,
	contains: func(whole, part *operand) test { return relate(contains, whole, part) },
	ordered:  ordered,
	onText:   onText,
}

// equal takes an absent field for null, and a string for the number or boolean that it reads as.
func equal(a, b *event.Value) bool {
	switch {
	case a.Kind() <= event.Null || b.Kind() <= event.Null:
		return a.Kind() <= event.Null && b.Kind() <= event.Null
	case !a.IsScalar() || !b.IsScalar():
		return a.Kind() == b.Kind() && a.Len() == b.Len() && equalMembers(a, b, equal)
	case a.Text() == b.Text():
		return true
	case a.Kind() == event.Number || b.Kind() == event.Number:
		order, ok := compareNumbers(a, b)
		return ok && order == 0
	default:
		return a.Kind() != b.Kind() && strings.EqualFold(a.Text(), b.Text())
	}
}

func equalMembers(a, b *event.Value, equal func(a, b *event.Value) bool) bool {
	for i, element := range a.Elements() {
		if !equal(element, b.At(i)) {
			return false
		}
	}
	for key, value := range a.Fields() {
		if other := b.Field(key); other == nil || !equal(value, other) {
			return false
		}
	}
	return true
}

// contains looks for an array's element, an object's key or a part of a string.
func contains(whole, part *event.Value) bool {
	switch whole.Kind() {
	case event.Absent, event.Null:
		return false
	case event.String:
		return part.IsScalar() && strings.Contains(whole.Text(), part.Text())
	case event.Object:
		return part.IsScalar() && whole.Field(part.Text()) != nil
	case event.Array:
		return hasElement(whole, part, equal)
	default:
		return equal(whole, part)
	}
}

func hasElement(array, wanted *event.Value, equal func(a, b *event.Value) bool) bool {
	for _, element := range array.Elements() {
		if equal(element, wanted) {
			return true
		}
	}
	return false
}

func ordered(left, right *operand, accept func(order int) bool) test {
	// Against a written date, 03/04/2026 must not be ordered as text.
	wantsTime := isDate(left.literal) || isDate(right.literal)
	return func(e *event.Event) (bool, error) {
		a, b := left.value(e), right.value(e)
		if a.Kind() <= event.Null || b.Kind() <= event.Null {
			return false, nil
		}
		order, ok := compareNumbers(a, b)
		if !ok {
			order, ok = compareTimes(a, b)
		}
		if !ok && !wantsTime && a.Kind() == event.String && b.Kind() == event.String {
			order, ok = strings.Compare(a.Text(), b.Text()), true
		}
		if !ok {
			return false, unordered(e, left, right)
		}
		return accept(order), nil
	}
}

func unordered(e *event.Event, left, right *operand) error {
	return fmt.Errorf("cannot order %s against %s", left.describe(left.value(e)), right.describe(right.value(e)))
}

func (o *operand) describe(v *event.Value) string {
	switch {
	case o.literal != nil:
		return o.source
	case v.Kind() == event.String:
		return fmt.Sprintf("%s (%.60q)", o.source, v.Text())
	default:
		return fmt.Sprintf("%s (%s)", o.source, v.Kind())
	}
}

func compareNumbers(a, b *event.Value) (order int, ok bool) {
	x, ok := numberOf(a)
	if !ok {
		return 0, false
	}
	y, ok := numberOf(b)
	return x.Compare(y), ok
}

func numberOf(v *event.Value) (convert.Decimal, bool) {
	if !v.IsScalar() {
		return convert.Decimal{}, false
	}
	return convert.ParseDecimal(strings.TrimSpace(v.Text()))
}

func compareTimes(a, b *event.Value) (order int, ok bool) {
	x, ok := timeOf(a)
	if !ok {
		return 0, false
	}
	y, ok := timeOf(b)
	return x.Compare(y), ok
}

func timeOf(v *event.Value) (time.Time, bool) {
	if v.Kind() != event.String {
		return time.Time{}, false
	}
	t, err := timefmt.ISO8601(v.Text(), timefmt.Context{Zone: time.UTC})
	return t, err == nil
}

func isDate(literal *event.Value) bool {
	_, isTime := timeOf(literal)
	_, isNumber := numberOf(literal)
	return isTime && !isNumber
}
