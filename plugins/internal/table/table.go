// Package table finds the header of a table and makes records of its rows, for the csv and xlsx codecs.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// ParseFailure tags a row that is malformed, or that does not fit its header or schema.
const ParseFailure = "_csvparsefailure"

// Settings are the options that both codecs take.
type Settings struct {
	CsvHeaderRow int                          `min:"1" desc:"The number of the header's row, counting from 1 and including empty rows. Without it, the header is detected."`
	CsvColumns   config.List[string]          `desc:"The columns' names, for an input without a header, or in place of the one in CSV_HEADER_ROW."`
	CsvSchema    config.Map[string, csv.Type] `desc:"The types of columns, as in the csv filter. Others are strings."`
	convert.Missing
}

// NeedsSchema refuses an option that is given without CSV_SCHEMA.
func (d *Settings) NeedsSchema(option string, isGiven bool) error {
	if isGiven && d.CsvSchema == nil {
		return config.Wrongf(option, "is for the typed columns of CSV_SCHEMA, which is not set")
	}
	return nil
}

// Table makes records of the rows below a header.
type Table struct {
	Names []string
	// MayHaveDecimalComma says that a comma in a number may be the decimal mark.
	MayHaveDecimalComma bool
	// European says that the first rows have a decimal comma, or semicolons and no decimal point, so a point may group thousands.
	European bool

	arena          *event.Arena
	missing        *convert.Missing
	header         []string    // as it is written
	types          []*csv.Type // nil for a column without one
	padded         bool        // a blank follows each separator
	hasInvalidName bool
}

// Every row repeats the names.
const maxNameBytes = 4096

// New makes the table below a header.
func (d *Settings) New(header []string, limits event.Limits) (*Table, error) {
	t := &Table{arena: event.NewArena(limits), header: TrimEmpty(header), missing: &d.Missing}
	t.padded = isPadded(t.header)
	written := header
	if d.CsvColumns != nil {
		written = d.CsvColumns
	}
	taken := map[string]bool{}
	var untyped []string
	for i, name := range written {
		name = cmp.Or(strings.TrimSpace(name), surplusName(i))
		if len(name) > maxNameBytes {
			return nil, fmt.Errorf("the name of column %d is longer than the limit of %d bytes; CSV_COLUMNS gives other names", i+1, maxNameBytes)
		}
		var columnType *csv.Type
		if j := slices.IndexFunc(d.CsvSchema, func(p config.Pair[string, csv.Type]) bool { return strings.EqualFold(p.Key, name) }); j >= 0 {
			name, columnType = d.CsvSchema[j].Key, &d.CsvSchema[j].Value
		} else {
			untyped = append(untyped, name)
		}
		for taken[name] {
			name += "_" + strconv.Itoa(i+1)
		}
		t.Names, t.types, taken[name] = append(t.Names, name), append(t.types, columnType), true
	}
	t.hasInvalidName = slices.ContainsFunc(t.Names, isInvalidText)
	// Files may differ in their columns, so only a near miss is known for a mistake.
	for _, column := range d.CsvSchema {
		if taken[column.Key] || len(column.Key) <= 3 {
			continue
		}
		if suggestion := config.Suggest(column.Key, untyped); suggestion != "" {
			return nil, fmt.Errorf("CSV_SCHEMA names the column %s, which the header lacks%s", column.Key, suggestion)
		}
	}
	return t, nil
}

func surplusName(index int) string {
	return "column" + strconv.Itoa(index+1)
}

func isInvalidText(cell string) bool {
	return !utf8.ValidString(cell)
}

// IsBlank reports whether a cell holds nothing but blanks.
func IsBlank(cell string) bool {
	return strings.TrimSpace(cell) == ""
}

// TrimEmpty leaves out the empty cells at a row's end.
func TrimEmpty(cells []string) []string {
	for len(cells) > 0 && IsBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Record has no data for an empty row, nor for the header again, as in files that were joined.
func (t *Table) Record(cells []string) (r codec.Record) {
	filled := TrimEmpty(cells)
	if len(filled) == 0 {
		return r
	}
	if len(filled) == len(t.header) && slices.Equal(filled[1:], t.header[1:]) && strings.TrimPrefix(filled[0], "\ufeff") == t.header[0] {
		if len(filled) > 1 {
			return r
		}
		r.Failure, r.Err = ParseFailure, errors.New("the only column holds its own name, which may be the header again")
	}
	t.arena.Recycle()
	row := t.arena.NewObject()
	for i, name := range t.Names {
		var cell string
		if i < len(cells) {
			cell = cells[i]
		}
		if cell == "" && name == surplusName(i) && t.types[i] == nil { // the margin beside a table
			continue
		}
		value, err := t.value(i, cell)
		row.Put(name, value)
		if err != nil && r.Err == nil {
			r.Failure, r.Err = ParseFailure, fmt.Errorf("%s: %w", name, err)
		}
	}
	for i := len(t.Names); i < len(filled); i++ {
		name := surplusName(i)
		for row.Field(name) != nil {
			name += "_"
		}
		row.Put(name, t.arena.NewString(filled[i]))
	}
	if len(filled) > len(t.Names) {
		r.Failure, r.Err = ParseFailure, fmt.Errorf("a row has %d cells, and the header %d", len(filled), len(t.Names))
	}
	if r.Failure == "" && (t.hasInvalidName || slices.ContainsFunc(filled, isInvalidText)) {
		r.Failure, r.Err = event.CharsetFailure, errors.New("some bytes are not UTF-8; CHARSET names another character set")
	}
	r.Data, r.Form = t.arena.BuildBytes(row.AppendJSON), codec.JSON
	return r
}

// ShortRecord has only the cells that a row has, and is a failure.
func (t *Table) ShortRecord(cells []string) codec.Record {
	short := *t
	short.Names = t.Names[:len(cells)]
	r := short.Record(cells)
	r.Failure, r.Err = ParseFailure, fmt.Errorf("a row has %d cells, and the header %d", len(cells), len(t.Names))
	return r
}

func (t *Table) value(column int, cell string) (*event.Value, error) {
	if t.padded && column > 0 {
		cell = strings.TrimLeft(cell, " ")
	}
	switch columnType := t.types[column]; {
	case columnType == nil || columnType.IsString():
		return t.arena.NewString(cell), nil
	case IsBlank(cell) || t.missing.IsMissing(cell):
		return t.arena.NewNull(), nil
	case t.MayHaveDecimalComma:
		return columnType.ValueInEitherNotation(t.arena, cell, t.European)
	default:
		return columnType.Value(t.arena, cell)
	}
}
