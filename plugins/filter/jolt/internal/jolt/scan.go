package jolt

import (
	"math"
	"strings"
	"unicode/utf8"
)

// isEscape reports whether text[i] is a backslash that makes the next character plain.
// One before a letter or digit has nothing to escape, and is itself.
func isEscape(text string, i int) bool {
	if text[i] != '\\' || i+1 == len(text) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(text[i+1:])
	return !isWordCharacter(next)
}

// until returns the index of the first of the signs that is not escaped, or the text's length.
func until(text, signs string) int {
	for i := 0; i < len(text); i++ {
		if isEscape(text, i) {
			i++
		} else if strings.IndexByte(signs, text[i]) >= 0 {
			return i
		}
	}
	return len(text)
}

func has(text, signs string) bool {
	return until(text, signs) < len(text)
}

func splitAt(text, sign string) (parts []string) {
	for {
		end := until(text, sign)
		parts = append(parts, text[:end])
		if end == len(text) {
			return parts
		}
		text = text[end+1:]
	}
}

func unescape(text string) string {
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if isEscape(text, i) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// cutBrackets cuts a text that starts with the first of a pair of brackets at the matching second.
func cutBrackets(text, pair string) (inside, rest string, closed bool) {
	depth := 0
	for i := 0; i < len(text); i += 1 + until(text[i+1:], pair) {
		if text[i] == pair[0] {
			depth++
		} else {
			depth--
		}
		if depth == 0 {
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

// parseIndex returns -1 for anything but digits. A huge index stays huge, and is refused where it is used.
func parseIndex(text string) int {
	if text == "" {
		return -1
	}
	var index int64
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return -1
		}
		index = min(index*10+int64(text[i]-'0'), math.MaxInt32-1)
	}
	return int(index)
}
