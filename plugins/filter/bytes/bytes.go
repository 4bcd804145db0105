// Package bytesfilter is the filter that turns a size such as 5.3 GB into a number of bytes.
package bytesfilter

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "bytes",
	Summary:    "Turns a size such as 5.3 GB into a number of bytes.",
	FailureTag: "_bytesparsefailure",
}, build)

type settings struct {
	Source           event.Ref `default:"message" desc:"The field with the size, as text."`
	Target           event.Ref `required:"true" desc:"Where the number goes."`
	ConversionMethod string    `default:"binary" oneof:"binary,metric" desc:"Whether 1 kB is 1024 bytes or 1000."`
	DecimalSeparator string    `default:"." desc:"A dot or a comma. The other one groups digits, as a space and an underscore do."`
}

const (
	prefixes        = "kmgtpe"
	groupSeparators = " _,."
	maxDigits       = 100
)

type filter struct {
	settings
	units []*big.Int // of no prefix, and of each of the prefixes
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	if s.DecimalSeparator != "." && s.DecimalSeparator != "," {
		return nil, config.Wrongf("DECIMAL_SEPARATOR", "must be a dot or a comma")
	}
	kilo := big.NewInt(1024)
	if s.ConversionMethod == "metric" {
		kilo = big.NewInt(1000)
	}
	f := &filter{settings: s}
	for power := range int64(len(prefixes) + 1) {
		f.units = append(f.units, new(big.Int).Exp(kilo, big.NewInt(power), nil))
	}
	return f, nil
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() != event.String {
		return fmt.Errorf("%s is %s, not a string", f.Source, source.Kind())
	}
	size, err := f.parse(source.Text())
	if err != nil {
		return fmt.Errorf("%.60q %w", source.Text(), err)
	}
	return e.Set(f.Target, e.NewNumber(size))
}

// parse returns the digits of the nearest whole number of bytes.
func (f *filter) parse(text string) (string, error) {
	number, power := cutUnit(text)
	whole, fraction, _ := strings.Cut(number, f.DecimalSeparator)
	if strings.Contains(fraction, f.DecimalSeparator) {
		return "", errors.New("has more than one decimal separator")
	}
	whole, fraction = ungroup(whole), ungroup(fraction)
	digits := whole + fraction
	if digits == "" || len(digits) > maxDigits || strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
		return "", errors.New("is not a size such as 5.3 GB")
	}
	var size big.Int
	size.SetString(digits, 10)
	size.Mul(&size, f.units[power])
	if fraction != "" {
		divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(len(fraction))), nil)
		size.Add(&size, new(big.Int).Rsh(divisor, 1))
		size.Quo(&size, divisor)
	}
	return size.String(), nil
}

func cutUnit(text string) (number string, power int) {
	number = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "b")
	if number != "" {
		power = strings.IndexByte(prefixes, number[len(number)-1]) + 1
	}
	if power > 0 {
		number = number[:len(number)-1]
	}
	return strings.TrimSpace(number), power
}

func ungroup(digits string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(groupSeparators, r) {
			return -1
		}
		return r
	}, digits)
}
