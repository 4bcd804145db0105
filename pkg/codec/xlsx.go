package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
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
	markFormats(book)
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

// eachRow goes through the sheet twice at once: for what its cells hold, and for their marks.
func eachRow(book *excelize.File, sheet string, visit func(index int, cells []string) error) error {
	stored, storedErr := book.Rows(sheet)
	marked, markedErr := book.Rows(sheet)
	properties, err := book.GetWorkbookProps()
	if err := cmp.Or(storedErr, markedErr, err); err != nil {
		return err
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	for index := 0; err == nil && stored.Next() && marked.Next(); index++ {
		cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
		marks, markedErr := marked.Columns()
		for i := range min(len(cells), len(marks)) {
			cells[i] = cellText(cells[i], marks[i], from1904)
		}
		if err = cmp.Or(storedErr, markedErr); err == nil {
			err = visit(index, cells)
		}
	}
	return cmp.Or(err, stored.Error(), stored.Close(), marked.Close())
}
