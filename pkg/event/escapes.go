package event

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// WithoutHexEscapes rewrites the \xNN with which nginx and Apache escape a byte, and which JSON lacks.
// It returns nil for a text that has none.
func WithoutHexEscapes(text string) []byte {
	var rewritten []byte
	copied := 0
	for at := 0; at+len(`\x00`) <= len(text); at += 2 {
		i := strings.IndexByte(text[at:], '\\')
		at += i
		if i < 0 || at+len(`\x00`) > len(text) {
			break
		}
		if text[at+1] != 'x' {
			continue
		}
		digits := text[at+2 : at+4]
		code, err := strconv.ParseUint(digits, 16, 8)
		if err != nil {
			continue
		}
		rewritten = append(rewritten, text[copied:at]...)
		copied = at + len(`\x00`)
		if code < utf8.RuneSelf {
			rewritten = append(append(rewritten, `\u00`...), digits...)
		} else {
			rewritten = append(rewritten, byte(code))
		}
	}
	if rewritten == nil {
		return nil
	}
	return append(rewritten, text[copied:]...)
}
