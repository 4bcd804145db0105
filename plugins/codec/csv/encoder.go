package csv

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
)

type encoderSettings struct {
	CsvColumns      config.List[event.Ref] `desc:"The fields to write, in order."`
	CsvSeparator    string                 `desc:"The character between cells, or the word tab. The default is a comma."`
	CsvKeepFormulas bool                   `desc:"Writes a text that starts with =, +, - or @ as it is, for a file that only programs read. A spreadsheet would run it."`
}

// writer writes rows as RFC 4180 quotes them.
type writer struct {
	columns   []event.Ref
	separator string
	// needQuotes has every usual separator, since a spreadsheet may split at any of them.
	needQuotes    string
	keepsFormulas bool
}

// Such a name, as @timestamp, can call nothing, and programs look for it as it is.
var atName = regexp.MustCompile(`^@[\w.]+$`)

func newEncoder(c encoderSettings, _ *node.Setup) (*codec.Encoder, error) {
	separator := cmp.Or(config.Unescape(c.CsvSeparator), ",")
	if strings.EqualFold(separator, "tab") {
		separator = "\t"
	}
	var separatorErr error
	if utf8.RuneCountInString(separator) != 1 || !utf8.ValidString(separator) || strings.ContainsAny(separator, "\"\r\n") {
		separatorErr = config.Wrongf("CSV_SEPARATOR", "must be one character other than a quote or a line break, not %q", c.CsvSeparator)
	}
	w := &writer{columns: c.CsvColumns, separator: separator, needQuotes: separator + ",;\t\"\r\n", keepsFormulas: c.CsvKeepFormulas}
	names, err := event.ColumnNames(w.columns)
	for i, name := range names {
		if !atName.MatchString(name) {
			name = w.defuse(name)
		}
		names[i] = string(w.appendCell(nil, name))
	}
	layout := codec.Layout{Extension: ".csv", ContentType: "text/csv; charset=utf-8", Header: strings.Join(names, separator) + "\n"}
	return &codec.Encoder{Encode: w.appendRow, NeedsFields: true, LineEnd: "\n", Layout: layout}, errors.Join(config.Wrong("CSV_COLUMNS", err), separatorErr)
}

func (w *writer) appendRow(dst []byte, e *event.Event) ([]byte, error) {
	start := len(dst)
	for i, column := range w.columns {
		if i > 0 {
			dst = append(dst, w.separator...)
		}
		if v := e.Get(column); v.Kind() > event.Null {
			dst = w.appendCell(dst, w.defuse(event.ValidText(v.Text())))
		}
	}
	if len(dst) == start { // readers skip an empty line
		dst = append(dst, `""`...)
	}
	return dst, nil
}

func (w *writer) appendCell(dst []byte, text string) []byte {
	if !strings.ContainsAny(text, w.needQuotes) {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// defuse puts an apostrophe before what a spreadsheet would run. A number, or a sign alone, runs nothing.
func (w *writer) defuse(text string) string {
	if w.keepsFormulas {
		return text
	}
	bare := strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	first, size := utf8.DecodeRuneInString(bare)
	if size == len(bare) || !strings.ContainsRune("=+-@＝＋－＠", first) {
		return text
	}
	if _, isNumber := convert.ParseDecimal(bare); isNumber {
		return text
	}
	return "'" + text
}
