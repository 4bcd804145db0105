package codec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
)

// Numbers that can be read in one way only.
var (
	decimalPoint = regexp.MustCompile(`^\s*[-+]?([\d,]+\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)\s*$`)
	decimalComma = regexp.MustCompile(`^\s*[-+]?[\d. \x{A0}\x{202F}]+,(\d\d?|\d{4,})\s*$`)
)

var errNoSeparator = errors.New("a row has no separator")

// csvReader reads one event a row.
type csvReader struct {
	*Decoder
	*tracker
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

func (r *csvReader) read(quiet bool) error {
	r.arena = event.NewArena(r.Limits)
	var found layout
	if r.position.Restart > 0 || r.position.Context != "" { // what was found then stands, even where the input is decoded anew
		r.window.skipTo(int(r.position.Offset))
		if err := json.Unmarshal([]byte(r.position.Context), &found); err != nil {
			return fmt.Errorf("the checkpoint has no header for it: %w", err)
		}
	} else if ok, err := r.readHead(&found, quiet); !ok {
		return err
	}
	context, _ := json.Marshal(found) // strings and bytes always encode
	r.position.Context = string(context)
	header := make([]string, len(found.Header))
	for i, name := range found.Header {
		header[i] = string(name)
	}
	t, err := r.newTable(header, r.Limits)
	if err != nil {
		return err
	}
	t.decimalComma, t.european = found.Separator != "," && r.CsvDecimalMark == "", found.European
	if r.rows, err = r.newRowSplitter(found.Separator); err != nil {
		return err
	}
	r.rows.width = len(t.names)
	for r.window.hasRecord() {
		// Taking the sample may have met the input's present end already, so a row itself tells whether it is whole.
		record, mayGoOn := r.next(t)
		if _, waits := errors.AsType[*Interrupted](r.window.err); waits && mayGoOn {
			break
		}
		if len(record.Data) > 0 {
			if err := r.yieldUpTo(record, int64(r.window.taken)); err != nil {
				return err
			}
		}
	}
	return r.window.failure()
}

// readHead finds the separator and the header, and leaves the window after that.
func (r *csvReader) readHead(found *layout, quiet bool) (ok bool, err error) {
	w := r.window
	sample, err := r.sample(quiet)
	if err != nil {
		return false, err
	}
	separator := csv.Unescape(r.CsvSeparator)
	if hint, _, _ := strings.Cut(sample, "\n"); len(strings.TrimRight(hint, "\r")) == len("sep=;") && strings.HasPrefix(hint, "sep=") { // Excel's
		separator, sample = cmp.Or(separator, hint[4:5]), sample[min(len(hint)+1, len(sample)):]
		w.take(min(len(hint)+1, len(w.data)))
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
	header, err := r.findHeader(rows, true)
	for i, row := range sampled[:min(header+1, len(sampled))] {
		if err == nil && (i == header && row.err != nil || errors.Is(row.err, csv.ErrTooWide)) {
			err = fmt.Errorf("row %d, which is the header or above it, is malformed: %w", i+1, row.err)
		}
	}
	if err == nil && header == len(rows) && header > 0 && sampled[header-1].end < len(sample) {
		err = fmt.Errorf("the first %d rows are empty: CSV_HEADER_ROW names the header", header)
	}
	if err != nil || header == len(rows) {
		return false, cmp.Or(w.failure(), err)
	}
	has := func(number *regexp.Regexp) bool {
		return slices.ContainsFunc(rows, func(row []string) bool { return slices.ContainsFunc(row, number.MatchString) })
	}
	found.European = separator != "," && has(decimalComma) || separator == ";" && !has(decimalPoint)
	if found.Separator = separator; header >= 0 {
		for _, name := range rows[header] {
			found.Header = append(found.Header, []byte(name))
		}
		w.take(sampled[header].end)
	}
	return true, nil
}

// next takes a row. One that is malformed is its first line, as text.
func (r *csvReader) next(t *table) (record Record, mayGoOn bool) {
	w := r.window
	for {
		text := event.View(w.data)
		fields, rest, err := r.rows.split(r.fields[:0], text, w.taken)
		r.fields = fields
		isOpen := errors.Is(err, csv.ErrOpenQuote) || err == nil && rest == "" && !strings.HasSuffix(text, "\n")
		if isOpen && len(text) <= w.limit && r.readOn() {
			continue
		}
		length := len(text) - len(rest)
		if err == nil && length <= w.limit+len("\r\n") && (!isOpen || w.failure() == nil) {
			w.take(length)
			return r.record(t, fields), false
		}
		r.rows.noteMalformed(w.taken + length)
		line := w.nextLine(Text)
		if line.Failure != "" {
			return line, isOpen || len(w.data) == 0
		}
		if fields, isMended := r.rows.mend(r.fields[:0], event.View(line.Data)); isMended {
			return r.record(t, fields), isOpen
		}
		line.Failure, line.Err = CSVParseFailure, cmp.Or(err, w.tooLong(nil).Err)
		return line, isOpen
	}
}

// Filling in more would make a short row cost as much as the widest.
const maxMissingCells = 1000

func (r *csvReader) record(t *table, fields []csv.Field) Record {
	r.arena.Recycle()
	r.cells = r.cells[:0]
	for _, field := range fields {
		r.cells = append(r.cells, r.rows.dialect.Text(r.arena, field))
	}
	if len(t.names)-len(fields) > maxMissingCells {
		return t.shortRecord(r.cells)
	}
	record := t.record(r.cells)
	if len(fields) == 1 && len(t.names) > 1 && record.Failure == "" {
		record.Failure, record.Err = CSVParseFailure, errNoSeparator // a footer, or a row that was cut
	}
	return record
}

// readOn doubles a long row before it is split again, which keeps that linear.
func (r *csvReader) readOn() bool {
	w, had := r.window, len(r.window.data)
	for w.more() && had > chunkBytes && len(w.data) < min(2*had, w.limit) {
		continue
	}
	return len(w.data) > had
}
