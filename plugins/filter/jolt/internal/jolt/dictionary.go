package jolt

import "github.com/numastash/numastash/pkg/event"

// dictionary is the context. It has an index of its own, since [event.Value.Field] may build one, and so is not for sharing.
type dictionary struct {
	root   *event.Value
	fields map[member]*event.Value // by key and object
}

func newDictionary(root *event.Value) dictionary {
	d := dictionary{root: root, fields: map[member]*event.Value{}}
	d.index(root)
	return d
}

func (d dictionary) index(v *event.Value) {
	for key, child := range v.Fields() {
		d.fields[member{key, v}] = child
		d.index(child)
	}
	for _, child := range v.Elements() {
		d.index(child)
	}
}

func (d dictionary) field(object *event.Value, key string) *event.Value {
	return d.fields[member{key, object}]
}
