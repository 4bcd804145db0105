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
	plain map[*event.Value]any // arrays and objects as the library's filters need them, each made once
}

// Select returns the values that a path matches, in RFC 9535's order, with fields in the document's.
// The library's own walk takes fields in any order, or holds the whole path of each match.
func (d *Document) Select(path *jsonpath.Path) []*event.Value {
	selected := []*event.Value{d.Root}
	for _, segment := range path.Query().Segments() {
		var next []*event.Value
		for _, v := range selected {
			next = d.appendSegment(next, v, segment)
		}
		selected = next
	}
	return selected
}

func (d *Document) appendSegment(selected []*event.Value, v *event.Value, segment *spec.Segment) []*event.Value {
	for _, selector := range segment.Selectors() {
		selected = d.appendSelected(selected, v, selector)
	}
	if segment.IsDescendant() {
		for _, child := range children(v) {
			selected = d.appendSegment(selected, child, segment)
		}
	}
	return selected
}

func (d *Document) appendSelected(selected []*event.Value, v *event.Value, selector spec.Selector) []*event.Value {
	var only *event.Value
	switch selector := selector.(type) {
	case spec.Name:
		only = v.Field(string(selector))
	case spec.Index:
		if selector < 0 {
			selector += spec.Index(v.Len())
		}
		if selector >= 0 {
			only = v.At(int(selector))
		}
	case spec.WildcardSelector:
		return append(selected, children(v)...)
	case spec.SliceSelector:
		if v.Kind() == event.Array {
			for _, element := range selector.Select(children(v), nil) {
				selected = append(selected, element.(*event.Value))
			}
		}
	case *spec.FilterSelector:
		for _, child := range children(v) {
			if selector.Eval(d.plainOf(child), d.plainOf(d.Root)) {
				selected = append(selected, child)
			}
		}
	}
	if only != nil {
		selected = append(selected, only)
	}
	return selected
}

func children(v *event.Value) (all []*event.Value) {
	for _, field := range v.Fields() {
		all = append(all, field)
	}
	for _, element := range v.Elements() {
		all = append(all, element)
	}
	return all
}

func (d *Document) plainOf(v *event.Value) any {
	switch v.Kind() {
	case event.Object, event.Array:
		if d.plain == nil {
			d.plain = map[*event.Value]any{}
		}
		if d.plain[v] == nil {
			d.plain[v] = d.plainContainer(v)
		}
		return d.plain[v]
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

func (d *Document) plainContainer(v *event.Value) any {
	if v.Kind() == event.Object {
		fields := make(map[string]any, v.Len())
		for name, field := range v.Fields() {
			fields[name] = d.plainOf(field)
		}
		return fields
	}
	elements := make([]any, v.Len())
	for i, element := range v.Elements() {
		elements[i] = d.plainOf(element)
	}
	return elements
}
