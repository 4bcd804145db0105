// Package edit holds the changes to fields that several filters share. They follow Logstash's
// mutate: a field that is absent is left so, and an edit that fails loses nothing.
package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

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

// Failures gathers the reasons of edits that go on after one another's failure.
type Failures struct {
	reasons []string
}

// Add records why an operation failed on a field.
func (f *Failures) Add(operation, field string, err error) {
	if err != nil {
		f.reasons = append(f.reasons, operation+" "+field+": "+err.Error())
	}
}

// Err returns all the reasons on one line, or nil.
func (f *Failures) Err() error {
	if f.reasons == nil {
		return nil
	}
	return errors.New(strings.Join(f.reasons, "; "))
}

// Split makes an array of a string, as Ruby does: empty pieces at the end are left out,
// one space stands for any run of white space, and "" gives the characters.
func Split(e *event.Event, field event.Ref, separator string) error {
	v := e.Get(field)
	if v.Kind() != event.String {
		return nil
	}
	pieces := e.NewArray()
	waiting := 0 // empty pieces, which count only if another follows
	for rest := v.Text(); rest != ""; {
		var piece string
		piece, rest = cutPiece(rest, separator)
		if piece == "" {
			waiting++
			continue
		}
		if e.Limits().Exceeded(pieces.Len() + waiting + 1) {
			return e.Limits().TooManyValues()
		}
		for ; waiting > 0; waiting-- {
			pieces.Append(e.NewString(""))
		}
		pieces.Append(e.NewString(piece))
	}
	return e.Set(field, pieces)
}

func cutPiece(text, separator string) (piece, rest string) {
	switch separator {
	case "":
		_, size := utf8.DecodeRuneInString(text)
		return text[:size], text[size:]
	case " ":
		text = strings.TrimLeft(text, whiteSpace)
		if end := strings.IndexAny(text, whiteSpace); end >= 0 {
			return text[:end], text[end:]
		}
		return text, ""
	default:
		piece, rest, _ = strings.Cut(text, separator)
		return piece, rest
	}
}

// Join makes a string of an array and the arrays in it. A null is empty, and an object is JSON.
func Join(e *event.Event, field event.Ref, separator string) error {
	v := e.Get(field)
	if v.Kind() != event.Array {
		return nil
	}
	return e.Set(field, e.NewString(e.Build(func(dst []byte) []byte { return appendJoined(dst, v, separator) })))
}

func appendJoined(dst []byte, array *event.Value, separator string) []byte {
	for i := range array.Len() {
		if i > 0 {
			dst = append(dst, separator...)
		}
		if element := array.At(i); element.Kind() == event.Array {
			dst = appendJoined(dst, element, separator)
		} else if element.Kind() != event.Null {
			dst = append(dst, element.Text()...)
		}
	}
	return dst
}

// Concat makes one array of the values that are there, with an array's elements in its place.
func Concat(arena *event.Arena, values ...*event.Value) *event.Value {
	all := arena.NewArray()
	for _, v := range values {
		if v != nil && v.Kind() != event.Array {
			all.Append(v)
		}
		for _, element := range v.Elements() {
			all.Append(element)
		}
	}
	return all
}
