package jolt

import "github.com/numastash/numastash/pkg/event"

// Like the spec, these take an array's index as a key.

func get(container *event.Value, key string) *event.Value {
	if container.Kind() == event.Array {
		return container.At(parseIndex(key))
	}
	return container.Field(key)
}

// set needs an array to have the element already.
func set(container *event.Value, key string, v *event.Value) {
	if container.Kind() == event.Array {
		container.SetAt(parseIndex(key), v)
	} else {
		container.Put(key, v)
	}
}

// add puts a value last; an array ignores the key.
func add(container *event.Value, key string, v *event.Value) {
	if container.Kind() == event.Array {
		container.Append(v)
	} else {
		container.Put(key, v)
	}
}

func (r *run) orNull(v *event.Value) *event.Value {
	if v == nil {
		return r.NewNull()
	}
	return v
}

type member struct {
	key   string
	value *event.Value
}

// list lays an object's fields out for the time of a call, which may list others.
func (r *run) list(object *event.Value, use func([]member)) {
	start := len(r.members)
	for key, v := range object.Fields() {
		r.members = append(r.members, member{key, v})
	}
	use(r.members[start:])
	r.members = r.members[:start]
}

// equal reports whether two values have the same keys in the same order, and the same digits.
func (r *run) equal(a, b *event.Value) bool {
	if a.Kind() != b.Kind() || a.Len() != b.Len() {
		return false
	}
	if a.Kind() < event.Array {
		return a.Text() == b.Text()
	}
	for i, element := range a.Elements() {
		if !r.equal(element, b.At(i)) {
			return false
		}
	}
	equal := true
	r.list(b, func(others []member) {
		for key, v := range a.Fields() {
			if equal = key == others[0].key && r.equal(v, others[0].value); !equal {
				return
			}
			others = others[1:]
		}
	})
	return equal
}

func isDeeper(v *event.Value, levels int) bool {
	if v.Kind() < event.Array || levels == 0 {
		return v.Kind() >= event.Array
	}
	for _, child := range v.Fields() {
		if isDeeper(child, levels-1) {
			return true
		}
	}
	for _, child := range v.Elements() {
		if isDeeper(child, levels-1) {
			return true
		}
	}
	return false
}
