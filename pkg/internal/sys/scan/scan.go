// Package scan finds bytes of interest in a text, eight at a time.
package scan

import "math/bits"

// The lowest and the highest bit of each byte of a word.
const (
	Ones  = 0x0101010101010101
	Highs = 0x8080808080808080
)

// Stops is every byte below a bound, and two more. All of them are ASCII.
type Stops struct {
	below, first, second uint64
}

// Including returns stops among which are all these ASCII bytes, given in order, or nil if that would be too many.
func Including(bytes []byte) *Stops {
	var below byte
	for ; len(bytes) > 2; bytes = bytes[1:] {
		below = bytes[0] + 1
		if below > '"'+1 {
			return nil
		}
	}
	if len(bytes) == 0 {
		return &Stops{}
	}
	return &Stops{Ones * uint64(below), Ones * uint64(bytes[0]), Ones * uint64(bytes[len(bytes)-1])}
}

// Below returns the stops that are every byte below a bound, and one more.
func Below(bound, other byte) *Stops {
	return &Stops{Ones * uint64(bound), Ones * uint64(other), Ones * uint64(other)}
}

// Next returns the index of the first stop from i on, or the text's length.
func (s *Stops) Next(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if marks := s.marks(Word(text[i : i+8])); marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	return min(i+bits.TrailingZeros64(s.marks(LastWord(text, len(text)-i)))/8, len(text))
}

// marks sets the high bit of a word's first stop. A subtraction sets that bit where a byte is too small,
// and its borrow can only mark later bytes.
func (s *Stops) marks(w uint64) uint64 {
	return ((w - s.below) | ((w ^ s.first) - Ones) | ((w ^ s.second) - Ones)) &^ w & Highs
}

// Word returns a text's first eight bytes, the first one lowest. It compiles to one load.
func Word(b string) uint64 {
	_ = b[7]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// LastWord is [Word] for a text's last n bytes, fewer than eight. Zeros follow them.
func LastWord(text string, n int) uint64 {
	if len(text) >= 8 {
		return Word(text[len(text)-8:]) >> (64 - 8*uint(n))
	}
	b := text[len(text)-n:]
	switch {
	case len(b) >= 4: // two halves that overlap
		return Half(b) | Half(b[len(b)-4:])<<(8*uint(len(b)-4))
	case len(b) > 0:
		return uint64(b[0]) | uint64(b[len(b)/2])<<(8*uint(len(b)/2)) | uint64(b[len(b)-1])<<(8*uint(len(b)-1))
	default:
		return 0
	}
}

// Half is [Word] for four bytes.
func Half(b string) uint64 {
	_ = b[3]
	return uint64(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
}
