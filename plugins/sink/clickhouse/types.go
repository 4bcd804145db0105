package clickhouse

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// check refuses a value that ClickHouse would change without a word: it stores 300 in a UInt8 as 44, "" as 0, and
// 30 February as 2 March, and no setting stops that. What it does refuse is left to it.
type check func(*event.Value) error

func anyValue(*event.Value) error { return nil }

func checkOf(typeName string) check {
	name, inner, _ := strings.Cut(typeName, "(")
	arguments := splitArguments(strings.TrimSuffix(inner, ")"))
	last := arguments[len(arguments)-1]
	switch name {
	case "LowCardinality", "SimpleAggregateFunction":
		return checkOf(last)
	case "Nullable":
		return nullable(checkOf(last))
	case "Array":
		return members(anyValue, checkOf(last))
	case "Map":
		return members(checkOf(arguments[0]), checkOf(last))
	case "Tuple", "Nested":
		return tuple(name, arguments)
	case "Float32", "BFloat16":
		return float(32)
	case "Float64":
		return float(64)
	case "Decimal":
		return decimal(last)
	case "Enum8", "Enum16":
		return enum
	case "Date":
		return date(1970, 2148)
	case "Date32":
		return date(1900, 2299)
	case "DateTime":
		return dateTime(1970, 2105, integer(32, false))
	case "DateTime64":
		return dateTime(1900, 2299, func(*event.Value) error { return errors.New("a number has no unit: give it an ISO 8601 time") })
	}
	if bits, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(name, "U"), "Int")); err == nil {
		return integer(bits, name[0] != 'U')
	}
	return anyValue
}

// splitArguments cuts at the commas that stand outside brackets and quotes.
func splitArguments(list string) (arguments []string) {
	depth, start, openQuote := 0, 0, byte(0)
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\':
			i++
		case c == openQuote:
			openQuote = 0
		case openQuote != 0:
		case c == '\'' || c == '`':
			openQuote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			arguments, start = append(arguments, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(arguments, strings.TrimSpace(list[start:]))
}

func unfit(v *event.Value, why string) error {
	return fmt.Errorf("%.40s %s", v.AppendJSON(nil), why)
}

func nullable(inner check) check {
	return func(v *event.Value) error {
		if v.Kind() == event.Null {
			return nil
		}
		return inner(v)
	}
}

// members checks an array or a map.
func members(ofKey, ofValue check) check {
	keys := event.NewArena(event.DefaultLimits)
	return func(v *event.Value) error {
		if v.Kind() == event.Null {
			return unfit(v, "is not empty, but absent")
		}
		for key, member := range v.Members() {
			keys.Recycle()
			if err := cmp.Or(ofKey(keys.NewString(key)), ofValue(member)); err != nil {
				return err
			}
		}
		return nil
	}
}

// tuple takes an object if its elements have names, and otherwise an array.
func tuple(kind string, elements []string) check {
	byName, byPlace := map[string]check{}, make([]check, len(elements))
	for i, element := range elements {
		name, typeName := cutName(element)
		byPlace[i] = checkOf(typeName)
		byName[name] = byPlace[i]
	}
	one := func(v *event.Value) (err error) {
		for i, ofElement := range byPlace[:min(len(byPlace), v.Len())] {
			if v.Kind() == event.Array {
				err = cmp.Or(err, ofElement(v.At(i)))
			}
		}
		for name, member := range v.Fields() {
			if byName[name] == nil {
				return fmt.Errorf("it has no element %.100q", name)
			}
			err = cmp.Or(err, nullable(byName[name])(member))
		}
		return err
	}
	if kind == "Nested" {
		return members(anyValue, one)
	}
	return one
}

// cutName parts an element such as "id UInt8". One without a name has no space before its first bracket.
func cutName(element string) (name, typeName string) {
	if quoted, isQuoted := strings.CutPrefix(element, "`"); isQuoted {
		name, typeName, _ = strings.Cut(quoted, "` ")
		return name, typeName
	}
	if i := strings.IndexAny(element, " ("); i >= 0 && element[i] == ' ' {
		return element[:i], element[i+1:]
	}
	return "", element
}

func integer(bits int, isSigned bool) check {
	return func(v *event.Value) error {
		if !fitsInteger(v.Text(), bits, isSigned) {
			return unfit(v, "is no integer in its range")
		}
		return nil
	}
}

func fitsInteger(digits string, bits int, isSigned bool) bool {
	var err error
	switch {
	case bits <= 64 && isSigned:
		_, err = strconv.ParseInt(digits, 10, bits)
		return err == nil
	case bits <= 64:
		_, err = strconv.ParseUint(digits, 10, bits)
		return err == nil
	case len(digits) > 80: // more than 256 bits have
		return false
	}
	n, isInteger := new(big.Int).SetString(digits, 10)
	if !isInteger || !isSigned {
		return isInteger && n.Sign() >= 0 && n.BitLen() <= bits
	}
	if n.Sign() < 0 {
		n.Not(n)
	}
	return n.BitLen() < bits
}

func float(bits int) check {
	return func(v *event.Value) error {
		if _, err := strconv.ParseFloat(v.Text(), bits); err != nil {
			return unfit(v, "is no number in its range")
		}
		return nil
	}
}

func decimal(scale string) check {
	places, _ := strconv.Atoi(scale) // the server has written it
	return func(v *event.Value) error {
		if n, err := strconv.ParseFloat(v.Text(), 64); err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return unfit(v, "is no number in its range")
		}
		digits, exponent, _ := strings.Cut(strings.ToLower(v.Text()), "e")
		shift, _ := strconv.Atoi(exponent) // 0 if there is none
		whole, fraction, _ := strings.Cut(digits, ".")
		if significant := strings.TrimRight(whole+fraction, "0"); significant != "" && len(significant)-len(whole)-shift > places {
			return unfit(v, "has more decimal places")
		}
		return nil
	}
}

func enum(v *event.Value) error {
	if v.Kind() != event.String {
		return unfit(v, "is not the name of one of its values")
	}
	return nil
}

func date(firstYear, lastYear int) check {
	return func(v *event.Value) error {
		if day, err := time.Parse(time.DateOnly, v.Text()); err != nil || day.Year() < firstYear || day.Year() > lastYear {
			return unfit(v, fmt.Sprintf("is no date such as 2026-03-04, from %d to %d", firstYear, lastYear))
		}
		return nil
	}
}

func dateTime(firstYear, lastYear int, ofNumber check) check {
	return func(v *event.Value) error {
		if v.Kind() == event.Number {
			return ofNumber(v)
		}
		at, err := timefmt.ParseISO(v.Text(), time.UTC)
		if year := at.UTC().Year(); err != nil || len(v.Text()) < len(time.DateOnly) || year < firstYear || year > lastYear {
			return unfit(v, fmt.Sprintf("is no ISO 8601 time from %d to %d", firstYear, lastYear))
		}
		return nil
	}
}
