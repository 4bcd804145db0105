// Package jsonselect runs JSONPath on the event's tree, which keeps order and digits.
package jsonselect

import (
	"encoding/json"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/numastash/numastash/pkg/event"
)

// Document is a value to select in, which must not change meanwhile.
type Document struct {
	Root  *event.Value
	plain any // Root as the library needs it, made once
}

// Select returns the values that a path matches.
func (d *Document) Select(path *jsonpath.Path) (selected []*event.Value) {
	if path.Query().Singular() != nil { // one way down needs no copy of the document
		v := d.Root
		for _, segment := range path.Query().Segments() {
			v = child(v, segment.Selectors()[0])
		}
		if v == nil {
			return nil
		}
		return []*event.Value{v}
	}
	if d.plain == nil {
		d.plain = plainOf(d.Root)
	}
	located := path.SelectLocated(d.plain)
	located.Sort() // it walks a map in any order
	for steps := range located.Paths() {
		v := d.Root
		for _, step := range steps {
			v = child(v, step.(spec.Selector))
		}
		selected = append(selected, v)
	}
	return selected
}

func child(v *event.Value, step spec.Selector) *event.Value {
	switch step := step.(type) {
	case spec.Name:
		return v.Field(string(step))
	case spec.Index:
		if step < 0 {
			return v.At(v.Len() + int(step))
		}
		return v.At(int(step))
	default:
		return nil
	}
}

func plainOf(v *event.Value) any {
	switch v.Kind() {
	case event.Object:
		fields := make(map[string]any, v.Len())
		for name, field := range v.Fields() {
			fields[name] = plainOf(field)
		}
		return fields
	case event.Array:
		elements := make([]any, v.Len())
		for i, element := range v.Elements() {
			elements[i] = plainOf(element)
		}
		return elements
	case event.Number:
		return json.Number(v.Text())
	case event.String:
		return v.Text()
	case event.Bool:
		return v.IsTrue()
	default:
		return nil
	}
}
