package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A category says what kind of value a number format is for.
const (
	categoryDate     = "date"
	categoryDateTime = "datetime"
	categoryTime     = "time"
	categoryDuration = "duration"
	categoryNumber   = "number"
	categoryCode     = "code" // and as many zeros as it has digits
)

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	elapsedUnit    = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	onlyZeros      = regexp.MustCompile(`^00+$`)
)

func categoryOf(id int, code string) string {
	letters := strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
	isBuiltIn := func(ids ...int) bool { return code == "" && slices.Contains(ids, id) }
	hasTime := strings.ContainsAny(letters, "hs") || isBuiltIn(18, 19, 20, 21, 22, 32, 33, 45, 47)
	hasDate := strings.ContainsAny(letters, "yd") || strings.Contains(letters, "mmm") ||
		isBuiltIn(14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58)
	switch {
	case elapsedUnit.MatchString(code) || isBuiltIn(46):
		return categoryDuration
	case onlyZeros.MatchString(code):
		return categoryCode + code
	case strings.Contains(letters, "#"): // the letters are a currency's
		return categoryNumber
	case hasDate && hasTime:
		return categoryDateTime
	case hasDate:
		return categoryDate
	case hasTime:
		return categoryTime
	default:
		return categoryNumber
	}
}

// numberText gives a cell's whole value, however little of it the sheet shows. Zeros before a code stay.
func numberText(stored, category string, from1904 bool) string {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	if strings.ContainsAny(stored, ".eE") { // Excel stores 1.1 as 1.1000000000000001
		stored = strconv.FormatFloat(number, 'f', -1, 64)
	}
	const lastDay = 2958465 // of the year 9999
	switch zeros, isCode := strings.CutPrefix(category, categoryCode); {
	case isCode && !strings.ContainsAny(stored, ".-"):
		return zeros[min(len(stored), len(zeros)):] + stored
	case number >= 0 && number <= lastDay && slices.Contains([]string{categoryDate, categoryDateTime, categoryTime, categoryDuration}, category):
		return timeText(number, category, from1904)
	default:
		return stored
	}
}

func timeText(days float64, category string, from1904 bool) string {
	const millisADay, millisAnHour = 24 * 60 * 60 * 1000, 60 * 60 * 1000
	millis := int64(math.Round(days * millisADay))
	day := int(millis / millisADay)
	switch {
	case from1904:
		day += 1462
	case 0 < day && day < 60: // Excel counts a 29 February 1900
		day++
	}
	at := time.Date(1899, time.December, 30+day, 0, 0, 0, 0, time.UTC).Add(time.Duration(millis%millisADay) * time.Millisecond)
	switch {
	case category == categoryDuration || category == categoryTime && millis < millisADay:
		return fmt.Sprintf("%02d:%s", millis/millisAnHour, at.Format("04:05.999"))
	case category == categoryDate && millis%millisADay == 0:
		return at.Format(time.DateOnly)
	default:
		return at.Format("2006-01-02T15:04:05.999")
	}
}
