package convert

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// notation is a way to write numbers.
type notation struct {
	point, separator string
	misplaced        error
}

var (
	plain    = &notation{point: "."}
	english  = &notation{".", ",", errors.New("its commas do not separate thousands (integer_eu and float_eu read a decimal comma)")}
	european = &notation{",", ".", errors.New("its dots do not separate thousands (integer and float read a decimal point)")}

	// ErrNoNumber is the error for a text that is none.
	ErrNoNumber = errors.New("it is not a number")
)

func (n *notation) read(text string) (Decimal, error) {
	negative, unsigned := cutSign(text)
	if len(unsigned) <= 2 || unsigned[0] != '0' || unsigned[1]|0x20 != 'x' {
		d, err := n.readDecimal(text)
		if err != nil {
			if ungrouped, ok := Ungroup(text); ok {
				return plain.readDecimal(ungrouped)
			}
		}
		return d, err
	}
	d, err := readHexadecimal(unsigned)
	d.negative = negative
	return d, err
}

func (n *notation) readDecimal(text string) (d Decimal, err error) {
	d.negative, text = cutSign(text)
	d.whole, text = cutDigits(text)
	if n.separator != "" && strings.HasPrefix(text, n.separator) {
		if d.whole, text, err = n.readThousands(d.whole, text); err != nil {
			return d, err
		}
	}
	if rest, found := strings.CutPrefix(text, n.point); found {
		d.fraction, text = cutDigits(rest)
	}
	switch {
	case d.length() == 0 || text != "" && text[0]|0x20 != 'e':
		return d, ErrNoNumber
	case text == "":
		return d, nil
	}
	exponent, err := strconv.ParseInt(text[1:], 10, 32)
	if errors.Is(err, strconv.ErrRange) {
		return d, errRange
	} else if err != nil {
		return d, ErrNoNumber
	}
	d.exponent = int(exponent)
	return d, nil
}

// readThousands joins the groups of three that follow the first digits.
func (n *notation) readThousands(first, text string) (whole, rest string, err error) {
	if first == "" || len(first) > 3 || first[0] == '0' {
		return "", "", n.misplaced
	}
	digits := append(make([]byte, 0, 32), first...)
	for strings.HasPrefix(text, n.separator) {
		var group string
		if group, text = cutDigits(text[1:]); len(group) != 3 {
			return "", "", n.misplaced
		}
		digits = append(digits, group...)
	}
	return string(digits), text, nil
}

// Groups of three with blanks or apostrophes between them. The mark after those can only be the decimal one.
var grouped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:[ \x{A0}\x{2009}\x{202F}'’]\d{3})+(?:[.,]\d+)?$`)
})

// Ungroup turns 1 234,50 or 1'234.50 into 1234.50. It reports whether the text was such a number.
func Ungroup(text string) (string, bool) {
	if !grouped().MatchString(text) {
		return text, false
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == ',':
			return '.'
		case '+' <= r && r <= '9':
			return r
		default:
			return -1
		}
	}, text), true
}

// Turning hexadecimal into decimal takes more than linear time.
const maxHexadecimalLength = 258

func readHexadecimal(text string) (Decimal, error) {
	if len(text) > maxHexadecimalLength {
		return Decimal{}, errRange
	}
	if strings.Contains(text, "_") {
		return Decimal{}, ErrNoNumber
	}
	if whole, ok := new(big.Int).SetString(text, 0); ok {
		return Decimal{whole: whole.String()}, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return Decimal{}, ErrNoNumber
	}
	const exactDigits = 767 // the most that a float has
	return plain.readDecimal(strconv.FormatFloat(f, 'g', exactDigits, 64))
}

func cutSign(text string) (negative bool, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}
