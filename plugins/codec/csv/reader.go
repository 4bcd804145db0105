package csv

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/plugins/internal/table"
)

// Numbers that can be read in one way only.
var (
	decimalPoint = regexp.MustCompile(`^\s*[-+]?([\d,]+\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)\s*$`)
	decimalComma = regexp.MustCompile(`^\s*[-+]?[\d. \x{A0}\x{202F}]+,(\d\d?|\d{4,})\s*$`)
)

var errNoSeparator = errors.New("a row has no separator")

// reader reads one event a row.
type reader struct {
	*settings
	*codec.Input
	rows   *rowSplitter
	arena  *event.Arena
	fields []csv.Field
	cells  []string
}

// layout is what a file's first rows say. It is kept in the position, for a restart in mid-file.
type layout struct {
	Separator string   `json:"separator"`
	Header    [][]byte `json:"header"` // as bytes, which need not be UTF-8
	European  bool     `json:"european,omitempty"`
}

func (r *reader) read() error {
	r.arena = event.NewArena(r.Limits)
	var found layout
	if r.Position.Restart > 0 || r.Position.Context != "" { // what was found then stands, even where the input is decoded anew
		r.SkipTo(int(r.Position.Offset))
		if err := json.Unmarshal([]byte(r.Position.Context), &found); err != nil {
			return fmt.Errorf("the checkpoint has no header for it: %w", err)
		}
	} else if ok, err := r.readHead(&found); !ok {
		return err
	}
	context, _ := json.Marshal(found) // strings and bytes always encode
	r.Position.Context = string(context)
	header := make([]string, len(found.Header))
	for i, name := range found.Header {
		header[i] = string(name)
	}
	t, err := r.New(header, r.Limits)
	if err != nil {
		return err
	}
	t.MayHaveDecimalComma, t.European = found.Separator != "," && r.CsvDecimalMark == "", found.European
	if r.rows, err = r.newRowSplitter(found.Separator); err != nil {
		return err
	}
	r.rows.width = len(t.Names)
	for r.HasRecord() {
		// Taking the sample may have met the input's present end already, so a row itself tells whether it is whole.
		record, mayGoOn := r.next(t)
		if mayGoOn && r.IsInterrupted() {
			break
		}
		if len(record.Data) > 0 {
			if err := r.YieldUpTo(record, int64(r.Offset)); err != nil {
				return err
			}
		}
	}
	return r.Failure()
}

// readHead finds the separator and the header, and leaves the window after that.
func (r *reader) readHead(found *layout) (ok bool, err error) {
	w := r.Window
	sample, err := r.sample()
	if err != nil {
		return false, err
	}
	separator := config.Unescape(r.CsvSeparator)
	if hint, _, _ := strings.Cut(sample, "\n"); len(strings.TrimRight(hint, "\r")) == len("sep=;") && strings.HasPrefix(hint, "sep=") { // Excel's
		separator, sample = cmp.Or(separator, hint[4:5]), sample[min(len(hint)+1, len(sample)):]
		w.Take(min(len(hint)+1, len(w.Data)))
	}
	if separator == "" {
		if separator, err = r.findSeparator(sample); err != nil {
			return false, err
		}
	}
	sampled := r.splitSample(sample, separator)
	rows := make([][]string, len(sampled))
	for i, row := range sampled {
		rows[i] = row.cells
	}
	header, err := r.FindHeader(rows, true)
	for i, row := range sampled[:min(header+1, len(sampled))] {
		if err == nil && (i == header && row.err != nil || errors.Is(row.err, csv.ErrTooWide)) {
			err = fmt.Errorf("row %d, which is the header or above it, is malformed: %w", i+1, row.err)
		}
	}
	if err == nil && header == len(rows) && header > 0 && sampled[header-1].end < len(sample) {
		err = fmt.Errorf("the first %d rows are empty: CSV_HEADER_ROW names the header", header)
	}
	if err != nil || header == len(rows) {
		return false, cmp.Or(w.Failure(), err)
	}
	has := func(number *regexp.Regexp) bool {
		return slices.ContainsFunc(rows, func(row []string) bool { return slices.ContainsFunc(row, number.MatchString) })
	}
	found.European = separator != "," && has(decimalComma) || separator == ";" && !has(decimalPoint)
	found.Separator = separator
	if header >= 0 {
		for _, name := range rows[header] {
			found.Header = append(found.Header, []byte(name))
		}
		w.Take(sampled[header].end)
	}
	return true, nil
}

// next takes a row. One that is malformed is its first line, as text.
func (r *reader) next(t *table.Table) (record codec.Record, mayGoOn bool) {
	w := r.Window
	for {
		text := event.View(w.Data)
		fields, rest, err := r.rows.split(r.fields[:0], text, w.Offset)
		r.fields = fields
		isOpen := errors.Is(err, csv.ErrOpenQuote) || err == nil && rest == "" && !strings.HasSuffix(text, "\n")
		if isOpen && len(text) <= w.Limit && r.readOn() {
			continue
		}
		length := len(text) - len(rest)
		if err == nil && length <= w.Limit+len("\r\n") && (!isOpen || w.Failure() == nil) {
			w.Take(length)
			return r.record(t, fields), false
		}
		r.rows.noteMalformed(w.Offset + length)
		line := w.NextLine(codec.Text)
		if line.Failure != "" {
			return line, isOpen || len(w.Data) == 0
		}
		if fields, isMended := r.rows.mend(r.fields[:0], event.View(line.Data)); isMended {
			return r.record(t, fields), isOpen
		}
		line.Failure, line.Err = table.ParseFailure, cmp.Or(err, w.TooLong(nil).Err)
		return line, isOpen
	}
}

// Filling in more would make a short row cost as much as the widest.
const maxMissingCells = 1000

func (r *reader) record(t *table.Table, fields []csv.Field) codec.Record {
	r.arena.Recycle()
	r.cells = r.cells[:0]
	for _, field := range fields {
		r.cells = append(r.cells, r.rows.dialect.Text(r.arena, field))
	}
	if len(t.Names)-len(fields) > maxMissingCells {
		return t.ShortRecord(r.cells)
	}
	record := t.Record(r.cells)
	if len(fields) == 1 && len(t.Names) > 1 && record.Failure == "" {
		record.Failure, record.Err = table.ParseFailure, errNoSeparator // a footer, or a row that was cut
	}
	return record
}

const longRowBytes = 128 << 10

// readOn doubles a long row before it is split again, which keeps that linear.
func (r *reader) readOn() bool {
	w, had := r.Window, len(r.Data)
	for w.More() && had > longRowBytes && len(w.Data) < min(2*had, w.Limit) {
		continue
	}
	return len(w.Data) > had
}
