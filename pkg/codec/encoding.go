package codec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parquet"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// Encoding is the settings that sinks embed to write events as bytes.
type Encoding struct {
	Codec              string                 `default:"json" oneof:"json,line,plain,csv,parquet,raw,whole,debug" desc:"How events are written; see [codecs](../codecs.md#sinks)."`
	Format             event.Template         `desc:"The text of an event, for line and plain. Without it, that is the message field, else the event's JSON."`
	Delimiter          string                 `desc:"What ends each event, for line; \\n, \\r, \\t and \\0 are read as escapes. Without it, that is a line feed."`
	CsvColumns         config.List[event.Ref] `desc:"The fields that csv writes, in order."`
	CsvSeparator       string                 `desc:"The character between cells, or the word tab. Without it, that is a comma."`
	CsvKeepFormulas    bool                   `desc:"Writes a text that starts with =, +, - or @ as it is, for a file that only programs read. A spreadsheet would run it."`
	ParquetSchema      parquet.Schema         `desc:"The fields that parquet writes, in order, each with its type: string, integer, long, float, double, boolean, timestamp, timestamp(9), date, time, decimal(p,s) or json."`
	ParquetCompression string                 `oneof:"snappy,gzip,zstd,lz4_raw,brotli,uncompressed,none" desc:"How Parquet's pages are compressed. Without it, that is snappy."`
	ParquetRound       bool                   `desc:"Whether a number with more digits than its column holds is rounded, and a time cut to microseconds. If not, the event is rejected."`
	Extension          string                 `desc:"What ends the name of each file of the codec whole, such as .parquet."`
	convert.Missing
}

var escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\0`, "\x00")

// ForMessages returns an encoder for a destination that keeps events apart itself. It writes no line end and no header.
func (c *Encoding) ForMessages() (*Encoder, error) {
	var delimiterErr error
	if c.Delimiter != "" {
		delimiterErr = config.Wrongf("DELIMITER", "has no use here, where each event is a message of its own")
	}
	encoder, err := c.ForStreams()
	if err = errors.Join(delimiterErr, err); err != nil {
		return nil, err
	}
	if c.Codec == "line" {
		encoder.encode = textEncoder(c.Format, "")
	}
	encoder.LineEnd, encoder.Layout = "", Layout{}
	return encoder, nil
}

// ForStreams returns an encoder for output that has no end.
func (c *Encoding) ForStreams() (*Encoder, error) {
	if c.Codec == "parquet" || c.Codec == "whole" {
		return nil, config.Wrongf("CODEC", "%s makes whole files, which this sink does not write; the file and s3 sinks do", c.Codec)
	}
	return c.ForFiles()
}

// ForFiles returns an encoder for files and objects, which its [Layout] assembles.
func (c *Encoding) ForFiles() (*Encoder, error) {
	var err error
	encoder := &Encoder{LineEnd: "\n", Layout: Layout{Extension: ".txt", ContentType: "text/plain; charset=utf-8"}}
	switch c.Codec {
	case "line":
		encoder.LineEnd = cmp.Or(escapes.Replace(c.Delimiter), "\n")
		encoder.encode = textEncoder(c.Format, encoder.LineEnd)
	case "plain":
		encoder.encode, encoder.LineEnd = textEncoder(c.Format, ""), ""
	case "debug":
		encoder.encode = infallible(appendDebug)
	case "raw":
		encoder = &Encoder{encode: infallible(appendRaw), Layout: Layout{Extension: ".bin", ContentType: "application/octet-stream"}}
	case "whole":
		encoder, err = c.wholeEncoder()
	case "csv":
		encoder, err = c.csvEncoder()
	case "parquet":
		encoder, err = c.parquetEncoder()
	default:
		encoder.encode, encoder.Layout = infallible(appendJSONLine), Layout{Extension: ".json", ContentType: "application/x-ndjson"}
	}
	if err = errors.Join(err, c.refuseIgnored()); err != nil {
		return nil, err
	}
	return encoder, nil
}

func (c *Encoding) refuseIgnored() error {
	var errs []error
	needs := func(option string, given bool, codecs ...string) {
		if given && !slices.Contains(codecs, c.Codec) {
			errs = append(errs, config.Wrongf(option, "needs CODEC=%s", strings.Join(codecs, " or ")))
		}
	}
	needs("FORMAT", c.Format.String() != "", "line", "plain")
	needs("DELIMITER", c.Delimiter != "", "line")
	needs("CSV_COLUMNS", c.CsvColumns != nil, "csv")
	needs("CSV_SEPARATOR", c.CsvSeparator != "", "csv")
	needs("CSV_KEEP_FORMULAS", c.CsvKeepFormulas, "csv")
	needs("PARQUET_ROUND", c.ParquetRound, "parquet")
	needs("NULL_VALUES", c.NullValues != nil, "parquet")
	needs("PARQUET_SCHEMA", c.ParquetSchema.Map != nil, "parquet")
	needs("PARQUET_COMPRESSION", c.ParquetCompression != "", "parquet")
	needs("EXTENSION", c.Extension != "", "whole")
	return errors.Join(errs...)
}

func (c *Encoding) parquetEncoder() (*Encoder, error) {
	file, err := c.ParquetSchema.File(cmp.Or(c.ParquetCompression, "snappy"))
	layout := Layout{Extension: ".parquet", ContentType: "application/vnd.apache.parquet", Parquet: file}
	fit := &parquet.Fit{Missing: c.Missing, Rounds: c.ParquetRound}
	encode := func(dst []byte, e *event.Event) ([]byte, error) { return c.ParquetSchema.AppendRow(dst, e, fit) }
	return &Encoder{encode: refusingOverLimit(encode), Layout: layout}, config.Wrong("PARQUET_SCHEMA", err)
}

func (c *Encoding) wholeEncoder() (*Encoder, error) {
	extension := "." + strings.TrimPrefix(c.Extension, ".")
	encoder := &Encoder{encode: infallible(appendRaw), Layout: Layout{Extension: extension, ContentType: "application/octet-stream", Whole: true}}
	if extension == "." || event.EscapeName(extension) != extension {
		return encoder, config.Wrongf("EXTENSION", "must end the files' names for the codec whole, as .parquet does")
	}
	return encoder, nil
}
