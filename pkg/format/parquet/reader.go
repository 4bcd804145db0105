package parquet

import (
	"bytes"
	"fmt"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/numastash/numastash/pkg/event"
)

const rowsAtOnce = 64

// ReadRows yields each row after the first few as a JSON object, whose bytes never change.
func ReadRows(content []byte, skip int64, maxPageBytes int, limits event.Limits, yield func(row []byte) error) (err error) {
	defer func() {
		if reason := recover(); reason != nil { // the library trusts the numbers in a file
			err = fmt.Errorf("the Parquet file is damaged: %v", reason)
		}
	}()
	var file *parquetgo.File
	if err = checkFooter(content); err == nil {
		file, err = parquetgo.OpenFile(bytes.NewReader(content), int64(len(content)), parquetgo.SkipPageIndex(true), parquetgo.SkipBloomFilters(true))
	}
	if err != nil {
		return fmt.Errorf("this is not a whole Parquet file: %w", err)
	}
	r := rowReader{arena: event.NewArena(limits), elements: file.Metadata().Schema, skip: skip, yield: yield}
	r.root = r.newField(file.Root())
	for i, group := range file.RowGroups() {
		if r.skip >= group.NumRows() {
			r.skip -= group.NumRows()
			continue
		}
		for _, column := range file.Metadata().RowGroups[i].Columns {
			if err := checkPages(content, &column.MetaData, maxPageBytes); err != nil {
				return fmt.Errorf("the Parquet file cannot be read from its row group %d on: %w", i+1, err)
			}
		}
		if err := r.readGroup(group); err != nil {
			return err
		}
	}
	return nil
}

// rowReader puts together again what Parquet has split into columns.
type rowReader struct {
	arena *event.Arena
	root  *field
	// elements are the nodes of the schema that newField has not reached. Only they tell of a 16-bit float.
	elements []format.SchemaElement
	skip     int64
	yield    func(row []byte) error
	// columns has the values of one row that are not written yet.
	columns [][]parquetgo.Value
}

func (r *rowReader) readGroup(group parquetgo.RowGroup) error {
	reader, rows := group.Rows(), make([]parquetgo.Row, rowsAtOnce)
	defer reader.Close() //nolint:errcheck // it only reads memory
	for left := group.NumRows(); left > 0; {
		count, err := reader.ReadRows(rows)
		for _, row := range rows[:count] {
			if err := r.readRow(row); err != nil {
				return err
			}
		}
		left -= int64(count)
		if left > 0 && (err != nil || count == 0) {
			return fmt.Errorf("the Parquet file cannot be read from the last %d rows of a group on: %v", left, err) //nolint:errorlint // an EOF is no clean end
		}
	}
	return nil
}

func (r *rowReader) readRow(row parquetgo.Row) error {
	if r.skip > 0 {
		r.skip--
		return nil
	}
	row.Range(func(column int, values []parquetgo.Value) bool {
		r.columns[column] = values
		return true
	})
	return r.yield(r.arena.BuildBytes(func(dst []byte) []byte { return r.appendPresent(dst, r.root) }))
}

// shape is what a field's value becomes.
type shape uint8

const (
	leaf    shape = iota
	object        // of the fields within
	wrapper       // the value of the only field within, as around a list's elements
	pair          // a map's key and value
)

// field is a node of the file's schema, whose leaves are the columns from first up to end.
type field struct {
	key                    string // as JSON, with its colon
	shape                  shape
	within                 []*field
	first, end             int
	definition, repetition int
	isRepeated             bool
	appendLeaf             appendLeaf
}

func (r *rowReader) newField(column *parquetgo.Column) *field {
	f := &field{
		key: string(append(event.AppendQuoted(nil, column.Name()), ':')), shape: object, first: len(r.columns),
		definition: column.MaxDefinitionLevel(), repetition: column.MaxRepetitionLevel(), isRepeated: column.Repeated(),
	}
	element := &r.elements[0]
	r.elements = r.elements[1:]
	if column.Leaf() {
		f.shape, f.appendLeaf = leaf, leafOf(column.Type(), element, r.arena.Limits())
		r.columns = append(r.columns, nil)
	}
	for _, inner := range column.Columns() {
		f.within = append(f.within, r.newField(inner))
	}
	f.end = len(r.columns)
	if len(f.within) != 1 || !f.within[0].isRepeated {
		return f
	}
	entries, name := f.within[0], column.Columns()[0].Name()
	switch logicalTypeOf(column.Type()).(type) {
	case *format.MapType:
		if len(entries.within) == 2 {
			f.shape, entries.shape = wrapper, pair
		}
	case *format.ListType:
		f.shape = wrapper
		// With these names, older writers meant the repeated group itself as the element.
		if len(entries.within) == 1 && name != "array" && name != column.Name()+"_tuple" {
			entries.shape = wrapper
		}
	}
	return f
}

func (r *rowReader) appendField(dst []byte, f *field) []byte {
	isPresent := r.columns[f.first][0].DefinitionLevel() >= f.definition
	if !isPresent {
		for column := f.first; column < f.end; column++ {
			r.columns[column] = r.columns[column][1:]
		}
	}
	switch {
	case f.isRepeated:
		return r.appendRepeated(dst, f, isPresent)
	case isPresent:
		return r.appendPresent(dst, f)
	default:
		return append(dst, "null"...)
	}
}

func (r *rowReader) appendRepeated(dst []byte, f *field, hasMore bool) []byte {
	brackets := "[]"
	if f.shape == pair {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for hasMore {
		dst = r.appendPresent(dst, f)
		rest := r.columns[f.first]
		hasMore = len(rest) > 0 && rest[0].RepetitionLevel() >= f.repetition
		if hasMore {
			dst = append(dst, ',')
		}
	}
	return append(dst, brackets[1])
}

func (r *rowReader) appendPresent(dst []byte, f *field) []byte {
	switch f.shape {
	case leaf:
		value := r.columns[f.first][0]
		r.columns[f.first] = r.columns[f.first][1:]
		return f.appendLeaf(dst, value)
	case wrapper:
		return r.appendField(dst, f.within[0])
	case pair:
		start := len(dst)
		dst = r.appendField(dst, f.within[0])
		if dst[start] != '"' { // a key that is no text
			dst = event.AppendQuoted(dst[:start], string(dst[start:]))
		}
		return r.appendField(append(dst, ':'), f.within[1])
	default:
		dst = append(dst, '{')
		for i, inner := range f.within {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = r.appendField(append(dst, inner.key...), inner)
		}
		return append(dst, '}')
	}
}
