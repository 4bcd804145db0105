// Package edit holds the changes to fields that several filters share. They follow Logstash's
// mutate: a field that is absent is left so, and an edit that fails loses nothing.
package edit

import (
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// Coerce fills a field that is there and null.
func Coerce(e *event.Event, field event.Ref, value event.Template) error {
	if e.Get(field).Kind() != event.Null {
		return nil
	}
	return Replace(e, field, value)
}

// Update sets a field that is there.
func Update(e *event.Event, field event.Ref, value event.Template) error {
	if e.Get(field) == nil {
		return nil
	}
	return Replace(e, field, value)
}

// Replace sets a field, whether it is there or not.
func Replace(e *event.Event, field event.Ref, value event.Template) error {
	return e.Set(field, e.NewString(value.Render(e)))
}

// Copy sets a field to a copy of another, unless that is absent or null.
func Copy(e *event.Event, from, to event.Ref) error {
	v := e.Get(from)
	if v.Kind() <= event.Null {
		return nil
	}
	return e.Set(to, e.Clone(v))
}

// Merge adds a field to another: an object's fields to an object, and all else to an array.
func Merge(e *event.Event, into, from event.Ref) error {
	target, added := e.Get(into), e.Clone(e.Get(from))
	switch isObject := target.Kind() == event.Object; {
	case isObject && added.Kind() <= event.Null:
		return nil
	case isObject && added.Kind() == event.Object:
		for key, value := range added.Fields() {
			target.Put(key, value)
		}
		return nil
	case added.Kind() == event.Object && target.Kind() <= event.Null:
		return e.Set(into, added)
	case isObject || added.Kind() == event.Object:
		return fmt.Errorf("it is %s, and %s is %s", target.Kind(), from, added.Kind())
	}
	both := slices.DeleteFunc([]*event.Value{target, added}, func(v *event.Value) bool { return v.Kind() == event.Null })
	return e.Set(into, Concat(e.Arena, both...))
}

// Convert changes the type of a field, or of each of its elements. Nulls stay null.
func Convert(e *event.Event, field event.Ref, to convert.Type) error {
	return each(e, field, func(v *event.Value) (*event.Value, error) {
		return to.Convert(e.Arena, v)
	})
}

// each changes a field, or each of an array's elements, but for nulls. What it fails on
// stays as it is, and the first error is returned.
func each(e *event.Event, field event.Ref, change func(*event.Value) (*event.Value, error)) (failure error) {
	v := e.Get(field)
	if v.Kind() <= event.Null {
		return nil
	}
	if v.Kind() != event.Array {
		changed, err := change(v)
		if err != nil || changed == v {
			return err
		}
		return e.Set(field, changed)
	}
	for i, element := range v.Elements() {
		if element.Kind() == event.Null {
			continue
		}
		if changed, err := change(element); err == nil && changed != element {
			v.SetAt(i, changed)
		} else if err != nil && failure == nil {
			failure = fmt.Errorf("element %d: %w", i, err)
		}
	}
	return failure
}
