package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/plugins/internal/table"
)

var usualSeparators = []string{",", ";", "\t", "|"}

// noSeparator splits a table of one column.
const noSeparator = "\x00\x1f"

// A sample holds so many line ends at most, with those of empty rows and inside quotes.
const maxSampleLines = 100_000

// lineCounter counts the lines of a sample, byte by byte.
type lineCounter struct {
	quote, separators string
	// Of the lines, some have something in them, and some of those look like a table's. Notes have no separator, or a blank after it.
	all, filled, ofTable int
	wholeTo              int // where the last filled one ends

	inQuotes, isFilled, isOfTable, afterSeparator bool
}

func (l *lineCounter) add(c byte, offset int) {
	isSeparator := strings.IndexByte(l.separators, c) >= 0
	l.isOfTable = l.isOfTable || l.afterSeparator && c != ' '
	l.afterSeparator = isSeparator
	switch {
	case l.quote != "" && c == l.quote[0]:
		l.inQuotes = !l.inQuotes
	case c != '\n' && c != '\r':
		l.isFilled = l.isFilled || !isSeparator && c != ' '
	// A stray quote must not make the sample the whole file.
	case l.isFilled && (!l.inQuotes || offset > longRowBytes):
		l.all++
		l.filled++
		if l.isOfTable {
			l.ofTable++
		}
		l.wholeTo, l.isFilled, l.isOfTable = offset+1, false, false
	default:
		l.all++
	}
}

func (d *settings) isEnough(lines *lineCounter) bool {
	switch below := lines.filled - d.CsvHeaderRow; {
	case d.CsvSeparator != "" && d.CsvHeaderRow == 0 && d.CsvColumns != nil:
		return below > 0
	case below > 1 && lines.wholeTo > table.MaxSampleBytes:
		return true
	case d.CsvHeaderRow > 0 || d.CsvColumns != nil:
		return below >= table.SampleRows
	default:
		return lines.ofTable >= table.SampleRows || below >= table.MaxSampleRows
	}
}

// sample returns the first lines, whole.
func (r *reader) sample() (string, error) {
	w := r.Window
	lines := lineCounter{quote: r.quote(), separators: strings.Join(usualSeparators, "") + config.Unescape(r.CsvSeparator)}
	for end := 0; w.Has(end); end++ {
		lines.add(w.Data[end], end)
		isOverLimit := end-lines.wholeTo > w.Limit || lines.all > maxSampleLines+2*r.CsvHeaderRow
		if isOverLimit && lines.filled <= r.CsvHeaderRow && r.CsvColumns == nil {
			return "", fmt.Errorf("there is no header within %d lines, or %s", maxSampleLines, w.DescribeLimit())
		}
		if isOverLimit || r.isEnough(&lines) {
			return string(w.Data[:lines.wholeTo]), nil
		}
	}
	if w.MustWait(r.Quiet) {
		return "", w.Failure()
	}
	if w.Failure() != nil {
		return string(w.Data[:bytes.LastIndexAny(w.Data, "\r\n")+1]), nil //nolint:nilerr // the failure is met again after these rows
	}
	return string(w.Data), nil
}

// sampledRow is a row of the sample. The cells of one that is malformed are its first line's, with quotes as text.
type sampledRow struct {
	cells []string
	end   int
	err   error
}

// A sample is split into so many cells at most.
const maxSampleCells = 10 * csv.MaxColumns

func (d *settings) splitSample(text, separator string) (rows []sampledRow) {
	splitter, err := d.newRowSplitter(separator)
	if err != nil { // the quote is this usual separator
		return nil
	}
	arena := event.NewArena(event.DefaultLimits)
	var fields []csv.Field
	for rest, cells := text, 0; rest != "" && (cells < maxSampleCells || len(rows) < d.CsvHeaderRow); {
		var row sampledRow
		var after string
		fields, after, row.err = splitter.split(fields[:0], rest, len(text)-len(rest))
		if row.err != nil {
			splitter.noteMalformed(len(text) - len(after))
			var line string
			var isMended bool
			line, after, _ = strings.Cut(rest, "\n")
			if fields, isMended = splitter.mend(fields[:0], line); isMended {
				row.err = nil
			} else {
				row.cells, fields = strings.SplitN(line, separator, csv.MaxColumns), fields[:0]
			}
		}
		row.cells = slices.Grow(row.cells, len(fields))
		for _, field := range fields {
			row.cells = append(row.cells, splitter.dialect.Text(arena, field))
		}
		row.end = len(text) - len(after)
		rest, rows, cells = after, append(rows, row), cells+len(row.cells)
	}
	return rows
}

// splitting is what one separator makes of the sample's rows that have something in them.
type splitting struct {
	separator string
	// starts are the offsets of the rows that it splits, and rows counts all.
	starts      []int
	rows        int
	splitsFirst bool
	// agreeing counts the rows of the usual width, from the first that it splits.
	agreeing int
}

func (d *settings) trySeparator(sample, separator string) splitting {
	s := splitting{separator: separator}
	var rows [][]string
	start := 0
	for _, row := range d.splitSample(sample, separator) {
		switch {
		case row.err != nil && !errors.Is(row.err, csv.ErrTooWide):
			s.rows++ // it speaks neither for a width nor against it
		case row.err != nil || len(table.TrimEmpty(row.cells)) > 0:
			s.rows++
			if len(row.cells) > 1 {
				s.starts = append(s.starts, start)
				s.splitsFirst = s.splitsFirst || s.rows == 1
			}
			// Titles may outnumber a short table's rows, so they do not count against it.
			if len(s.starts) > 0 {
				rows = append(rows, row.cells)
			}
		}
		start = row.end
	}
	width := table.UsualWidth(rows)
	for _, row := range rows {
		if len(row) == width && width > 1 {
			s.agreeing++
		}
	}
	return s
}

// findSeparator takes the one that gives the most rows the same number of cells. Another is its rival if it does
// as well, or splits the same header and half of the rows.
func (d *settings) findSeparator(sample string) (string, error) {
	var all []splitting
	for _, separator := range usualSeparators {
		all = append(all, d.trySeparator(sample, separator))
	}
	best := slices.MaxFunc(all, func(a, b splitting) int { return a.agreeing - b.agreeing })
	for _, other := range all {
		switch {
		case best.agreeing == 0 && other.splitsFirst:
			return "", fmt.Errorf("the first row has the separator %q, and most others have none: CSV_SEPARATOR decides that", other.separator)
		case best.agreeing == 0 || other.separator == best.separator:
		case other.agreeing == best.agreeing,
			len(other.starts) > 1 && 2*len(other.starts) >= other.rows && slices.Contains(other.starts, best.starts[0]):
			return "", fmt.Errorf("the separator could be %q or %q: CSV_SEPARATOR decides that", best.separator, other.separator)
		}
	}
	if best.agreeing == 0 {
		return noSeparator, nil
	}
	return best.separator, nil
}
