// Package diff says, field by field, how two JSON values differ.
package diff

import (
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Change is one field's difference. Before and After are JSON, or empty where the field is absent.
type Change struct {
	// Field is a reference, or empty for the whole value.
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Between lists the differences. The order of keys is none, but a number's digits are.
func Between(before, after *event.Value) []Change {
	const usualDepth = 8 // with room in the path, a field that has not changed costs no allocation
	return appendChanges(nil, make([]string, 0, usualDepth), before, after)
}

func appendChanges(changes []Change, path []string, before, after *event.Value) []Change {
	switch kind := before.Kind(); {
	case kind == event.Object && after.Kind() == kind:
		for key, value := range before.Fields() {
			changes = appendChanges(changes, append(path, key), value, after.Field(key))
		}
		for key, value := range after.Fields() {
			if before.Field(key) == nil {
				changes = appendChanges(changes, append(path, key), nil, value)
			}
		}
	case kind == event.Array && after.Kind() == kind && before.Len() == after.Len():
		for i, element := range before.Elements() {
			changes = appendChanges(changes, append(path, strconv.Itoa(i)), element, after.At(i))
		}
	case kind != after.Kind() || before.Text() != after.Text():
		changes = append(changes, Change{reference(path), format(before), format(after)})
	}
	return changes
}

func reference(path []string) string {
	if len(path) > 1 {
		return "[" + strings.Join(path, "][") + "]"
	}
	return strings.Join(path, "")
}

func format(v *event.Value) string {
	if v == nil {
		return ""
	}
	return string(v.AppendJSON(nil))
}
