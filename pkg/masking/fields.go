// Package masking holds what the filters that hide fields share: finding a field in any letter case,
// replacing the copies of its value, and the format of a sealed event.
package masking

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Rule says how to hide one field.
type Rule struct {
	Field    event.Ref
	Optional bool
	// Partial marks a rule whose results keep text that may hold another field's value.
	Partial bool
	// Reversible marks a rule that encrypts. A later rule in the vertex gets its own field whole, with the copies that this one has replaced there.
	Reversible bool
	// Hide gets no null and no empty text. Its error must not quote the value.
	Hide func(e *event.Event, plain *event.Value) (*event.Value, error)
}

// Apply hides the rules' fields and the copies of their values, and returns the results.
// After an error the event is half masked, and must be sealed or dropped.
func Apply(e *event.Event, rules []Rule) (results []*event.Value, err error) {
	isObject := e.IsObject()
	e.SetPayload(e.Root()) // the bytes may hold a key twice, and the tree only its last value
	var plains plainValues
	hidden, reversible := map[*event.Value]bool{}, true
	for _, rule := range rules {
		reversible = reversible && rule.Reversible
		found, err := Replace(e, rule.Field, func(plain *event.Value) (*event.Value, error) {
			if !rule.Partial {
				plain = e.Original(plain)
			}
			result, err := rule.Hide(e, plain)
			if err == nil {
				plains.add(plain, result)
				results, hidden[result] = append(results, result), !rule.Partial
			}
			return result, err
		})
		if err == nil && !found {
			err = rule.checkAbsence(e)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot mask %s: %w", rule.Field, err)
		}
	}
	if !isObject && results == nil {
		return nil, errors.New("the payload is not a JSON object")
	}
	plains.replaceIn(e, hidden, reversible)
	return results, nil
}

// checkAbsence fails for a required field, and for a name such as user.ssn where the event has [user][ssn].
func (r *Rule) checkAbsence(e *event.Event) error {
	if keys := r.Field.Keys(); len(keys) == 1 && strings.Contains(keys[0], ".") {
		nested := event.Path(strings.Split(keys[0], ".")...)
		if found, _ := Replace(e, nested, func(v *event.Value) (*event.Value, error) { return v, nil }); found {
			return fmt.Errorf("a dot is part of a field's name; write %s", nested)
		}
	}
	if !r.Optional {
		return errors.New("it is absent; if it may be, make it optional")
	}
	return nil
}

// Replace changes a field under each of its spellings in upper and lower case, and in each element of an
// array on the way to it. Null and the empty text count as found, and stay.
func Replace(e *event.Event, field event.Ref, change func(*event.Value) (*event.Value, error)) (found bool, err error) {
	var visit func(v *event.Value, keys []string) *event.Value
	visit = func(v *event.Value, keys []string) *event.Value {
		isEmpty := v.Kind() == event.Null || v.Kind() == event.String && v.Text() == ""
		found = found || len(keys) == 0
		switch {
		case err != nil || isEmpty:
		case len(keys) == 0:
			var result *event.Value
			if result, err = change(v); err == nil {
				return result
			}
		case v.Kind() == event.String:
			err = errors.New("a field above it is a text; parse that first")
		case v.Kind() == event.Array:
			index, notIndex := strconv.Atoi(keys[0])
			for i, element := range v.Elements() {
				if notIndex != nil {
					v.SetAt(i, visit(element, keys))
				} else if i == index || i == index+v.Len() {
					v.SetAt(i, visit(element, keys[1:]))
				}
			}
		default:
			for name, inner := range v.Fields() {
				if strings.EqualFold(name, keys[0]) {
					v.Put(name, visit(inner, keys[1:]))
				}
			}
		}
		return v
	}
	keys := field.Keys()
	visit(e.Root(), keys)
	if keys[0] == "@metadata" && len(keys) > 1 {
		visit(e.Metadata(), keys[1:])
	}
	return found, err
}
