package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook is unpacked in memory, since the image has no temporary folder: to at most so many times the limit of a record.
const maxUnpackedRecords = 4

// readWorkbook reads one event a row. A position in a sheet is a row's number.
func (d *Decoder) readWorkbook(t *tracker) error {
	var packed Record
	if err := t.window.whole(Payload, func(r Record) error { packed = r; return nil }); err != nil || len(packed.Data) == 0 {
		if cut, ok := errors.AsType[*CutShort](err); ok {
			return cut.Err // its bytes are no text
		}
		return err
	}
	if packed.Err != nil {
		return packed.Err
	}
	limit := int64(d.MaxRecordBytes) * maxUnpackedRecords
	book, err := excelize.OpenReader(bytes.NewReader(packed.Data), excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return fmt.Errorf("not an xlsx workbook that unpacks to %d times NUMASTASH_MAX_RECORD_BYTES or less: %w", maxUnpackedRecords, err)
	}
	defer book.Close() //nolint:errcheck // it was only read
	neutraliseFormats(book)
	sheet, sample, err := d.chooseSheet(book)
	if err != nil {
		return err
	}
	header, err := d.findHeader(sample)
	if err != nil || header == len(sample) {
		return err
	}
	var names []string
	if header >= 0 {
		names = sample[header]
	}
	rows, err := d.newTable(names, d.Limits)
	if err != nil {
		return err
	}
	return eachRow(book, sheet, func(index int, cells []string) error {
		if record := rows.record(cells); index > header && len(record.Data) > 0 {
			return t.yieldUpTo(record, int64(index+1))
		}
		return nil
	})
}

var errEnoughRows = errors.New("enough rows")

// chooseSheet also returns the sheet's first rows.
func (d *Decoder) chooseSheet(book *excelize.File) (chosen string, sample [][]string, err error) {
	var withData []string
	foundTable := false
	for _, sheet := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(sheet); d.XlsxSheet == "" && !visible || d.XlsxSheet != "" && !strings.EqualFold(sheet, d.XlsxSheet) {
			continue
		}
		var rows [][]string
		filled := 0
		if err := eachRow(book, sheet, func(_ int, cells []string) error {
			if rows, filled = append(rows, cells), filled+min(len(trimEmpty(cells)), 1); filled > d.CsvHeaderRow+sampleRows {
				return errEnoughRows
			}
			return nil
		}); err != nil && !errors.Is(err, errEnoughRows) {
			return "", nil, err
		}
		// A sheet of notes, in one column, does not count beside a table.
		isTable := filled > 1 && slices.ContainsFunc(rows, func(row []string) bool { return len(slices.DeleteFunc(slices.Clone(row), isBlank)) > 1 })
		if isTable && !foundTable {
			withData, foundTable = nil, true
		}
		if filled > 0 && isTable == foundTable || d.XlsxSheet != "" {
			chosen, sample, withData = sheet, rows, append(withData, sheet)
		}
	}
	switch {
	case len(withData) > 1:
		return "", nil, fmt.Errorf("the sheets %q all hold data: XLSX_SHEET names the one to read", withData)
	case len(withData) == 0 && d.XlsxSheet != "":
		return "", nil, fmt.Errorf("there is no sheet %q, which XLSX_SHEET names; there are %q", d.XlsxSheet, book.GetSheetList())
	default:
		return chosen, sample, nil
	}
}

func eachRow(book *excelize.File, sheet string, visit func(index int, cells []string) error) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	for index := 0; err == nil && rows.Next(); index++ {
		var cells []string
		if cells, err = rows.Columns(); err == nil {
			err = visit(index, cells)
		}
	}
	return cmp.Or(err, rows.Error(), rows.Close())
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\\.|(?i:general)`)
	onlyZeros      = regexp.MustCompile(`^00+$`)
)

// neutraliseFormats makes cells read as their values, not as they are shown: no rounding, currency
// or local order of day and month. Dates come as ISO 8601, and zeros before a code stay.
func neutraliseFormats(book *excelize.File) {
	if _, err := book.GetStyle(0); err != nil || book.Styles.CellXfs == nil { // the call loads the styles
		return
	}
	styles := len(book.Styles.CellXfs.Xf)
	formatID := func(code string) *int {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		if err != nil {
			return nil
		}
		return book.Styles.CellXfs.Xf[style].NumFmtID
	}
	codes := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	// All formats are made before any is replaced, or excelize would take a replaced one for the new.
	made, neutral := map[string]*int{"": new(-1)}, make([]*int, styles) // an id that is no format's leaves a number as it is stored
	for i := range neutral {
		id := *cmp.Or(book.Styles.CellXfs.Xf[i].NumFmtID, new(0))
		code := neutralFormat(id, codes[id])
		if made[code] == nil {
			made[code] = formatID(code)
		}
		neutral[i] = made[code]
	}
	for i, id := range neutral {
		book.Styles.CellXfs.Xf[i].NumFmtID = id
	}
}

func neutralFormat(id int, code string) string {
	letters := strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
	isBuiltIn := func(ids ...int) bool { return code == "" && slices.Contains(ids, id) }
	hasTime := strings.ContainsAny(letters, "hs") || isBuiltIn(18, 19, 20, 21, 22, 32, 33, 45, 47)
	hasDate := strings.ContainsAny(letters, "yd") || isBuiltIn(14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58)
	switch {
	case hasDate && hasTime:
		return `yyyy-mm-dd"T"hh:mm:ss`
	case hasDate:
		return "yyyy-mm-dd"
	case hasTime || isBuiltIn(46):
		return "[hh]:mm:ss"
	case onlyZeros.MatchString(code):
		return code
	default:
		return ""
	}
}
