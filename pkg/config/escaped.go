package config

import (
	"encoding/hex"
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// matchEscaped returns how many bytes at the start of text stand for the start of value, and how many of
// value are left. Each program that echoes a value escapes other characters of it.
func matchEscaped(text, value string) (length, missing int) {
	if text == "" || value == "" {
		return 0, len(value)
	}
	missing = len(value)
	if text[0] == value[0] {
		length, missing = matchEscaped(text[1:], value[1:])
		length++
	}
	// Both may fit, since a value can itself look escaped.
	if meant, size := escapeAt(text); meant != "" && meant != text[:size] {
		if rest, fits := strings.CutPrefix(value, meant); fits {
			if n, left := matchEscaped(text[size:], rest); left <= missing {
				return size + n, left
			}
		}
	}
	return length, missing
}

// escapeAt reads an escape of URLs, XML or JSON. A message may have quoted the JSON once more.
func escapeAt(text string) (meant string, size int) {
	const longest = len("&#x10FFFF;")
	text = text[:min(len(text), longest)]
	switch text[0] {
	case '+':
		return " ", 1
	case '%':
		if decoded, err := hex.DecodeString(text[1:min(len(text), 3)]); err == nil && len(decoded) == 1 {
			return string(decoded), 3
		}
	case '&':
		size = strings.IndexByte(text, ';') + 1
		return html.UnescapeString(text[:size]), size
	case '\\':
		rest := strings.TrimLeft(text, `\`)
		if strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, `"`) {
			return rest[:1], len(text) - len(rest) + 1
		}
		if r, _, tail, err := strconv.UnquoteChar(`\`+rest, 0); err == nil && utf8.ValidRune(r) {
			return string(r), len(text) - len(tail)
		}
	}
	return "", 0
}
