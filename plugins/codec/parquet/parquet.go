// Package parquet is the codec of Parquet files.
package parquet

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parquet"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:    "parquet",
	Summary: "Makes an event of each row of a Parquet file.",
}, func(struct{}, *node.Setup) (codec.Format, error) {
	return codec.Format{Split: split, Binary: true, Whole: true}, nil
})

// A page may unpack to so many times the limit of a record.
const maxPageRecords = 4

// split gives each row its number as its position.
func split(in *codec.Input) error {
	content, err := in.All()
	if err != nil || len(content) == 0 {
		return err
	}
	number := in.Position.Offset
	return parquet.ReadRows(content, number, maxPageRecords*in.Limit, in.Limits, func(row []byte) error {
		number++
		record := codec.Record{Data: row, Form: codec.JSON}
		if len(row) > in.Limit {
			record = in.TooLong(row)
		}
		return in.YieldUpTo(record, number)
	})
}

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:         "parquet",
	Summary:      "Writes a row of a Parquet file for each event.",
	NewContainer: func() codec.Container { return &parquet.File{} },
}, build)

type settings struct {
	ParquetSchema      parquet.Schema `desc:"The fields to write, in order, each with its type: string, integer, long, float, double, boolean, timestamp, timestamp(9), date, time, decimal(p,s) or json."`
	ParquetCompression string         `default:"snappy" oneof:"snappy,gzip,zstd,lz4_raw,brotli,uncompressed,none" desc:"How the pages are compressed."`
	ParquetRound       bool           `desc:"Whether a number with more digits than its column holds is rounded, and a time cut to microseconds. If not, the event is rejected."`
	convert.Missing
}

func build(s settings, _ *node.Setup) (*codec.Encoder, error) {
	file, err := s.ParquetSchema.File(s.ParquetCompression)
	layout := codec.Layout{Extension: ".parquet", ContentType: "application/vnd.apache.parquet", Container: file}
	fit := &parquet.Fit{Missing: s.Missing, Rounds: s.ParquetRound}
	encode := func(dst []byte, e *event.Event) ([]byte, error) { return s.ParquetSchema.AppendRow(dst, e, fit) }
	return &codec.Encoder{Encode: encode, NeedsFields: true, Layout: layout}, config.Wrong("PARQUET_SCHEMA", err)
}
