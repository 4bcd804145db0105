package convert

import (
	"cmp"
	"strconv"

	"github.com/numastash/numastash/pkg/event"
)

// Decimal is a number of any size, held exactly as the digits of its text.
type Decimal struct {
	negative        bool
	whole, fraction string
	exponent        int
}

// ParseDecimal reads a number such as -12, 007, .5 or 1.5e3, with no separators or spaces.
func ParseDecimal(text string) (Decimal, bool) {
	d, err := plain.readDecimal(text)
	return d, err == nil
}

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Compare(other Decimal) int {
	sign := d.sign()
	if order := cmp.Compare(sign, other.sign()); order != 0 || sign == 0 {
		return order
	}
	i, j := d.leadingZeros(), other.leadingZeros()
	order := cmp.Compare(d.point()-i, other.point()-j)
	for ; order == 0 && (i < d.length() || j < other.length()); i, j = i+1, j+1 {
		order = cmp.Compare(d.digit(i), other.digit(j))
	}
	return sign * order
}

func (d *Decimal) length() int {
	return len(d.whole) + len(d.fraction)
}

// point counts the digits before the decimal point, once the exponent has moved it.
func (d *Decimal) point() int {
	return len(d.whole) + d.exponent
}

// digit counts from the first written digit. Zeros follow the last.
func (d *Decimal) digit(i int) byte {
	switch {
	case i < len(d.whole):
		return d.whole[i]
	case i < d.length():
		return d.fraction[i-len(d.whole)]
	default:
		return '0'
	}
}

func (d *Decimal) leadingZeros() int {
	i := 0
	for i < d.length() && d.digit(i) == '0' {
		i++
	}
	return i
}

func (d *Decimal) isZero() bool {
	return d.leadingZeros() == d.length()
}

func (d *Decimal) sign() int {
	switch {
	case d.isZero():
		return 0
	case d.negative:
		return -1
	default:
		return 1
	}
}

func (d *Decimal) appendInteger(dst []byte) []byte {
	first := d.leadingZeros()
	if first == d.length() || first >= d.point() {
		return append(dst, '0')
	}
	if d.negative {
		dst = append(dst, '-')
	}
	for i := first; i < d.point(); i++ {
		dst = append(dst, d.digit(i))
	}
	return dst
}

// float returns the nearest float, or an infinity.
func (d *Decimal) float(arena *event.Arena) float64 {
	text := arena.Build(func(dst []byte) []byte {
		if d.negative {
			dst = append(dst, '-')
		}
		dst = append(append(append(append(dst, '0'), d.whole...), '.'), d.fraction...)
		return strconv.AppendInt(append(dst, 'e'), int64(d.exponent), 10)
	})
	f, _ := strconv.ParseFloat(text, 64) // its one error here comes with an infinity
	return f
}
