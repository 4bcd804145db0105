package csv

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Type is a setting that names a column's type. The zero Type is string.
type Type struct {
	read, european reader
	name           string
}

type reader func(arena *event.Arena, text string) (*event.Value, error)

// Logstash's names, DataFlow V2's, and those for a decimal comma.
var types = map[string]reader{
	"string": nil, "boolean": boolean, "date": instant, "date_time": instant,
	"integer": integer, "long": integer, "integer_eu": whole(convert.IntegerEU, convert.FloatEU),
	"float": float, "double": float, "float_eu": floatEU,
}

var europeanTypes = map[string]string{"integer": "integer_eu", "long": "integer_eu", "float": "float_eu", "double": "float_eu"}

// UnmarshalText reads a type's name in any letter case.
func (t *Type) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	read, known := types[name]
	t.read, t.european, t.name = read, types[europeanTypes[name]], name
	if !known {
		return fmt.Errorf("%q is not one of the types %s", text, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
	}
	return nil
}

// Syntax names the type in the reference pages.
func (Type) Syntax() string { return "type" }

// Value returns a field's text as a value of the type. A text that does not fit comes back as a string, beside the error.
func (t Type) Value(arena *event.Arena, text string) (*event.Value, error) {
	if t.read == nil {
		return arena.NewString(text), nil
	}
	v, err := t.read(arena, text)
	if err != nil {
		return arena.NewString(text), err
	}
	return v, nil
}

// IsString reports whether the type leaves a text as it is.
func (t Type) IsString() bool {
	return t.read == nil
}

// Lenient returns the type as Logstash has it: only a plain number, true or false is read, and any other text stays with no error.
func (t Type) Lenient() Type {
	fits := func(string) bool { return true }
	switch t.name {
	case "", "string":
		return t
	case "integer", "long":
		fits = func(text string) bool { return !strings.ContainsAny(text, ",.") }
	case "float", "double":
		fits = func(text string) bool { return !strings.Contains(text, ",") }
	case "boolean":
		fits = func(text string) bool {
			return strings.EqualFold(strings.TrimSpace(text), "true") || strings.EqualFold(strings.TrimSpace(text), "false")
		}
	}
	return Type{name: t.name, read: func(arena *event.Arena, text string) (*event.Value, error) {
		if v, err := t.read(arena, text); err == nil && fits(text) {
			return v, nil
		}
		return arena.NewString(text), nil
	}}
}

// WithDecimalComma returns the type for numbers such as 1.234,5.
func (t Type) WithDecimalComma() Type {
	if t.european == nil {
		return t
	}
	return Type{read: t.european}
}

// ValueInEitherNotation is [Type.Value] for a file that may be European, as one with semicolons often is.
// A number with a comma is read in the notation in which it makes sense, and refused if it does in both.
// So is one with a point, in a file that is likely to have decimal commas.
func (t Type) ValueInEitherNotation(arena *event.Arena, text string, hasDecimalCommas bool) (*event.Value, error) {
	v, err := t.Value(arena, text)
	if t.european == nil || !strings.Contains(text, ",") && (!hasDecimalCommas || !strings.Contains(text, ".")) {
		return v, err
	}
	european, europeanErr := t.european(arena, text)
	switch isEnglish, isEuropean := err == nil, europeanErr == nil; {
	case isEnglish && isEuropean && v.Text() != european.Text():
		return arena.NewString(text), fmt.Errorf("%.60q is another number with a decimal comma than with a point: CSV_DECIMAL_MARK, or the type float_eu or integer_eu, decides that", text)
	case isEuropean:
		return european, nil
	default:
		return v, err
	}
}

var anyInteger = whole(convert.Integer, convert.Float)

func integer(arena *event.Arena, text string) (*event.Value, error) {
	if plain, points := isPlain(text); plain && points == 0 && text != "-0" {
		if v := arena.NewNumber(text); v != nil {
			return v, nil
		}
	}
	return anyInteger(arena, text)
}

// whole refuses the fraction that a conversion would cut off: a column's type describes it, and asks for no change.
func whole(toInteger, toFloat convert.Func) reader {
	return func(arena *event.Arena, text string) (*event.Value, error) {
		written := arena.NewString(text)
		cut, err := toInteger(arena, written)
		if err != nil {
			return nil, err
		}
		before, _ := toFloat(arena, written) // both are nil for more digits than a float has
		if after, _ := toFloat(arena, cut); strings.TrimPrefix(before.Text(), "-") != strings.TrimPrefix(after.Text(), "-") {
			return nil, fmt.Errorf("%.60q is not an integer: it has a fraction", text)
		}
		return cut, nil
	}
}

func float(arena *event.Arena, text string) (*event.Value, error) {
	if plain, points := isPlain(text); plain && points == 1 {
		if v := arena.NewNumber(text); v != nil {
			return v, nil
		}
	}
	return convert.Float(arena, arena.NewString(text))
}

func floatEU(arena *event.Arena, text string) (*event.Value, error) {
	return convert.FloatEU(arena, arena.NewString(text))
}

// isPlain reports whether a text has only digits, minus signs and points.
func isPlain(text string) (plain bool, points int) {
	for i := range len(text) {
		if c := text[i]; c == '.' {
			points++
		} else if c-'0' > 9 && c != '-' {
			return false, 0
		}
	}
	return true, points
}

func boolean(arena *event.Arena, text string) (*event.Value, error) {
	switch strings.TrimSpace(text) {
	case "true":
		return arena.NewBool(true), nil
	case "false":
		return arena.NewBool(false), nil
	case "":
		return nil, fmt.Errorf("%.60q is not a boolean", text)
	default:
		return convert.Boolean(arena, arena.NewString(text))
	}
}

// Only formats in which the day cannot be taken for the month. Those who write dots put the day first.
var dateLayouts = func() (layouts []string) {
	layouts = []string{"2.1.2006", "2.1.2006 15:04", "2.1.2006 15:04:05"}
	for _, weekday := range []string{"", "Mon ", "Monday "} {
		for _, date := range []string{"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006"} {
			layouts = append(layouts, weekday+date, weekday+date+" 15:04:05", weekday+date+" 15:04:05 -0700")
		}
		layouts = append(layouts, weekday+"Jan 2 15:04:05 2006")
	}
	return layouts
}()

func instant(arena *event.Arena, text string) (*event.Value, error) {
	date := strings.TrimSpace(text)
	if len(date) > 4 && (date[4] == '/' || date[4] == '.') && !strings.ContainsAny(date[:4], "./") {
		date = strings.Replace(date, date[4:5], "-", 2)
	}
	if t, err := timefmt.ISO8601(date, timefmt.Context{Zone: time.UTC}); err == nil {
		return arena.NewTime(t), nil
	}
	date = strings.ReplaceAll(date, ",", " ")
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, date); err == nil {
			return arena.NewTime(t), nil
		}
	}
	return nil, fmt.Errorf("%.60q is not a date with the year first, with dots or with the month's name; the date filter reads any layout", text)
}
