// Package debug is the codec that writes events for people to read.
package debug

import (
	"strconv"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:    "debug",
	Summary: "Writes a field a line, with @metadata, for people to read.",
}, build)

func build(struct{}, *node.Setup) (*codec.Encoder, error) {
	return &codec.Encoder{Encode: appendEvent, LineEnd: "\n", Layout: codec.TextLayout()}, nil
}

func appendEvent(dst []byte, e *event.Event) ([]byte, error) {
	dst = appendFields(append(dst, '{'), e.Root(), 1)
	if metadata := e.Metadata(); metadata.Len() > 0 {
		dst = appendValue(append(appendIndent(dst, 1), `"@metadata" => `...), metadata, 1)
	}
	return append(appendIndent(dst, 0), '}'), nil
}

func appendFields(dst []byte, object *event.Value, depth int) []byte {
	for key, v := range object.Fields() {
		dst = appendValue(append(event.AppendQuoted(appendIndent(dst, depth), key), " => "...), v, depth)
	}
	return dst
}

func appendValue(dst []byte, v *event.Value, depth int) []byte {
	switch {
	case v.Kind() == event.Object && v.Len() > 0:
		return append(appendIndent(appendFields(append(dst, '{'), v, depth+1), depth), '}')
	case v.Kind() == event.Array && v.Len() > 0:
		dst = append(dst, '[')
		for i, element := range v.Elements() {
			dst = strconv.AppendInt(append(appendIndent(dst, depth+1), '['), int64(i), 10)
			dst = appendValue(append(dst, "] "...), element, depth+1)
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
