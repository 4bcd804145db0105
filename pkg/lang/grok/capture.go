package grok

import (
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Type is what a capture's text is to become.
type Type uint8

// The types.
const (
	Text Type = iota
	Integer
	Float
)

// Beside Logstash's two names, these are in use in patterns written for Elasticsearch.
var types = map[string]Type{"int": Integer, "float": Float, "integer": Integer, "long": Integer, "double": Float, "string": Text}

// Capture is a named group of a pattern. Several may have one field.
type Capture struct {
	Field event.Ref
	Type  Type
}

// parseCapture reads a group's name: field or field:type, which Logstash lets a pattern's name precede.
func parseCapture(name string) (capture Capture, err error) {
	if _, rest, found := cutColon(name); found && !isType(rest) {
		name = rest
	}
	if field, typeName, _ := cutColon(name); isType(typeName) {
		name, capture.Type = field, types[typeName]
	}
	capture.Field, err = event.ParseRef(name)
	return capture, err
}

func isType(name string) bool {
	_, known := types[name]
	return known
}

// cutColon cuts at the first colon that is not inside a field reference's brackets.
func cutColon(text string) (before, after string, found bool) {
	inside := false
	colon := strings.IndexFunc(text, func(r rune) bool {
		inside = r == '[' || inside && r != ']'
		return r == ':' && !inside
	})
	if colon < 0 {
		return text, "", false
	}
	return text[:colon], text[colon+1:], true
}
