package event

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// EscapeName keeps a field's text inside one name of a path or of an object's key.
// It percent-encodes what could end that name, or make it mean another.
func EscapeName(text string) string {
	if strings.Trim(strings.TrimSpace(text), ".") == "" { // some servers trim a name's spaces
		return percentEncode(text, func(rune) bool { return true })
	}
	return percentEncode(ValidText(text), func(r rune) bool { return r < ' ' || r == 0x7f || r == '%' || r == '/' || r == '\\' })
}

func percentEncode(text string, unsafe func(rune) bool) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if !unsafe(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

// ColumnNames names the columns for some fields: [a][b] is a.b.
func ColumnNames(fields []Ref) (names []string, err error) {
	if len(fields) == 0 {
		return nil, errors.New("must name the columns to write")
	}
	for _, field := range fields {
		name := ValidText(strings.Join(field.Keys(), "."))
		if slices.Contains(names, name) {
			return nil, errors.New("two columns are named " + name)
		}
		names = append(names, name)
	}
	return names, nil
}
