package codec

import (
	"fmt"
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
	first, rival := skipTitles(filled)
	switch {
	case rival > first:
		return 0, fmt.Errorf("the header could be row %d or row %d: CSV_HEADER_ROW settles that", numbers[first]+1, numbers[rival]+1)
	case looksLikeData(filled[first], filled[first+1:]):
		return 0, fmt.Errorf("row %d looks like data, not a header: name the columns in CSV_COLUMNS, or the header in CSV_HEADER_ROW", numbers[first]+1)
	default:
		return numbers[first], nil
	}
}

// skipTitles returns the first row that is no title, and a later one if that could as well be the header.
func skipTitles(rows [][]string) (first, rival int) {
	width := usualWidth(rows)
	for first < len(rows)-1 && width > 1 && len(rows[first]) == 1 {
		first++
	}
	next := first + 1 + slices.IndexFunc(rows[first+1:], func(row []string) bool { return len(row) >= width })
	if next == first || !looksLikeNames(rows[next]) {
		return first, first
	}
	widest := 0
	for _, title := range rows[first:next] {
		widest = max(widest, len(title))
	}
	// A header has names over columns of numbers; a row of data has not.
	headsNumbers := false
	for column := range rows[next] {
		headsNumbers = headsNumbers || holdsNumbers(rows[next+1:], column)
	}
	switch isNarrow := widest < len(rows[next]); {
	case isNarrow && (headsNumbers || 2*widest <= len(rows[next])):
		return next, next
	case isNarrow || headsNumbers && len(rows) > next+2 && !slices.Equal(rows[first], rows[next]):
		return first, next
	default:
		return first, first
	}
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
