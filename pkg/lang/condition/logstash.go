package condition

import (
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

const logstashGroup = "logstash("

// AsInLogstash returns a condition whose tests treat each type of value as Logstash's do.
func AsInLogstash(condition string) string {
	return logstashGroup + condition + ")"
}

// CheckAsInLogstash reports what is wrong with a condition for [AsInLogstash], at the columns of the text itself.
func CheckAsInLogstash(condition string) error {
	_, err := parse(condition, &logstashRules)
	return err
}

// logstashRules follow Logstash's EventCondition.java, where a value rarely counts as one of another type.
var logstashRules = typeRules{isTrue: isTruthy, equal: identical, contains: containsStrictly, ordered: orderedStrictly, onText: onString}

func isTruthy(v *event.Value) bool {
	return v.Kind() > event.Null && (!v.IsScalar() || v.Text() != "" && v.Text() != "false")
}

func identical(a, b *event.Value) bool {
	switch {
	case a.Kind() <= event.Null || b.Kind() <= event.Null:
		return a.Kind() <= event.Null && b.Kind() <= event.Null
	case a.Kind() != b.Kind():
		return false
	case a.IsScalar():
		return equal(a, b)
	default:
		return a.Len() == b.Len() && equalMembers(a, b, identical)
	}
}

// containsStrictly has a rule for each way in which the two sides may be written.
func containsStrictly(whole, part *operand) test {
	switch {
	case whole.literal.Kind() == event.Array:
		return relate(func(list, v *event.Value) bool { return v.IsScalar() && hasElement(list, v, readAlike) }, whole, part)
	case whole.literal != nil:
		return relate(func(text, v *event.Value) bool {
			return v.Kind() == event.String && strings.Contains(text.Text(), v.Text())
		}, whole, part)
	case part.literal != nil:
		return relate(hasPart, whole, part)
	default:
		return relate(func(whole, part *event.Value) bool {
			return hasPart(whole, part) || part.IsScalar() && identical(whole, part)
		}, whole, part)
	}
}

func readAlike(a, b *event.Value) bool {
	return a.Text() == b.Text()
}

func hasPart(whole, part *event.Value) bool {
	if whole.Kind() == event.String && part.Kind() == event.String {
		return strings.Contains(whole.Text(), part.Text())
	}
	return part.IsScalar() && hasElement(whole, part, identical)
}

func orderedStrictly(left, right *operand, accept func(order int) bool) test {
	return func(e *event.Event) (bool, error) {
		switch a, b := left.value(e), right.value(e); {
		case a.Kind() <= event.Null || b.Kind() <= event.Null: // where Logstash discards the event
			return false, nil
		case a.Kind() == event.String && b.Kind() == event.String:
			return accept(strings.Compare(a.Text(), b.Text())), nil
		case a.Kind() == event.Number && b.Kind() == event.Number:
			order, _ := compareNumbers(a, b)
			return accept(order), nil
		default:
			return false, unordered(e, left, right)
		}
	}
}

func onString(subject *operand, matches func(string) (bool, error)) test {
	onAnyText := onText(subject, matches)
	return func(e *event.Event) (bool, error) {
		if subject.value(e).Kind() != event.String {
			return false, nil
		}
		return onAnyText(e)
	}
}
