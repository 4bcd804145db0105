package codec

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// So many rows with something in them show what a table is like.
const sampleRows = 20

var (
	numberLike = regexp.MustCompile(`^\s*[-+]?\d[\d.,:/ T-]*Z?\s*$`) // dates and times too
	yearLike   = regexp.MustCompile(`^\s*(19|20)\d\d([-/.]\d\d?){0,2}\s*$`)
)

// findHeader returns the header's index among the first rows, -1 for a table without one,
// or the number of rows if all are empty.
func (d *Decoding) findHeader(rows [][]string) (int, error) {
	switch {
	case d.CsvHeaderRow > len(rows) || d.CsvHeaderRow > 0 && len(trimEmpty(rows[d.CsvHeaderRow-1])) == 0:
		return 0, fmt.Errorf("row %d, which CSV_HEADER_ROW names, is empty", d.CsvHeaderRow)
	case d.CsvHeaderRow > 0 || d.CsvColumns != nil:
		return d.CsvHeaderRow - 1, nil
	}
	var filled [][]string
	var numbers []int
	for i, row := range rows {
		if row = trimEmpty(row); len(row) > 0 {
			filled, numbers = append(filled, row), append(numbers, i)
		}
	}
	if len(filled) == 0 {
		return len(rows), nil
	}
	standsApart := func(i int) bool { return i+1 < len(numbers) && numbers[i+1] > numbers[i]+1 }
	dropMargin(filled, standsApart)
	first, rival := skipTitles(filled, standsApart)
	switch {
	case rival > first:
		return 0, fmt.Errorf("the header could be row %d or row %d: CSV_HEADER_ROW settles that", numbers[first]+1, numbers[rival]+1)
	case looksLikeData(filled[first], filled[first+1:]):
		return 0, fmt.Errorf("row %d looks like data, not a header: name the columns in CSV_COLUMNS, or the header in CSV_HEADER_ROW", numbers[first]+1)
	default:
		return numbers[first], nil
	}
}

// dropMargin takes off the empty columns left of a table, and those left of a title that stands apart.
func dropMargin(rows [][]string, standsApart func(row int) bool) {
	indent := func(row []string) int { return slices.IndexFunc(row, func(cell string) bool { return !isBlank(cell) }) }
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

// skipTitles returns the first row that is no title, and a later one if that could as well be the header.
func skipTitles(rows [][]string, standsApart func(row int) bool) (first, rival int) {
	width := usualWidth(rows)
	for first < len(rows)-1 && width > 1 && len(rows[first]) == 1 {
		first++
	}
	// One column of texts with commas in them looks like a title above a table.
	if first == 1 && !standsApart(0) && isPadded(rows[1]) && !headsNumbers(rows[1:]) {
		return 0, 1
	}
	next := first + 1 + slices.IndexFunc(rows[first+1:], func(row []string) bool { return len(row) >= width })
	if next == first || !looksLikeNames(rows[next]) {
		return first, first
	}
	widest := 0
	for _, title := range rows[first:next] {
		widest = max(widest, len(title))
	}
	isNarrow, isApart := widest < len(rows[next]), standsApart(next-1) && !standsApart(next) && len(rows) > next+1
	switch {
	case isNarrow && (headsNumbers(rows[next:]) || isApart):
		return next, next
	case slices.Equal(rows[first], rows[next]):
		return first, first
	case isNarrow || isApart || headsNumbers(rows[next:]) && len(rows) > next+2:
		return first, next
	default:
		return first, first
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

// usualWidth is that of most rows; of two that are as common, the larger.
func usualWidth(rows [][]string) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		if counts[len(row)]++; counts[len(row)] > counts[usual] || counts[len(row)] == counts[usual] && len(row) > usual {
			usual = len(row)
		}
	}
	return usual
}

func looksLikeNames(row []string) bool {
	seen := map[string]bool{}
	for _, cell := range row {
		if isBlank(cell) || numberLike.MatchString(cell) || seen[cell] {
			return false
		}
		seen[cell] = true
	}
	return true
}

func holdsNumbers(rows [][]string, column int) (some bool) {
	for _, row := range rows {
		if column < len(row) && !isBlank(row[column]) {
			if some = true; !numberLike.MatchString(row[column]) {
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
		isNumber := numberLike.MatchString(cell)
		if !isNumber && !isBlank(cell) && holdsNumbers(below, column) {
			return false
		}
		is = is || isNumber && (column == 0 || !yearLike.MatchString(strings.TrimSpace(cell)))
	}
	return is
}
