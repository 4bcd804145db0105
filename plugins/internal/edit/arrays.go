package edit

import (
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Split makes an array of a string, as Ruby does: empty pieces at the end are left out,
// one space stands for any run of white space, and "" gives the characters.
func Split(e *event.Event, field event.Ref, separator string) error {
	v := e.Get(field)
	if v.Kind() != event.String {
		return nil
	}
	pieces := e.NewArray()
	if separator == " " {
		for word := range strings.FieldsFuncSeq(v.Text(), func(r rune) bool { return strings.ContainsRune(whiteSpace, r) }) {
			pieces.Append(e.NewString(word))
		}
		return e.Set(field, pieces)
	}
	waiting := 0 // empty pieces, which count only if another follows
	for piece := range strings.SplitSeq(v.Text(), separator) {
		if piece == "" {
			waiting++
			continue
		}
		for ; waiting > 0; waiting-- {
			pieces.Append(e.NewString(""))
		}
		pieces.Append(e.NewString(piece))
	}
	return e.Set(field, pieces)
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
