package convert

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// AppendCanonical appends a form that is the same for all equal numbers.
func (d Decimal) AppendCanonical(dst []byte) []byte {
	first, end := d.leadingZeros(), d.length()
	if first == end {
		return append(dst, '0')
	}
	for d.digit(end-1) == '0' {
		end--
	}
	if d.negative {
		dst = append(dst, '-')
	}
	for i := first; i < end; i++ {
		dst = append(dst, d.digit(i))
	}
	return strconv.AppendInt(append(dst, 'e'), int64(d.point()-end), 10)
}

// Sum adds decimals exactly, and keeps as many decimal places as the longest of them had. The zero Sum is 0.
type Sum struct {
	// The sum is (small + large) / 10^places. Large is nil for as long as small suffices.
	small  int64
	large  *big.Int
	places int
}

// Enough for every float64, and few enough that no number makes a sum slow.
const maxSumDigits = 1100

// CheckSummable fails for a number that a [Sum] cannot take.
func (d Decimal) CheckSummable() error {
	if d.length() > maxSumDigits || d.point() > maxSumDigits || d.length()-d.point() > maxSumDigits {
		return fmt.Errorf("written out, it has more than the %d digits that a sum takes", maxSumDigits)
	}
	return nil
}

// Add adds a number that has passed [Decimal.CheckSummable].
func (s *Sum) Add(d Decimal) {
	s.widen(d.length() - d.point())
	const digitsOfInt64 = 18
	digits := d.point() + s.places
	if digits > digitsOfInt64 {
		term, _ := new(big.Int).SetString(d.whole+d.fraction, 10) // they are digits
		term.Mul(term, powerOfTen(digits-d.length()))
		if d.negative {
			term.Neg(term)
		}
		s.small, s.large = 0, term.Add(term, s.units())
		return
	}
	var term int64
	for i := range digits {
		term = term*10 + int64(d.digit(i)-'0')
	}
	if d.negative {
		term = -term
	}
	s.small += term
	if s.small > math.MaxInt64/2 || s.small < math.MinInt64/2 {
		s.small, s.large = 0, s.units()
	}
}

// Merge adds another sum.
func (s *Sum) Merge(other Sum) {
	s.widen(other.places)
	other.widen(s.places)
	total := s.units()
	s.small, s.large = 0, total.Add(total, other.units())
}

func (s *Sum) widen(places int) {
	if places > s.places {
		units := s.units()
		*s = Sum{large: units.Mul(units, powerOfTen(places-s.places)), places: places}
		if units.Sign() == 0 {
			s.large = nil
		}
	}
}

func (s *Sum) units() *big.Int {
	units := big.NewInt(s.small)
	if s.large != nil {
		units.Add(units, s.large)
	}
	return units
}

func powerOfTen(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Rat returns the sum as a fraction.
func (s *Sum) Rat() *big.Rat {
	if s.places == 0 && s.large == nil { // which spares the search for a common divisor
		return new(big.Rat).SetInt64(s.small)
	}
	return new(big.Rat).SetFrac(s.units(), powerOfTen(s.places))
}

// String returns the sum as a JSON number.
func (s *Sum) String() string {
	return s.Rat().FloatString(s.places)
}

// Mean returns the sum divided by a count above 0, as [FormatRat] writes it.
func (s *Sum) Mean(count int64) string {
	mean := s.Rat()
	return FormatRat(mean.Quo(mean, new(big.Rat).SetInt64(count)), s.places)
}

// FormatRat returns a JSON number: exact if it ends within 20 places more than its operands had, and else the nearest float64.
func FormatRat(r *big.Rat, operandPlaces int) string {
	const morePlaces = 20
	if places, ends := r.FloatPrec(); ends && places <= operandPlaces+morePlaces {
		return r.FloatString(places)
	}
	if nearest, _ := r.Float64(); nearest != 0 && math.Abs(nearest) < 1<<53 {
		return strconv.FormatFloat(nearest, 'f', -1, 64)
	}
	return strings.TrimSuffix(strings.TrimRight(r.FloatString(operandPlaces+1), "0"), ".") // a float64 would lose whole digits
}

// ParseSummable reads a number that a [Sum] can take. Spaces around it do no harm.
func ParseSummable(text string) (Decimal, error) {
	number, ok := ParseDecimal(strings.TrimSpace(text))
	if !ok {
		return number, ErrNoNumber
	}
	return number, number.CheckSummable()
}

// ParseRat is [ParseSummable] for a fraction.
func ParseRat(text string) (*big.Rat, error) {
	number, err := ParseSummable(text)
	if err != nil {
		return nil, err
	}
	return number.Rat(), nil
}

// Rat returns a number that has passed [Decimal.CheckSummable] as a fraction.
func (d Decimal) Rat() *big.Rat {
	var sum Sum
	sum.Add(d)
	return sum.Rat()
}
