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

func isDeeper(v *event.Value, levels int) bool {
	if v.Kind() < event.Array || levels == 0 {
		return v.Kind() >= event.Array
	}
	for _, child := range v.Members() {
		if isDeeper(child, levels-1) {
			return true
		}
	}
	return false
}
