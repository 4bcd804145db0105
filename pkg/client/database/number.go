package database

import (
	"database/sql/driver"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/lang/convert"
)

// mostDigits is the precision of Oracle's NUMBER and of SQL Server's decimal.
const mostDigits = 38

// scientific is digits × 10^exponent. The digits neither start nor end with a zero, unless they are one.
type scientific struct {
	sign, digits string
	exponent     int
}

func toScientific(number convert.Decimal) (s scientific) {
	signed, exponent, _ := strings.Cut(string(number.AppendCanonical(nil)), "e")
	s.digits = strings.TrimPrefix(signed, "-")
	s.sign = signed[:len(signed)-len(s.digits)]
	s.exponent, _ = strconv.Atoi(exponent) // zero has none
	return s
}

func (s scientific) String() string {
	return s.sign + s.digits + "e" + strconv.Itoa(s.exponent)
}

// oracleNumber gives the driver only what it encodes rightly: it misreads E and leading zeros, wraps an exponent
// that is out of range, and leaves the end mark off a long negative number. The rest goes as a text that
// has no decimal mark, and so means the same in every session.
func oracleNumber(number convert.Decimal) driver.Value {
	const mostNegativeDigits, leastMagnitude, greatestMagnitude = 19, -130, 125
	s := toScientific(number)
	magnitude := s.exponent + len(s.digits) - 1
	isTooLong := len(s.digits) > mostDigits || s.sign != "" && len(s.digits) > mostNegativeDigits
	if isTooLong || magnitude < leastMagnitude || magnitude > greatestMagnitude {
		return s.String()
	}
	return bindOracleNumber(s.String())
}

// sqlServerNumber writes an exponent out, since only a float can be read from a text that has one.
func sqlServerNumber(number convert.Decimal) string {
	s := toScientific(number)
	point := len(s.digits) + s.exponent
	switch {
	case point > mostDigits || point < -mostDigits:
		return s.String()
	case s.exponent >= 0:
		return s.sign + s.digits + strings.Repeat("0", s.exponent)
	case point > 0:
		return s.sign + s.digits[:point] + "." + s.digits[point:]
	}
	return s.sign + "0." + strings.Repeat("0", -point) + s.digits
}
