// Package parquet writes events as Parquet in two steps. [Schema.AppendRow] checks one event and
// makes a row of it, which may be stored; a [Writer] later turns such rows into a file.
package parquet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Schema is a setting: the fields to write, in order, with their types.
type Schema struct {
	config.Map[event.Ref, Type]
}

// Column is what a file says of one field.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

var decimalType = regexp.MustCompile(`(?i)decimal\s*\(\s*(\d{1,2})\s*[,;]\s*(\d{1,2})\s*\)`)

// Decode reads the schema from a variable. Between YAML's braces, a decimal's comma would end the entry.
func (s *Schema) Decode(text string) error {
	return s.Map.Decode(decimalType.ReplaceAllString(text, "decimal($1;$2)"))
}

// File returns what it takes to make files of the schema's rows.
func (s *Schema) File(compression string) (*File, error) {
	var fields []event.Ref
	for _, column := range s.Map {
		fields = append(fields, column.Key)
	}
	names, err := event.ColumnNames(fields)
	file := &File{Compression: compression}
	for i, name := range names {
		file.Columns = append(file.Columns, Column{Name: name, Type: s.Map[i].Value})
	}
	return file, err
}

// Type is a column's type.
type Type struct {
	name string
	node parquetgo.Node
	// encode appends a value in Parquet's plain encoding, or says why it does not fit.
	encode func(dst []byte, v *event.Value, rounds bool) ([]byte, error)
}

var types = []Type{
	{"string", parquetgo.String(), appendString},
	{"integer", parquetgo.Int(32), exact{bytes: 4}.append},
	{"long", parquetgo.Int(64), exact{bytes: 8}.append},
	{"float", parquetgo.Leaf(parquetgo.FloatType), appendFloat},
	{"double", parquetgo.Leaf(parquetgo.DoubleType), appendDouble},
	{"boolean", parquetgo.Leaf(parquetgo.BooleanType), appendBoolean},
	{"timestamp", parquetgo.Timestamp(parquetgo.Microsecond), appendMicroseconds},
	{"timestamp(9)", parquetgo.Timestamp(parquetgo.Nanosecond), appendNanoseconds},
	{"date", parquetgo.Date(), appendDate},
	{"time", parquetgo.Time(parquetgo.Microsecond), appendTimeOfDay},
	{"json", parquetgo.JSON(), appendJSON},
}

// UnmarshalText reads a type's name in any letter case.
func (t *Type) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	if match := decimalType.FindStringSubmatch(name); match != nil && match[0] == name {
		precision, _ := strconv.Atoi(match[1]) // they are digits
		scale, _ := strconv.Atoi(match[2])
		return t.setDecimal(precision, scale)
	}
	var names []string
	for _, known := range types {
		names = append(names, known.name)
		if known.name == name {
			*t = known
			return nil
		}
	}
	return fmt.Errorf("%q is not a type; these are: %s, decimal(p,s)", text, strings.Join(names, ", "))
}

func (t *Type) setDecimal(precision, scale int) error {
	if precision < 1 || precision > 38 || scale > precision {
		return errors.New("decimal(p,s) has 1 to 38 digits, of which s follow the point")
	}
	storage, number := parquetgo.FixedLenByteArrayType(16), exact{bytes: 16, scale: scale, limit: powerOfTen(precision)}
	if precision <= 9 {
		storage, number.bytes = parquetgo.Int32Type, 4
	} else if precision <= 18 {
		storage, number.bytes = parquetgo.Int64Type, 8
	}
	*t = Type{fmt.Sprintf("decimal(%d,%d)", precision, scale), parquetgo.Decimal(scale, precision, storage), number.append}
	return nil
}

func (t Type) takesAnyText() bool {
	return t.name == "string" || t.name == "json"
}

// String returns the type's name.
func (t Type) String() string {
	return t.name
}

// MarshalText gives the type's name.
func (t Type) MarshalText() ([]byte, error) {
	return []byte(t.name), nil
}

// Syntax names the type in the reference pages.
func (Type) Syntax() string { return "type" }
