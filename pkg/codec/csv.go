package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/csv"
	"github.com/numastash/numastash/pkg/event"
)

var usualSeparators = []string{",", ";", "\t", "|"}

// noSeparator splits a table of one column.
const noSeparator = "\x00\x1f"

var decimalComma = regexp.MustCompile(`^\s*[-+]?[\d.]+,(\d\d?|\d{4,})\s*$`)

var errNoSeparator = errors.New("a row has no separator")

// csvReader reads one event a row.
type csvReader struct {
	*Decoder
	*tracker
	dialect *csv.Dialect
	arena   *event.Arena
	fields  []csv.Field
	cells   []string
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
	if r.position.Restart > 0 {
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
	t.decimalComma, t.european = found.Separator != ",", found.European
	if r.dialect, err = csv.NewDialect(found.Separator, `"`); err != nil {
		return err
	}
	for r.window.has(0) {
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
	if strings.HasPrefix(sample, "PK\x03\x04") {
		return false, errors.New("this is a zip file, not CSV; for a workbook set CODEC=xlsx")
	}
	separator := csv.Unescape(r.CsvSeparator)
	if hint, _, _ := strings.Cut(sample, "\n"); len(strings.TrimRight(hint, "\r")) == len("sep=;") && strings.HasPrefix(hint, "sep=") { // Excel's
		separator, sample = cmp.Or(separator, hint[4:5]), sample[min(len(hint)+1, len(sample)):]
		w.take(min(len(hint)+1, len(w.data)))
	}
	if separator == "" {
		if separator, err = findSeparator(sample); err != nil {
			return false, err
		}
	}
	rows, ends := splitRows(sample, separator)
	header, err := r.findHeader(rows)
	if err != nil || header == len(rows) {
		return false, cmp.Or(w.failure(), err)
	}
	found.European = separator != "," && slices.ContainsFunc(slices.Concat(rows...), decimalComma.MatchString)
	if found.Separator = separator; header >= 0 {
		for _, name := range rows[header] {
			found.Header = append(found.Header, []byte(name))
		}
		w.take(ends[header])
	}
	return true, nil
}

// sample returns the first lines, whole.
func (r *csvReader) sample(quiet bool) (string, error) {
	w, wanted := r.window, r.CsvHeaderRow+sampleRows
	if r.CsvSeparator != "" && r.CsvHeaderRow == 0 && r.CsvColumns != nil {
		wanted = 1
	}
	end, inQuotes, filled := 0, false, false
	for lines := 0; lines < wanted; end++ {
		if end > w.limit {
			return "", w.tooLong(nil).Err
		}
		if !w.has(end) {
			if _, waits := errors.AsType[*Interrupted](w.err); waits && (!quiet || !errors.Is(w.err, ErrNotYet)) {
				return "", w.err
			} else if w.failure() != nil {
				end = bytes.LastIndexAny(w.data, "\r\n") + 1
			}
			break
		}
		switch c := w.data[end]; {
		case c == '"':
			inQuotes = !inQuotes
		case c != '\n' && c != '\r':
			filled = filled || !strings.ContainsRune(",;\t| ", rune(c))
		// A stray quote must not make the sample the whole file.
		case filled && (!inQuotes || end > chunkBytes):
			lines, filled = lines+1, false
		}
	}
	return string(w.data[:end]), nil
}

// splitRows also returns where each row ends. A malformed one is a single cell.
func splitRows(text, separator string) (rows [][]string, ends []int) {
	dialect, _ := csv.NewDialect(separator, `"`) // Check has tried the user's
	arena := event.NewArena(event.DefaultLimits)
	for rest := text; rest != ""; {
		fields, after, err := dialect.Split(nil, rest)
		var row []string
		if err != nil {
			line, next, _ := strings.Cut(rest, "\n")
			row, after, fields = []string{line}, next, nil
		}
		for _, field := range fields {
			row = append(row, dialect.Text(arena, field))
		}
		rest, rows, ends = after, append(rows, row), append(ends, len(text)-len(after))
	}
	return rows, ends
}

// findSeparator takes the one that gives the most rows the same number of cells.
func findSeparator(sample string) (string, error) {
	best, rival, most := noSeparator, "", 0
	for _, separator := range usualSeparators {
		rows, _ := splitRows(sample, separator)
		rows = slices.DeleteFunc(rows, func(row []string) bool { return len(trimEmpty(row)) == 0 })
		// Titles may outnumber a short table's rows, so they do not count against it.
		for len(rows) > 0 && len(rows[0]) == 1 {
			rows = rows[1:]
		}
		width, count := usualWidth(rows), 0
		for _, row := range rows {
			if len(row) == width && width > 1 {
				count++
			}
		}
		if count > most {
			best, rival, most = separator, "", count
		} else if count == most && count > 0 {
			rival = separator
		}
	}
	if rival != "" {
		return "", fmt.Errorf("the separator could be %q or %q: CSV_SEPARATOR settles that", best, rival)
	}
	return best, nil
}

// next takes a row. One that is malformed is its first line, as text.
func (r *csvReader) next(t *table) (record Record, mayGoOn bool) {
	w := r.window
	for {
		text := event.View(w.data)
		fields, rest, err := r.dialect.Split(r.fields[:0], text)
		r.fields = fields
		isOpen := errors.Is(err, csv.ErrOpenQuote) || err == nil && rest == "" && !strings.HasSuffix(text, "\n")
		if isOpen && len(text) <= w.limit && r.readOn() {
			continue
		}
		length := len(text) - len(rest)
		if err != nil || length > w.limit+len("\r\n") || isOpen && w.failure() != nil {
			line := w.nextLine(Text)
			if line.Failure == "" {
				line.Failure, line.Err = CSVParseFailure, cmp.Or(err, w.tooLong(nil).Err)
			}
			return line, isOpen || line.Failure == SourceFailure && len(w.data) == 0
		}
		w.take(length)
		r.arena.Recycle()
		r.cells = r.cells[:0]
		for _, field := range fields {
			r.cells = append(r.cells, r.dialect.Text(r.arena, field))
		}
		if record = t.record(r.cells); len(fields) == 1 && len(t.names) > 1 && record.Failure == "" {
			record.Failure, record.Err = CSVParseFailure, errNoSeparator // a footer, or a row that was cut
		}
		return record, false
	}
}

// readOn doubles a long row before it is split again, which keeps that linear.
func (r *csvReader) readOn() bool {
	w, had := r.window, len(r.window.data)
	for w.more() && had > chunkBytes && len(w.data) < min(2*had, w.limit) {
		continue
	}
	return len(w.data) > had
}
