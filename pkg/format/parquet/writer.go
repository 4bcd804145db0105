package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// File is all that it takes to make a file of rows.
type File struct {
	Columns     []Column `json:"columns"`
	Compression string   `json:"compression"`
}

var compressions = map[string]compress.Codec{
	"snappy": &parquetgo.Snappy, "gzip": &parquetgo.Gzip, "zstd": &parquetgo.Zstd, "lz4_raw": &parquetgo.Lz4Raw,
	"brotli": &parquetgo.Brotli, "uncompressed": &parquetgo.Uncompressed, "none": &parquetgo.Uncompressed,
}

// A row group is held in memory until it ends.
const rowGroupBytes = 8 << 20

// Writer makes a file of rows.
type Writer struct {
	columns []Column
	file    *parquetgo.GenericWriter[struct{}]
	held    int
}

// NewWriter starts a file.
func (f *File) NewWriter(to io.Writer) (io.WriteCloser, error) {
	compression, known := compressions[f.Compression]
	if !known {
		return nil, fmt.Errorf("Parquet has no compression %q", f.Compression) //nolint:staticcheck // it is a name
	}
	root := orderedGroup{Group: parquetgo.Group{}}
	for _, column := range f.Columns {
		root.Group[column.Name] = parquetgo.Optional(column.Type.node)
		root.fields = append(root.fields, parquetgo.Group{column.Name: root.Group[column.Name]}.Fields()...)
	}
	return &Writer{columns: f.Columns, file: parquetgo.NewGenericWriter[struct{}](to, parquetgo.NewSchema("event", root), parquetgo.Compression(compression))}, nil
}

// orderedGroup keeps the written order, where a Group sorts by name.
type orderedGroup struct {
	parquetgo.Group
	fields []parquetgo.Field
}

func (g orderedGroup) Fields() []parquetgo.Field {
	return slices.Clone(g.fields)
}

// Write takes whole rows, as [Schema.AppendRow] made them.
func (w *Writer) Write(data []byte) (n int, err error) {
	rows := make([]parquetgo.Row, 1)
	for rest := data; len(rest) > 0; {
		if rows[0], rest, err = readRow(rows[0][:0], rest, w.columns); err != nil {
			return 0, err
		}
		if _, err := w.file.WriteRows(rows); err != nil {
			return 0, err
		}
	}
	w.held += len(data)
	if w.held >= rowGroupBytes {
		w.held, err = 0, w.file.Flush()
	}
	return len(data), err
}

// Close ends the file.
func (w *Writer) Close() error {
	return w.file.Close()
}

// Journals hold rows, so their form is part of the segment's format. Each cell is a uvarint, 0 for
// null or else its length plus one, and then its value in Parquet's plain encoding.

// Fit says what is done for a value that does not fit its column as it is.
type Fit struct {
	convert.Missing
	Rounds bool
}

// AppendRow appends an event's row. A value that does not fit its column is an error.
func (s *Schema) AppendRow(dst []byte, e *event.Event, fit *Fit) ([]byte, error) {
	row, cell := dst, make([]byte, 0, 256)
	for _, column := range s.Map {
		v := e.Get(column.Key)
		if v.Kind() <= event.Null || !column.Value.takesAnyText() && IsMissing(v, &fit.Missing) {
			row = append(row, 0)
			continue
		}
		if e.Stored(column.Key).Kind() <= event.Null {
			// The message's event time stands in for @timestamp. Its last digits are a clock's, not the data's.
			t, _ := e.Timestamp()
			v = e.NewTime(t.Truncate(time.Microsecond))
		}
		var err error
		if cell, err = column.Value.encode(cell[:0], v, fit.Rounds); err != nil {
			return dst, fmt.Errorf("%s does not fit its column of type %s: %w", column.Key, column.Value.name, err)
		}
		row = append(binary.AppendUvarint(row, uint64(len(cell))+1), cell...)
	}
	return row, nil
}

// IsMissing reports whether a value is a blank text or one of the null values.
func IsMissing(v *event.Value, missing *convert.Missing) bool {
	return v.IsScalar() && (strings.TrimSpace(v.Text()) == "" || missing.IsMissing(v.Text()))
}

var errBrokenRow = errors.New("a row does not match its schema")

// readRow points into data.
func readRow(row parquetgo.Row, data []byte, columns []Column) (_ parquetgo.Row, rest []byte, err error) {
	for i, column := range columns {
		mark, size := binary.Uvarint(data)
		if size <= 0 || mark > uint64(len(data)-size)+1 {
			return nil, nil, errBrokenRow
		}
		data = data[size:]
		if mark == 0 {
			row = append(row, parquetgo.NullValue().Level(0, 0, i))
			continue
		}
		row, data = append(row, column.Type.node.Type().Kind().Value(data[:mark-1]).Level(0, 1, i)), data[mark-1:]
	}
	return row, data, nil
}
