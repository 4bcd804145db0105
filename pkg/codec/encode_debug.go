package codec

import (
	"strconv"

	"github.com/numastash/numastash/pkg/event"
)

// appendDebug writes an event for people to read: a field a line, with its @metadata.
func appendDebug(dst []byte, e *event.Event) []byte {
	dst = appendDebugFields(append(dst, '{'), e.Root(), 1)
	if metadata := e.Metadata(); metadata.Len() > 0 {
		dst = appendDebugValue(append(appendIndent(dst, 1), `"@metadata" => `...), metadata, 1)
	}
	return append(appendIndent(dst, 0), '}')
}

func appendDebugFields(dst []byte, object *event.Value, depth int) []byte {
	for key, v := range object.Fields() {
		dst = appendDebugValue(append(event.AppendQuoted(appendIndent(dst, depth), key), " => "...), v, depth)
	}
	return dst
}

func appendDebugValue(dst []byte, v *event.Value, depth int) []byte {
	switch {
	case v.Kind() == event.Object && v.Len() > 0:
		return append(appendIndent(appendDebugFields(append(dst, '{'), v, depth+1), depth), '}')
	case v.Kind() == event.Array && v.Len() > 0:
		dst = append(dst, '[')
		for i, element := range v.Elements() {
			dst = strconv.AppendInt(append(appendIndent(dst, depth+1), '['), int64(i), 10)
			dst = appendDebugValue(append(dst, "] "...), element, depth+1)
		}
		return append(appendIndent(dst, depth), ']')
	default:
		return v.AppendJSON(dst)
	}
}

func appendIndent(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, "  "...)
	}
	return dst
}
