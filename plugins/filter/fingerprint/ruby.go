package fingerprint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

func textOf(arena *event.Arena, v *event.Value) []byte {
	return arena.BuildBytes(func(dst []byte) []byte { return appendText(dst, v) })
}

// appendText writes a value as Ruby's to_s does, which is what Logstash hashes.
func appendText(dst []byte, v *event.Value) []byte {
	switch {
	case v.Kind() <= event.Null:
		return dst
	case v.IsScalar():
		return append(dst, v.Text()...)
	default:
		return appendInspected(dst, v)
	}
}

func appendInspected(dst []byte, v *event.Value) []byte {
	switch v.Kind() {
	case event.Null:
		return append(dst, "nil"...)
	case event.String:
		return appendQuoted(dst, v.Text())
	case event.Array:
		dst = append(dst, '[')
		for i, element := range v.Elements() {
			dst = appendInspected(appendComma(dst, i), element)
		}
		return append(dst, ']')
	case event.Object:
		dst = append(dst, '{')
		for i, key := range sortedKeys(v) {
			dst = appendInspected(append(appendQuoted(appendComma(dst, i), key), "=>"...), v.Field(key))
		}
		return append(dst, '}')
	default:
		return append(dst, v.Text()...)
	}
}

func appendComma(dst []byte, position int) []byte {
	if position == 0 {
		return dst
	}
	return append(dst, ", "...)
}

var escaper = func() *strings.Replacer {
	pairs := []string{
		`"`, `\"`, `\`, `\\`, "#{", `\#{`, "#$", `\#$`, "#@", `\#@`,
		"\a", `\a`, "\b", `\b`, "\t", `\t`, "\n", `\n`, "\v", `\v`, "\f", `\f`, "\r", `\r`, "\x1b", `\e`, "\x7f", `\x7F`,
	}
	for control := range ' ' {
		pairs = append(pairs, string(control), fmt.Sprintf(`\u%04X`, control))
	}
	return strings.NewReplacer(pairs...)
}()

func appendQuoted(dst []byte, text string) []byte {
	return append(append(append(dst, '"'), escaper.Replace(text)...), '"')
}

func sortedKeys(object *event.Value) []string {
	keys := make([]string, 0, object.Len())
	for key := range object.Fields() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
