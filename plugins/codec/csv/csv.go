// Package csv is the codec of tables in text.
package csv

import (
	"errors"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/table"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:       "csv",
	Summary:    "Makes an event of each row, named by the input's own header.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	FailureTag: table.ParseFailure,
	Parses:     true,
}, newDecoder)

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:     "csv",
	Summary:  "Writes a row for each event, under one header.",
	Logstash: []logstash.Import{{Instead: "use the csv output"}},
}, newEncoder)

type settings struct {
	CsvSeparator        string `desc:"What stands between two cells; \\t is a tab. Without it, a comma, semicolon, tab or | is recognised."`
	CsvQuoteChar        string `desc:"The character that quotes a cell. With \\x00 nothing is quoted. The default is a double quote, which in a tab-separated file may also be text."`
	CsvBackslashEscapes bool   `desc:"Whether a backslash between quotes always escapes a quote or a backslash. If not, it does only in a row that is otherwise malformed."`
	table.Settings
	CsvDecimalMark string `oneof:"point,comma" desc:"The decimal mark in the columns of CSV_SCHEMA. Without it, a number that reads both ways is a failure, unless the separator is a comma."`
}

func newDecoder(s settings, setup *node.Setup) (codec.Format, error) {
	errs := []error{s.NeedsSchema("NULL_VALUES", setup.Given("NULL_VALUES")), s.NeedsSchema("CSV_DECIMAL_MARK", s.CsvDecimalMark != "")}
	separator := config.Unescape(s.CsvSeparator)
	if _, err := s.newRowSplitter(noSeparator); err != nil {
		errs = append(errs, config.Wrong("CSV_QUOTE_CHAR", err))
	} else if separator != "" {
		_, err := s.newRowSplitter(separator)
		errs = append(errs, config.Wrong("CSV_SEPARATOR", err))
	}
	if s.CsvDecimalMark == "comma" {
		for i, column := range s.CsvSchema {
			s.CsvSchema[i].Value = column.Value.WithDecimalComma()
		}
	}
	split := func(in *codec.Input) error { return (&reader{settings: &s, Input: in}).read() }
	return codec.Format{Split: split, KeepsNULs: strings.Contains(separator, "\x00")}, errors.Join(errs...)
}
