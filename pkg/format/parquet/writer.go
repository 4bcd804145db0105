package parquet

import (
	"fmt"
	"io"
	"slices"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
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
