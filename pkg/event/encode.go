package event

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/internal/sys/scan"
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
	depth, deepest int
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
	case Array, Object:
		return enc.container(dst, v)
	default:
		return append(dst, v.text...)
	}
}

func (enc *encoder) container(dst []byte, v *Value) []byte {
	if v.literal != "" {
		if depth := v.untouchedDepth(); depth > 0 {
			enc.deepest = max(enc.deepest, enc.depth+depth)
			return append(dst, v.literal...)
		}
	}
	if v.kind == Array {
		return append(enc.members(append(dst, '['), v), ']')
	}
	return append(enc.members(append(dst, '{'), v), '}')
}

func (enc *encoder) members(dst []byte, v *Value) []byte {
	enc.depth++
	enc.deepest = max(enc.deepest, enc.depth)
	for i := range v.members {
		m := &v.members[i]
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.kind == Object {
			dst = append(enc.string(dst, m.key), ':')
		}
		if m.value.Kind() == String && m.value.literal == "" {
			dst = enc.string(dst, m.value.text)
		} else {
			dst = enc.value(dst, m.value)
		}
	}
	enc.depth--
	return dst
}

// string tests and copies eight bytes at a time.
func (enc *encoder) string(dst []byte, s string) []byte {
	const word = 8
	dst = append(dst, '"')
	for s != "" {
		at := len(dst)
		dst = slices.Grow(dst, len(s)+word)
		room, plain, marks := dst[at:cap(dst)], 0, uint64(0)
		for ; marks == 0 && plain+word <= len(s); plain += word {
			w := scan.Word(s[plain : plain+word])
			binary.LittleEndian.PutUint64(room[plain:plain+word], w)
			marks = special(w)
		}
		if marks == 0 {
			w := scan.LastWord(s, len(s)-plain) // its padding is marked
			binary.LittleEndian.PutUint64(room[plain:plain+word], w)
			marks, plain = special(w), plain+word
		}
		plain += bits.TrailingZeros64(marks)/8 - word
		if dst, s = dst[:at+plain], s[plain:]; s != "" {
			dst, s = enc.unusual(dst, s)
		}
	}
	return append(dst, '"')
}

// unusual writes an escape, or a run of characters beyond ASCII, and returns the rest of the text.
func (enc *encoder) unusual(dst []byte, s string) (_ []byte, rest string) {
	c, wide := s[0], 0
	if c == '"' || c == '\\' {
		return append(dst, '\\', c), s[1:]
	}
	for wide < len(s) {
		_, size := utf8.DecodeRuneInString(s[wide:])
		if size == 1 {
			break
		}
		wide += size
	}
	if wide > 0 {
		return append(dst, s[:wide]...), s[wide:]
	}
	if c >= utf8.RuneSelf {
		enc.metInvalidUTF8 = true
		return appendHexByte(append(dst, '\\'), c), s[1:]
	}
	if short := strings.IndexByte(escapedBytes, c); short >= 0 {
		return append(dst, '\\', escapeLetters[short]), s[1:]
	}
	return append(dst, '\\', 'u', '0', '0', lowerHex[c>>4], lowerHex[c&15]), s[1:]
}

// special marks, with its high bit, the first byte that is a quote, a backslash, a control character or not ASCII.
// A subtraction sets that bit where a byte is too small, and its borrow can only mark later bytes.
// Flipping one bit makes the quote the neighbour of the control characters.
func special(w uint64) uint64 {
	return (w | ((w ^ scan.Ones*2) - scan.Ones*'!') | ((w ^ scan.Ones*'\\') - scan.Ones)) & scan.Highs
}

// skipPlain returns the index of the first such byte from i on, or the text's length.
func skipPlain(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		if marks := special(scan.Word(s[i : i+8])); marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	return i + bits.TrailingZeros64(special(scan.LastWord(s, len(s)-i)))/8
}
