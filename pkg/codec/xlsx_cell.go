package codec

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// excelize streams no styles. So each number format is replaced by one that shows only what kind of value it is for.
const (
	markDate     = "date"
	markDateTime = "datetime"
	markTime     = "time"
	markDuration = "duration"
	markNumber   = "number"
	markCode     = "code" // and as many zeros as it has digits
)

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	elapsedUnit    = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	onlyZeros      = regexp.MustCompile(`^00+$`)
)

func markFormats(book *excelize.File) {
	if _, err := book.GetStyle(0); err != nil || book.Styles.CellXfs == nil { // the call loads the styles
		return
	}
	codes := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	// All formats are made before any is replaced, or excelize would take a replaced one for the new.
	made, replacements := map[string]*int{}, make([]*int, len(book.Styles.CellXfs.Xf))
	for i := range replacements {
		id := *cmp.Or(book.Styles.CellXfs.Xf[i].NumFmtID, new(0))
		mark := markOf(id, codes[id])
		if made[mark] == nil {
			if style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(strconv.Quote(mark))}); err == nil {
				made[mark] = book.Styles.CellXfs.Xf[style].NumFmtID
			}
		}
		replacements[i] = made[mark]
	}
	for i, id := range replacements {
		book.Styles.CellXfs.Xf[i].NumFmtID = id
	}
}

func markOf(id int, code string) string {
	letters := strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
	isBuiltIn := func(ids ...int) bool { return code == "" && slices.Contains(ids, id) }
	hasTime := strings.ContainsAny(letters, "hs") || isBuiltIn(18, 19, 20, 21, 22, 32, 33, 45, 47)
	hasDate := strings.ContainsAny(letters, "yd") || strings.Contains(letters, "mmm") ||
		isBuiltIn(14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58)
	switch {
	case elapsedUnit.MatchString(code) || isBuiltIn(46):
		return markDuration
	case onlyZeros.MatchString(code):
		return markCode + code
	case strings.Contains(letters, "#"): // the letters are a currency's
		return markNumber
	case hasDate && hasTime:
		return markDateTime
	case hasDate:
		return markDate
	case hasTime:
		return markTime
	default:
		return markNumber
	}
}

// cellText gives a cell's whole value, however little of it the sheet shows. Zeros before a code stay.
func cellText(stored, mark string, from1904 bool) string {
	number, err := strconv.ParseFloat(stored, 64)
	if mark == "TRUE" || mark == "FALSE" {
		return mark
	} else if mark == stored || err != nil { // a text has no mark
		return stored
	}
	if strings.ContainsAny(stored, ".eE") { // Excel stores 1.1 as 1.1000000000000001
		stored = strconv.FormatFloat(number, 'f', -1, 64)
	}
	const lastDay = 2958465 // of the year 9999
	switch zeros, isCode := strings.CutPrefix(mark, markCode); {
	case isCode && !strings.ContainsAny(stored, ".-"):
		return zeros[min(len(stored), len(zeros)):] + stored
	case number >= 0 && number <= lastDay && slices.Contains([]string{markDate, markDateTime, markTime, markDuration}, mark):
		return timeText(number, mark, from1904)
	default:
		return stored
	}
}

func timeText(days float64, mark string, from1904 bool) string {
	const millisADay, millisAnHour = 24 * 60 * 60 * 1000, 60 * 60 * 1000
	millis := int64(math.Round(days * millisADay))
	at, _ := excelize.ExcelDateToTime(float64(millis/millisADay), from1904) // only a negative day is an error
	at = at.Truncate(24 * time.Hour).Add(time.Duration(millis%millisADay) * time.Millisecond)
	switch {
	case mark == markDuration || mark == markTime && millis < millisADay:
		return fmt.Sprintf("%02d:%s", millis/millisAnHour, at.Format("04:05.999"))
	case mark == markDate && millis%millisADay == 0:
		return at.Format(time.DateOnly)
	default:
		return at.Format("2006-01-02T15:04:05.999")
	}
}
