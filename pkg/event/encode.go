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
	switch {
	case v == nil:
		return append(dst, nullValue.literal...)
	case v.kind >= Array:
		return enc.container(dst, v)
	case v.literal != "":
		return append(dst, v.literal...)
	default:
		return enc.string(dst, v.text)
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
		if m.isQuoted && cap(dst)-len(dst) >= shortBytes {
			dst = m.appendQuoted(dst)
		} else if v.kind == Object {
			dst = append(enc.string(dst, m.key), ':')
		}
		switch inner := m.value; {
		case inner == nil || inner.kind >= Array:
			dst = enc.value(dst, inner)
		case inner.literal != "":
			dst = append(dst, inner.literal...)
		default:
			dst = enc.string(dst, inner.text)
		}
	}
	enc.depth--
	return dst
}

const word = 8

// string writes a short, plain text, as most keys and values are, in two pieces that may overlap.
func (enc *encoder) string(dst []byte, s string) []byte {
	const roomBytes = 3 * word
	at, n := len(dst), len(s)
	if n == 0 || n > 2*word || cap(dst)-at < roomBytes {
		return enc.anyString(dst, s)
	}
	room := (*[roomBytes]byte)(dst[at : at+roomBytes])
	var marks uint64
	switch {
	case n >= word:
		first, last := scan.Word(s), scan.Word(s[n-word:])
		binary.LittleEndian.PutUint64(room[1:], first)
		binary.LittleEndian.PutUint64(room[n-word+1:], last)
		marks = special(first) | special(last)
	case n >= word/2:
		first, last := scan.Half(s), scan.Half(s[n-word/2:])
		binary.LittleEndian.PutUint32(room[1:], uint32(first))
		binary.LittleEndian.PutUint32(room[n-word/2+1:], uint32(last))
		marks = special(first | last<<32)
	default:
		first, middle, last := s[0], s[n/2], s[n-1]
		room[1], room[n/2+1], room[n] = first, middle, last
		marks = special(uint64(first)|uint64(middle)<<8|uint64(last)<<16) & 0xffffff
	}
	if marks != 0 {
		return enc.anyString(dst, s)
	}
	room[0], room[n+1] = '"', '"'
	return dst[:at+n+2]
}

func (enc *encoder) anyString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for s != "" {
		dst = slices.Grow(dst, len(s)+word)
		plain := copyPlain(dst[len(dst):cap(dst)], s)
		dst, s = dst[:len(dst)+plain], s[plain:]
		switch {
		case s == "":
		case s[0] == '"' || s[0] == '\\':
			dst, s = append(dst, '\\', s[0]), s[1:]
		default:
			dst, s = enc.unusual(dst, s)
		}
	}
	return append(dst, '"')
}

// copyPlain is [skipPlain] that copies as it goes. It may write beyond what it counts, and needs room for a word more than the text.
func copyPlain(room []byte, s string) int {
	rest := s
	for ; len(rest) > 2*word && len(room) > 2*word; rest, room = rest[2*word:], room[2*word:] {
		first, second := scan.Word(rest), scan.Word(rest[word:])
		binary.LittleEndian.PutUint64(room, first)
		binary.LittleEndian.PutUint64(room[word:], second)
		if marks, later := special(first), special(second); marks|later != 0 {
			plain := len(s) - len(rest)
			if marks == 0 {
				marks, plain = later, plain+word
			}
			return plain + bits.TrailingZeros64(marks)/8
		}
	}
	for ; ; rest, room = rest[word:], room[word:] {
		var w uint64
		if len(rest) >= word {
			w = scan.Word(rest)
		} else {
			w = scan.LastWord(s, len(rest)) // its zeros are marked
		}
		binary.LittleEndian.PutUint64(room, w)
		if marks := special(w); marks != 0 {
			return len(s) - len(rest) + bits.TrailingZeros64(marks)/8
		}
	}
}

// unusual writes an escape, or a run of characters beyond ASCII, and returns the rest of the text.
func (enc *encoder) unusual(dst []byte, s string) (_ []byte, rest string) {
	c, wide := s[0], 0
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

// These are variables, since the compiler loads a constant of 64 bits anew for each use.
var flips, belowPlain, backslashes, ones, highs uint64 = scan.Ones * 2, scan.Ones * '!', scan.Ones * '\\', scan.Ones, scan.Highs

// special marks, with its high bit, the first byte that is a quote, a backslash, a control character or not ASCII.
// A subtraction sets that bit where a byte is too small, and its borrow can only mark later bytes.
// Flipping one bit makes the quote the neighbour of the control characters.
func special(w uint64) uint64 {
	return (w | ((w ^ flips) - belowPlain) | ((w ^ backslashes) - ones)) & highs
}

// skipPlain returns the index of the first such byte from i on, or the text's length.
func skipPlain(s string, i int) int {
	if uint(i) >= uint(len(s)) {
		return len(s)
	}
	rest := s[i:]
	for ; len(rest) > word; rest = rest[word:] {
		if marks := special(scan.Word(rest)); marks != 0 {
			return len(s) - len(rest) + bits.TrailingZeros64(marks)/8
		}
	}
	for i = 0; i < len(rest) && special(uint64(rest[i]))&0xff == 0; {
		i++
	}
	return len(s) - len(rest) + i
}
