package event

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

const (
	upperHex = "0123456789ABCDEF"
	lowerHex = "0123456789abcdef"
)

// AppendJSON appends the value as compact JSON, which is valid whatever its strings hold:
// a byte that is not UTF-8 becomes the text \xNN.
func (v *Value) AppendJSON(dst []byte) []byte {
	var enc encoder
	return enc.value(dst, v)
}

// AppendQuoted appends text as a JSON string, as [Value.AppendJSON] would.
func AppendQuoted(dst []byte, text string) []byte {
	var enc encoder
	return enc.string(dst, text)
}

// ValidText returns text with each byte that is not UTF-8 spelt as \xNN.
func ValidText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var valid []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			valid = appendHexByte(valid, text[0])
		} else {
			valid = append(valid, text[:size]...)
		}
		text = text[size:]
	}
	return View(valid)
}

func appendHexByte(dst []byte, c byte) []byte {
	return append(dst, '\\', 'x', upperHex[c>>4], upperHex[c&15])
}

type encoder struct {
	metInvalidUTF8 bool
}

func (enc *encoder) value(dst []byte, v *Value) []byte {
	switch v.Kind() {
	case Absent:
		return append(dst, nullValue.text...)
	case String:
		if v.literal != "" {
			return append(dst, v.literal...)
		}
		return enc.string(dst, v.text)
	case Array:
		dst = append(dst, '[')
		for i := range v.members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = enc.value(dst, v.members[i].value)
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for i := range v.members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = append(enc.string(dst, v.members[i].key), ':')
			dst = enc.value(dst, v.members[i].value)
		}
		return append(dst, '}')
	default:
		return append(dst, v.text...)
	}
}

func (enc *encoder) string(dst []byte, s string) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := skipPlain(s, 0); i < len(s); i = skipPlain(s, i) {
		c := s[i]
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
				i += size
				continue
			}
		}
		dst = append(append(dst, s[copied:i]...), '\\')
		i++
		copied = i
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		} else if c >= utf8.RuneSelf {
			enc.metInvalidUTF8 = true
			dst = appendHexByte(dst, c)
		} else if short := strings.IndexByte(escapedBytes, c); short >= 0 {
			dst = append(dst, escapeLetters[short])
		} else {
			dst = append(dst, 'u', '0', '0', lowerHex[c>>4], lowerHex[c&15])
		}
	}
	return append(append(dst, s[copied:]...), '"')
}

// skipPlain returns the index of the first byte from i on that is a quote, a backslash,
// a control character or not ASCII. It tests eight bytes at a time.
func skipPlain(s string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A subtraction sets a byte's high bit where that byte is too small. Its borrow can
		// only mark later bytes, so the first mark is always right.
		marks := (word | (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) & highs
		if marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	for ; i < len(s); i++ {
		if c := s[i]; c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
			break
		}
	}
	return i
}
