package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/lang/convert"
)

// So many rows of a table show what it is like. With notes above it the sample may be longer, and with long rows shorter.
const (
	SampleRows     = 20
	MaxSampleRows  = 200
	MaxSampleBytes = 4 << 20
)

// Such a cell says nothing about its column.
var usualNulls = convert.Missing{NullValues: []string{"", "-", "N/A", "NA", "NULL"}}

var (
	numberLike = regexp.MustCompile(`^\s*[-+]?\d[\d.,:/ T-]*Z?\s*$`) // dates and times too
	yearLike   = regexp.MustCompile(`^\s*(19|20)\d\d([-/.]\d\d?){0,2}\s*$`)
)

// FindHeader returns the header's index among the first rows, -1 for a table without one,
// or the number of rows if all are empty. In a text, a row's empty cells at the end were written, and count as evidence.
func (d *Settings) FindHeader(rows [][]string, isText bool) (int, error) {
	switch {
	case d.CsvHeaderRow > len(rows) || d.CsvHeaderRow > 0 && len(TrimEmpty(rows[d.CsvHeaderRow-1])) == 0:
		return 0, fmt.Errorf("row %d, which CSV_HEADER_ROW names, is empty", d.CsvHeaderRow)
	case d.CsvHeaderRow > 0 || d.CsvColumns != nil:
		return d.CsvHeaderRow - 1, nil
	}
	var h head
	for i, row := range rows {
		if filled := TrimEmpty(row); len(filled) > 0 {
			h.rows, h.numbers = append(h.rows, d.withUsualNulls(filled)), append(h.numbers, i+1)
			if isText {
				h.written = append(h.written, len(row))
			}
		}
	}
	if len(h.rows) == 0 {
		return len(rows), nil
	}
	dropMargin(h.rows, h.standsApart)
	header := h.skipTitles()
	doubt := func(first, second int) error {
		return fmt.Errorf("the header could be row %d or row %d: CSV_HEADER_ROW decides that", h.numbers[first], h.numbers[second])
	}
	switch rival := h.rivalOf(header); {
	case header > 0 && !h.isBelowTitles(header):
		return 0, doubt(0, header)
	case rival > header:
		return 0, doubt(header, rival)
	case looksLikeData(h.rows[header], h.rows[header+1:]):
		return 0, fmt.Errorf("row %d looks like data, not a header: name the columns in CSV_COLUMNS, or the header in CSV_HEADER_ROW", h.numbers[header])
	default:
		return h.numbers[header] - 1, nil
	}
}

func (d *Settings) withUsualNulls(row []string) []string {
	row = slices.Clone(row)
	for i, cell := range row {
		if !IsBlank(cell) && d.IsMissing(cell) {
			row[i] = "NULL"
		}
	}
	return row
}

// head is the first rows that have something in them, without their empty cells at the end.
type head struct {
	rows    [][]string
	numbers []int // from 1, with empty rows
	written []int // how many cells each was written with, in a text
}

// standsApart reports whether an empty row follows.
func (h *head) standsApart(row int) bool {
	return row+1 < len(h.numbers) && h.numbers[row+1] > h.numbers[row]+1
}

// endsBlock reports whether an empty row parts a row from a table, which has none between its own first rows.
func (h *head) endsBlock(row int) bool {
	return h.standsApart(row) && !h.standsApart(row+1) && len(h.rows) > row+2
}

// nextNames returns the next row of the table's width, if it could be a header.
func (h *head) nextNames(row int) (next int, ok bool) {
	width := UsualWidth(h.rows[row:])
	next = row + 1 + slices.IndexFunc(h.rows[row+1:], func(cells []string) bool { return len(cells) >= width })
	return next, next > row && looksLikeNames(h.rows[next])
}

func (h *head) areNarrower(from, to int) bool {
	return !slices.ContainsFunc(h.rows[from:to], func(cells []string) bool { return len(cells) >= len(h.rows[to]) })
}

// skipTitles passes over the rows of one cell above a wider table, and then over notes that are narrower than it.
func (h *head) skipTitles() int {
	first := slices.IndexFunc(h.rows, func(cells []string) bool { return len(cells) > 1 })
	if first < 0 || UsualWidth(h.rows[first:]) == 1 {
		return 0
	}
	next, isNames := h.nextNames(first)
	if isNames && h.areNarrower(first, next) && (headsNumbers(h.rows[next:]) || h.endsBlock(next-1)) {
		return next
	}
	return first
}

// isBelowTitles reports whether the rows above a header are known to be no data, since they are left out.
// One column of texts with commas in them looks much like titles above a table.
func (h *head) isBelowTitles(header int) bool {
	names, withCells := h.rows[header], 0
	for _, row := range h.rows[:header] {
		if isProse := isPadded(row) && !isPadded(names); len(row) > 1 && !isProse {
			withCells++
		}
	}
	switch {
	case withCells > 1: // they may be a table of their own
		return false
	case headsNumbers(h.rows[header:]):
		return true
	case isPadded(names):
		return false
	case h.standsApart(header - 1):
		return header == 1 || len(h.rows) > header+1
	default:
		isEven := h.written == nil || slices.Min(h.written[header:]) == slices.Max(h.written[header:])
		return len(names) > 2 && len(h.rows) > header+1 && isEven
	}
}

// rivalOf returns a later row that could as well be the header, or 0.
func (h *head) rivalOf(header int) int {
	next, isNames := h.nextNames(header)
	if isNames && !slices.Equal(h.rows[header], h.rows[next]) {
		isWidest := h.written != nil && len(h.rows) > next+1 && h.written[header] > slices.Max(h.written[next:]) && len(h.rows[header]) > len(h.rows[next])
		if isWidest || h.isNote(header) || h.areNarrower(header, next) || h.endsBlock(next-1) {
			return next
		}
	}
	width := UsualWidth(h.rows[header:])
	for row := header + 1; row < len(h.rows)-2; row++ {
		if len(h.rows[row]) >= width && looksLikeNames(h.rows[row]) && startsNumbers(h.rows[header:], row-header) {
			return row
		}
	}
	return 0
}

// isNote reports whether a row reads like a sentence with commas, above rows that have no blank after theirs.
func (h *head) isNote(row int) bool {
	hasWords := slices.ContainsFunc(h.rows[row], func(cell string) bool { return len(strings.Fields(cell)) > 1 })
	return hasWords && isPadded(h.rows[row]) && !slices.ContainsFunc(h.rows[row+1:], isPadded)
}

// startsNumbers reports whether some column holds only numbers below a row, and neither a number nor that row's text above it.
func startsNumbers(rows [][]string, row int) bool {
	for column, name := range rows[row] {
		isLike := func(above []string) bool {
			return column < len(above) && (above[column] == name || isNumberLike(above[column]))
		}
		if holdsNumbers(rows[row+1:], column) && !slices.ContainsFunc(rows[:row], isLike) {
			return true
		}
	}
	return false
}

func isNumberLike(cell string) bool {
	const longest = 100
	return len(cell) <= longest && numberLike.MatchString(cell)
}

// dropMargin takes off the empty columns left of a table, and those left of a title that stands apart.
func dropMargin(rows [][]string, standsApart func(row int) bool) {
	indent := func(row []string) int { return slices.IndexFunc(row, func(cell string) bool { return !IsBlank(cell) }) }
	margin := math.MaxInt
	for _, row := range rows {
		if indent(row) < len(row)-1 {
			margin = min(margin, indent(row))
		}
	}
	for i, row := range rows {
		if isLone := indent(row) == len(row)-1; isLone && (len(row) <= margin || standsApart(i) && !standsApart(i+1)) {
			rows[i] = row[len(row)-1:]
		} else {
			rows[i] = row[margin:]
		}
	}
}

// headsNumbers reports whether some column holds only numbers below the first row.
func headsNumbers(rows [][]string) bool {
	for column := range rows[0] {
		if holdsNumbers(rows[1:], column) {
			return true
		}
	}
	return false
}

// isPadded reports whether a blank follows each separator.
func isPadded(row []string) bool {
	return len(row) > 1 && !slices.ContainsFunc(row[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// UsualWidth is that of most rows; of two that are as common, the larger.
func UsualWidth(rows [][]string) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row)]++
		if counts[len(row)] > counts[usual] || counts[len(row)] == counts[usual] && len(row) > usual {
			usual = len(row)
		}
	}
	return usual
}

func looksLikeNames(row []string) bool {
	seen := map[string]bool{}
	for _, cell := range row {
		if usualNulls.IsMissing(cell) || isNumberLike(cell) || seen[cell] {
			return false
		}
		seen[cell] = true
	}
	return true
}

func holdsNumbers(rows [][]string, column int) (some bool) {
	for _, row := range rows {
		if column < len(row) && !usualNulls.IsMissing(row[column]) {
			some = true
			if !isNumberLike(row[column]) {
				return false
			}
		}
	}
	return some
}

// looksLikeData finds a number where a name should be. Years and months do name columns, and
// so may any number beside a name that stands over numbers.
func looksLikeData(row []string, below [][]string) (is bool) {
	for column, cell := range row {
		isNumber := isNumberLike(cell)
		if !isNumber && !usualNulls.IsMissing(cell) && holdsNumbers(below, column) {
			return false
		}
		is = is || isNumber && (column == 0 || !yearLike.MatchString(strings.TrimSpace(cell)))
	}
	return is
}
