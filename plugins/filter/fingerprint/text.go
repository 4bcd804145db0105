package fingerprint

import (
	"slices"

	"github.com/numastash/numastash/pkg/event"
)

func textOf(arena *event.Arena, v *event.Value) []byte {
	return arena.BuildBytes(func(dst []byte) []byte { return appendText(dst, v) })
}

// appendText writes what Logstash hashes: elements, or sorted keys and their values, with bars between.
func appendText(dst []byte, v *event.Value) []byte {
	switch v.Kind() {
	case event.Absent, event.Null:
	case event.Array:
		for i, element := range v.Elements() {
			dst = appendText(appendBar(dst, i), element)
		}
	case event.Object:
		for i, key := range sortedKeys(v) {
			dst = appendText(append(append(appendBar(dst, i), key...), '|'), v.Field(key))
		}
	default:
		dst = append(dst, v.Text()...)
	}
	return dst
}

func appendBar(dst []byte, position int) []byte {
	if position == 0 {
		return dst
	}
	return append(dst, '|')
}

func sortedKeys(object *event.Value) []string {
	keys := make([]string, 0, object.Len())
	for key := range object.Fields() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
