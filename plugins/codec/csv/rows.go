package csv

import (
	"cmp"
	"errors"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/format/csv"
)

// rowSplitter splits the rows of one input. A malformed row is only its first line, so that a stray quote swallows no others.
type rowSplitter struct {
	dialect *csv.Dialect
	// unquoted is set for a tab-separated file, whose writer may know nothing of quotes.
	unquoted *csv.Dialect
	width    int // the header's, once that is known
	// How far malformed rows have been searched once, and twice. Before the second, a row is one line, which keeps all linear.
	searchedTo, searchedTwiceTo int
}

var errStrayQuote = errors.New("a quote is not closed on its line")

func (d *settings) newRowSplitter(separator string) (*rowSplitter, error) {
	dialect, err := csv.NewDialect(separator, d.quote())
	if err != nil {
		return nil, err
	}
	s := &rowSplitter{dialect: dialect}
	if d.CsvBackslashEscapes {
		s.dialect = dialect.WithBackslashes()
	}
	if separator == "\t" && d.CsvQuoteChar == "" {
		s.unquoted, err = csv.NewDialect(separator, "")
	}
	return s, err
}

func (d *settings) quote() string {
	return strings.TrimPrefix(config.Unescape(cmp.Or(d.CsvQuoteChar, `"`)), "\x00")
}

// split is [csv.Dialect.Split] for the text at an offset of the input.
func (s *rowSplitter) split(dst []csv.Field, text string, offset int) (fields []csv.Field, rest string, err error) {
	if offset < s.searchedTwiceTo {
		if end := strings.IndexByte(text, '\n'); end >= 0 {
			fields, rest, err = s.dialect.Split(dst, text[:end+1])
			if errors.Is(err, csv.ErrOpenQuote) {
				err = errStrayQuote
			}
			return fields, text[end+1-len(rest):], err
		}
	}
	fields, rest, err = s.dialect.Split(dst, text)
	switch {
	case s.unquoted == nil:
	case err == nil && s.startsWithTwoRows(text[:len(text)-len(rest)]),
		errors.Is(err, csv.ErrOpenQuote) && s.startsWithTwoRows(text[:strings.LastIndexByte(text, '\n')+1]):
		err = errStrayQuote
	}
	return fields, rest, err
}

// startsWithTwoRows reports whether the tabs of the first two lines make each a whole row.
// A line that starts with one is indented, as in a stack trace.
func (s *rowSplitter) startsWithTwoRows(text string) bool {
	first, rest, _ := strings.Cut(text, "\n")
	if rest == "" {
		return false
	}
	second, _, _ := strings.Cut(strings.TrimLeft(rest, "\r\n"), "\n")
	tabs := strings.Count(first, "\t")
	return tabs > 0 && strings.Count(second, "\t") == tabs && second[0] != '\t' && (s.width == 0 || s.width == tabs+1)
}

// noteMalformed takes the offset up to which a malformed row was read.
func (s *rowSplitter) noteMalformed(searchedTo int) {
	s.searchedTwiceTo = max(s.searchedTwiceTo, min(s.searchedTo, searchedTo))
	s.searchedTo = max(s.searchedTo, searchedTo)
}

// mend reads the first line of a malformed row as a whole one, with backslashes as escapes or with its quotes as text.
func (s *rowSplitter) mend(dst []csv.Field, line string) (fields []csv.Field, ok bool) {
	fields, rest, err := s.dialect.SplitLine(dst, line)
	if err != nil && s.unquoted != nil {
		fields, rest, err = s.unquoted.Split(dst, line)
	}
	return fields, err == nil && rest == "" && (s.width == 0 || len(fields) == s.width)
}
