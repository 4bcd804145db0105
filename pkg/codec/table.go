package codec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// CSVParseFailure tags a row that is malformed, or that does not fit its header or schema.
const CSVParseFailure = "_csvparsefailure"

// table makes records of the rows below a header, for csv and xlsx.
type table struct {
	arena   *event.Arena
	missing *convert.Missing
	header  []string // as it is written
	names   []string
	types   []*csv.Type // nil for a column without one
	// padded says that a blank follows each separator, and decimalComma that a comma in a number may be one.
	padded, decimalComma bool
	// european says that the first rows have a decimal comma, or semicolons and no decimal point, so a point may group thousands.
	european       bool
	hasInvalidName bool
}

// Every row repeats the names.
const maxNameBytes = 4096

func (d *Decoding) newTable(header []string, limits event.Limits) (*table, error) {
	t := &table{arena: event.NewArena(limits), header: trimEmpty(header), missing: &d.Missing}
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
			if d.CsvDecimalMark == "comma" {
				columnType = new(columnType.WithDecimalComma())
			}
		} else {
			untyped = append(untyped, name)
		}
		for taken[name] {
			name += "_" + strconv.Itoa(i+1)
		}
		t.names, t.types, taken[name] = append(t.names, name), append(t.types, columnType), true
	}
	t.hasInvalidName = slices.ContainsFunc(t.names, isInvalidText)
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

func isBlank(cell string) bool {
	return strings.TrimSpace(cell) == ""
}

// trimEmpty leaves out the empty cells at a row's end.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && isBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// record has no data for an empty row, nor for the header again, as in files that were joined.
func (t *table) record(cells []string) (r Record) {
	filled := trimEmpty(cells)
	if len(filled) == 0 {
		return r
	}
	if len(filled) == len(t.header) && slices.Equal(filled[1:], t.header[1:]) && strings.TrimPrefix(filled[0], utf8BOM) == t.header[0] {
		if len(filled) > 1 {
			return r
		}
		r.Failure, r.Err = CSVParseFailure, errors.New("the only column holds its own name, which may be the header again")
	}
	t.arena.Recycle()
	row := t.arena.NewObject()
	for i, name := range t.names {
		var cell string
		if i < len(cells) {
			cell = cells[i]
		}
		if cell == "" && name == surplusName(i) && t.types[i] == nil { // the margin beside a table
			continue
		}
		value, err := t.value(i, cell)
		if row.Put(name, value); err != nil && r.Err == nil {
			r.Failure, r.Err = CSVParseFailure, fmt.Errorf("%s: %w", name, err)
		}
	}
	for i := len(t.names); i < len(filled); i++ {
		name := surplusName(i)
		for row.Field(name) != nil {
			name += "_"
		}
		row.Put(name, t.arena.NewString(filled[i]))
	}
	if len(filled) > len(t.names) {
		r.Failure, r.Err = CSVParseFailure, fmt.Errorf("a row has %d cells, and the header %d", len(filled), len(t.names))
	}
	if r.Failure == "" && (t.hasInvalidName || slices.ContainsFunc(filled, isInvalidText)) {
		r.Failure, r.Err = event.CharsetFailure, errors.New("some bytes are not UTF-8; CHARSET names another character set")
	}
	r.Data, r.Form = t.arena.BuildBytes(row.AppendJSON), JSON
	return r
}

// shortRecord has only the cells that a row has, and is a failure.
func (t *table) shortRecord(cells []string) Record {
	short := *t
	short.names = t.names[:len(cells)]
	r := short.record(cells)
	r.Failure, r.Err = CSVParseFailure, fmt.Errorf("a row has %d cells, and the header %d", len(cells), len(t.names))
	return r
}

func (t *table) value(column int, cell string) (*event.Value, error) {
	if t.padded && column > 0 {
		cell = strings.TrimLeft(cell, " ")
	}
	switch columnType := t.types[column]; {
	case columnType == nil || columnType.IsString():
		return t.arena.NewString(cell), nil
	case isBlank(cell) || t.missing.IsMissing(cell):
		return t.arena.NewNull(), nil
	case t.decimalComma:
		return columnType.ValueInEitherNotation(t.arena, cell, t.european)
	default:
		return columnType.Value(t.arena, cell)
	}
}
