// Package event holds the event: an ordered JSON tree over a payload's bytes, with the
// field references and templates that read it.
//
// A [Value] belongs to the [Arena] that made it and is recycled with it. The strings that
// it hands out may be kept, except by a node that has said that it keeps nothing.
package event

import (
	"iter"
	"slices"
	"strings"
)

// Kind is a value's JSON type.
type Kind uint8

// The kinds. Absent is the kind of a nil *Value: a field that is not there.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as an error message would.
func (k Kind) String() string {
	return [...]string{"absent", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// Value is one JSON value. Scalars never change; arrays and objects change in place, so
// one that is wanted in two places must be copied with [Arena.Clone].
// Every method that only reads accepts a nil receiver.
type Value struct {
	kind    Kind
	touched bool   // a member was set or removed since parsing
	scans   uint8  // linear searches of a wide object since its index was last dropped
	text    string // a string's characters; any other scalar's JSON
	literal string // its JSON, where that is at hand; an array's or object's counts only while nothing in it is touched
	members []member
	keyBits uint64 // a Bloom filter, which answers most look-ups of absent keys
	index   *index // valid while scans is scansBeforeIndex
}

type member struct {
	label
	value *Value
}

// An object wider than this gets an index once it has been searched a few times.
const (
	wideObject       = 32
	scansBeforeIndex = 4
)

// Kind returns the value's type.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	return v.kind
}

// IsScalar reports whether the value is a string, a number or a boolean.
func (v *Value) IsScalar() bool {
	return v != nil && Bool <= v.kind && v.kind <= String
}

// IsTrue reports whether the value is the boolean true.
func (v *Value) IsTrue() bool {
	return v.Kind() == Bool && v.text == "true"
}

// Text returns a string's characters, any other value's JSON (a number keeps its digits),
// and "" for an absent one.
func (v *Value) Text() string {
	switch v.Kind() {
	case Absent:
		return ""
	case Array, Object:
		return View(v.AppendJSON(nil))
	default:
		return v.text
	}
}

// Len returns the number of an array's elements or an object's fields.
func (v *Value) Len() int {
	if v == nil {
		return 0
	}
	return len(v.members)
}

// Elements yields an array's elements. They may be replaced with [Value.SetAt] meanwhile.
func (v *Value) Elements() iter.Seq2[int, *Value] {
	return func(yield func(int, *Value) bool) {
		for i := 0; v.Kind() == Array && i < len(v.members) && yield(i, v.members[i].value); {
			i++
		}
	}
}

// Fields yields an object's fields in order.
func (v *Value) Fields() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		for i := 0; v.Kind() == Object && i < len(v.members) && yield(v.members[i].key, v.members[i].value); {
			i++
		}
	}
}

// Members yields an object's fields, or an array's elements with empty keys.
func (v *Value) Members() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		for i := 0; i < v.Len() && yield(v.members[i].key, v.members[i].value); {
			i++
		}
	}
}

// Equal reports whether two values are the same, down to their numbers' digits and their keys' order.
func (v *Value) Equal(other *Value) bool {
	if v.Kind() != other.Kind() || v.Kind() < Array {
		return v.Kind() == other.Kind() && v.Text() == other.Text()
	}
	return slices.EqualFunc(v.members, other.members, func(a, b member) bool { return a.key == b.key && a.value.Equal(b.value) })
}

// At returns an array's element, or nil.
func (v *Value) At(i int) *Value {
	if v.Kind() != Array || i < 0 || i >= len(v.members) {
		return nil
	}
	return v.members[i].value
}

// SetAt replaces an array's element.
func (v *Value) SetAt(i int, element *Value) {
	v.members[i].value = element
	v.touched = true
}

// Append adds an element to an array.
func (v *Value) Append(element *Value) {
	v.members = append(v.members, member{value: element})
	v.touched = true
}

// Field returns an object's field, or nil.
func (v *Value) Field(key string) *Value {
	if v.Kind() != Object {
		return nil
	}
	return v.member(v.search(newLabel(key)))
}

func (v *Value) member(i int) *Value {
	if i < 0 {
		return nil
	}
	return v.members[i].value
}

// Put sets an object's field. A new key goes last; one that is there keeps its place.
func (v *Value) Put(key string, value *Value) {
	v.put(newLabel(key), value)
}

func (v *Value) put(l label, value *Value) {
	if i := v.search(l); i >= 0 {
		v.members[i].value, v.touched = value, true
	} else {
		v.add(l, value)
	}
}

// add is for a key that the object lacks.
func (v *Value) add(l label, value *Value) {
	v.members = append(v.members, member{l, value})
	v.keyBits, v.touched = v.keyBits|l.bit(), true
	if v.scans == scansBeforeIndex {
		v.index.addLast(v.members)
	}
}

// Delete removes an object's field and returns it, or nil.
func (v *Value) Delete(key string) *Value {
	if v.Kind() != Object {
		return nil
	}
	return v.deleteAt(v.search(newLabel(key)))
}

// DeleteFunc removes an object's fields by their keys, in one pass.
func (v *Value) DeleteFunc(isUnwanted func(key string) bool) {
	if v.Kind() != Object {
		return
	}
	kept := slices.DeleteFunc(v.members, func(m member) bool { return isUnwanted(m.key) })
	if len(kept) < len(v.members) {
		v.members, v.touched, v.scans = kept, true, 0
	}
}

// SortFields puts the fields of each object in the value into the order of their keys.
func (v *Value) SortFields() {
	if v.kind == Object {
		slices.SortFunc(v.members, func(a, b member) int { return strings.Compare(a.key, b.key) })
		v.touched, v.scans = true, 0
	}
	for _, m := range v.members {
		if m.value.Kind() >= Array {
			m.value.SortFields()
		}
	}
}

func (v *Value) deleteAt(i int) *Value {
	if i < 0 || i >= len(v.members) {
		return nil
	}
	removed := v.members[i].value
	v.members = append(v.members[:i], v.members[i+1:]...)
	v.touched, v.scans = true, 0
	return removed
}

func (v *Value) search(l label) int {
	if v.keyBits&l.bit() == 0 {
		return -1
	}
	return v.position(l)
}

func (v *Value) position(l label) int {
	if len(v.members) > wideObject && v.indexed() {
		return int(*v.index.slot(l.key, v.members)) - 1
	}
	for i, members := 0, v.members; i < len(members); i++ {
		if m := &members[i]; m.hash == l.hash && m.key == l.key {
			return i
		}
	}
	return -1
}

func (v *Value) indexed() bool {
	if v.scans < scansBeforeIndex {
		v.scans++
		if v.scans == scansBeforeIndex {
			if v.index == nil {
				v.index = new(index)
			}
			v.index.build(v.members)
		}
	}
	return v.scans == scansBeforeIndex
}

// changed reports whether anything in the tree was set or removed since it was parsed.
func (v *Value) changed() bool {
	if v.touched {
		return true
	}
	for _, m := range v.members {
		if m.value.kind >= Array && m.value.changed() {
			return true
		}
	}
	return false
}
