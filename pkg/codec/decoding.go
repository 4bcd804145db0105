package codec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/grok"
)

// Decoding is the settings with which a source reads its inputs.
type Decoding struct {
	Codec   string  `oneof:"line,plain,json,csv,multiline,xlsx,raw" desc:"How an input becomes events. Each source has its own default."`
	Charset Charset `default:"UTF-8" desc:"The input's character set. A byte order mark overrides it."`

	CsvSeparator        string                       `desc:"What stands between two cells; \\t is a tab. Without it, a comma, semicolon, tab or | is recognised."`
	CsvQuoteChar        string                       `desc:"The character that quotes a cell. With \\x00 nothing is quoted. Without it, that is a double quote, which in a tab-separated file may also be text."`
	CsvBackslashEscapes bool                         `desc:"Whether a backslash between quotes always escapes a quote or a backslash. If not, it does only in a row that is otherwise malformed."`
	CsvHeaderRow        int                          `min:"1" desc:"Which row is the header, counted from 1 with empty rows. Without it, that is recognised. For xlsx too."`
	CsvColumns          config.List[string]          `desc:"The columns' names, for an input without a header, or in place of the one in CSV_HEADER_ROW. For xlsx too."`
	CsvSchema           config.Map[string, csv.Type] `desc:"The types of columns, as in the csv filter. Others are strings. For xlsx too."`
	CsvDecimalMark      string                       `oneof:"point,comma" desc:"The decimal mark in the columns of CSV_SCHEMA. Without it, a number that reads both ways is a failure, unless the separator is a comma."`
	XlsxSheet           string                       `desc:"The sheet's name. Without it, the workbook must have just one with a table."`
	convert.Missing

	MultilinePattern linePattern `desc:"A regular expression or grok pattern that tells which lines belong to another."`
	MultilineNegate  bool        `default:"false" desc:"Whether those are the lines that do not match."`
	MultilineWhat    string      `default:"previous" oneof:"previous,next" desc:"Whether they belong to the line before or after."`
}

// The codecs that use each option.
var optionCodecs = map[string][]string{
	"CHARSET":       {"line", "plain", "json", "csv", "multiline"},
	"CSV_SEPARATOR": {"csv"}, "CSV_HEADER_ROW": {"csv", "xlsx"}, "CSV_COLUMNS": {"csv", "xlsx"}, "CSV_SCHEMA": {"csv", "xlsx"},
	"CSV_QUOTE_CHAR": {"csv"}, "CSV_DECIMAL_MARK": {"csv"}, "CSV_BACKSLASH_ESCAPES": {"csv"}, "NULL_VALUES": {"csv", "xlsx"},
	"XLSX_SHEET":        {"xlsx"},
	"MULTILINE_PATTERN": {"multiline"}, "MULTILINE_NEGATE": {"multiline"}, "MULTILINE_WHAT": {"multiline"},
}

// Check refuses the given options that the codec would ignore, and those that it lacks.
func (d *Decoding) Check(given func(option string) bool) error {
	var errs []error
	for _, option := range config.OptionsOf[Decoding]() {
		if codecs := optionCodecs[option.Name]; codecs != nil && given(option.Name) && !slices.Contains(codecs, d.Codec) {
			errs = append(errs, config.Wrongf(option.Name, "the %s codec does not use it; it is for %s", d.Codec, strings.Join(codecs, ", ")))
		}
	}
	if d.Codec == "multiline" && d.MultilinePattern.Pattern == nil {
		errs = append(errs, config.Wrong("MULTILINE_PATTERN", fmt.Errorf("is %w, and the multiline codec needs it", config.ErrUnset)))
	}
	for _, option := range []string{"NULL_VALUES", "CSV_DECIMAL_MARK"} {
		if given(option) && !given("CSV_SCHEMA") {
			errs = append(errs, config.Wrongf(option, "is for the typed columns of CSV_SCHEMA, which is not set"))
		}
	}
	if _, err := d.newRowSplitter(noSeparator); err != nil {
		errs = append(errs, config.Wrong("CSV_QUOTE_CHAR", err))
	} else if d.CsvSeparator != "" {
		_, err := d.newRowSplitter(csv.Unescape(d.CsvSeparator))
		errs = append(errs, config.Wrong("CSV_SEPARATOR", err))
	}
	return errors.Join(errs...)
}

type linePattern struct {
	*grok.Pattern
}

func (p *linePattern) UnmarshalText(text []byte) (err error) {
	p.Pattern, err = grok.Builtin(grok.Backtracking).Compile(string(text), grok.Options{Engine: grok.Backtracking})
	return err
}

func (linePattern) Syntax() string { return "pattern" }
