package bytecode

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/internal/sys/scan"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// class is a set of characters, ready for bytes.
type class struct {
	ascii [256]bool
	wide  syntax.Set // the members beyond ASCII
	// stops, if set, finds the bytes that may end a run. Every other byte is part of a member.
	stops *scan.Stops
	isAll bool
}

func newClass(set syntax.Set) *class {
	c := &class{}
	for _, r := range set {
		for b := r.Lo; b <= min(r.Hi, unicode.MaxASCII); b++ {
			c.ascii[b] = true
		}
		if r.Hi > unicode.MaxASCII {
			c.wide = append(c.wide, syntax.Range{Lo: max(r.Lo, utf8.RuneSelf), Hi: r.Hi})
		}
	}
	if !slices.Equal(c.wide, syntax.Set{{Lo: utf8.RuneSelf, Hi: unicode.MaxRune}}) {
		return c
	}
	var others []byte
	for b := range byte(utf8.RuneSelf) {
		if !c.ascii[b] {
			others = append(others, b)
		}
	}
	c.stops, c.isAll = scan.Including(others), others == nil
	return c
}

func (c *class) has(r rune) bool {
	if r < utf8.RuneSelf {
		return c.ascii[r]
	}
	_, found := slices.BinarySearchFunc(c.wide, r, func(within syntax.Range, r rune) int {
		return int(max(within.Lo-r, 0) + min(within.Hi-r, 0))
	})
	return found
}

// sizeAt returns the bytes of the member at pos, or 0 if none is there.
func (c *class) sizeAt(text string, pos int) int {
	if pos < len(text) {
		if r, size := utf8.DecodeRuneInString(text[pos:]); c.has(r) {
			return size
		}
	}
	return 0
}

// precedes reports whether a member ends at pos.
func (c *class) precedes(text string, pos int) bool {
	if pos > 0 && text[pos-1] < utf8.RuneSelf {
		return c.ascii[text[pos-1]]
	}
	r, size := utf8.DecodeLastRuneInString(text[:pos])
	return size > 0 && c.has(r)
}

// take moves past up to limit members, and says how many there were.
func (c *class) take(text string, pos, limit int) (end, count int) {
	for ; count < limit; count++ {
		if pos < len(text) && c.ascii[text[pos]] { // which spares most texts the decoding
			pos++
			continue
		}
		size := c.sizeAt(text, pos)
		if size == 0 {
			break
		}
		pos += size
	}
	return pos, count
}

// skip moves past all members. It is for a class with stops.
func (c *class) skip(text string, pos int) int {
	if c.isAll {
		return len(text)
	}
	for pos = c.stops.Next(text, pos); pos < len(text) && c.ascii[text[pos]]; {
		pos = c.stops.Next(text, pos+1)
	}
	return pos
}

// bytes returns those with which a member can start.
func (c *class) bytes() (set byteSet) {
	for b := range endOfText {
		if c.ascii[b] || b >= utf8.RuneSelf && c.wide != nil {
			set.add(b)
		}
	}
	return set
}
