package codec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/format/xlsx"
)

// readWorkbook reads one event a row. A position in a sheet is a row's number.
func (d *Decoder) readWorkbook(t *tracker) error {
	packed, err := t.window.all()
	if err != nil || len(packed) == 0 {
		return err
	}
	if format := formatOf(packed); format != "" && format != zipFormat {
		return fmt.Errorf("not an xlsx workbook, but %s", format)
	}
	book, err := xlsx.Open(packed, d.MaxRecordBytes)
	if err != nil {
		return err
	}
	sheet, sample, err := d.chooseSheet(book)
	if err != nil || sheet.Name == "" {
		return err
	}
	header, err := d.findHeader(sample, false)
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
	rows.decimalComma = true // in a cell that holds its number as text
	written := 0
	return book.EachRow(sheet, func(row xlsx.Row) error {
		if row.Number <= header+1 {
			return nil
		}
		record := rows.record(row.Cells)
		if row.Err != nil {
			record.Failure, record.Err = CSVParseFailure, row.Err
			if len(record.Data) == 0 {
				record.Data, record.Form = []byte("{}"), JSON
			}
		}
		if len(record.Data) == 0 {
			return nil
		}
		if written += len(record.Data); written > maxWrittenRecords*d.MaxRecordBytes {
			return fmt.Errorf("its rows make more than %d times the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", maxWrittenRecords, d.MaxRecordBytes)
		}
		return t.yieldUpTo(record, int64(row.Number))
	})
}

// Every row repeats the header, so a small sheet could make events without end.
const maxWrittenRecords = 16

// Excel's own last row.
const maxSampledRow = 1 << 20

var errEnoughRows = errors.New("enough rows")

// sampleOf returns a sheet's first rows, and how many of them have something in them.
// Damage ends the sample, and is met again when the rows before it have been given.
func (d *Decoder) sampleOf(book *xlsx.Workbook, sheet xlsx.Sheet) (rows [][]string, filled int, err error) {
	size := 0
	err = book.EachRow(sheet, func(row xlsx.Row) error {
		if len(trimEmpty(row.Cells)) == 0 {
			return nil
		}
		if row.Number > maxSampledRow {
			return fmt.Errorf("the sheet %q goes on at row %d, past Excel's last", sheet.Name, row.Number)
		}
		rows = append(rows, make([][]string, row.Number-len(rows))...)
		rows[row.Number-1] = row.Cells
		filled++
		for _, cell := range row.Cells {
			size += len(cell)
		}
		if filled > d.CsvHeaderRow+maxSampleRows || filled > d.CsvHeaderRow+1 && size > maxSampleBytes {
			return errEnoughRows
		}
		return nil
	})
	if errors.Is(err, errEnoughRows) {
		err = nil
	}
	return rows, filled, err
}

// chooseSheet also returns the sheet's first rows. In an empty workbook it chooses none.
func (d *Decoder) chooseSheet(book *xlsx.Workbook) (chosen xlsx.Sheet, sample [][]string, err error) {
	var all, withData []string
	foundTable := false
	for _, sheet := range book.Sheets {
		all = append(all, sheet.Name)
		if d.XlsxSheet == "" && sheet.Hidden || d.XlsxSheet != "" && !strings.EqualFold(sheet.Name, d.XlsxSheet) {
			continue
		}
		rows, filled, damage := d.sampleOf(book, sheet)
		// A sheet of notes, in one column, does not count beside a table.
		isTable := filled > 1 && slices.ContainsFunc(rows, func(row []string) bool { return len(slices.DeleteFunc(slices.Clone(row), isBlank)) > 1 })
		if damage != nil && (!isTable || filled < sampleRows) {
			return chosen, nil, damage
		}
		if isTable && !foundTable {
			withData, foundTable = nil, true
		}
		if filled > 0 && isTable == foundTable || d.XlsxSheet != "" {
			chosen, sample, withData = sheet, rows, append(withData, sheet.Name)
		}
	}
	switch {
	case len(withData) > 1:
		return chosen, nil, fmt.Errorf("the sheets %q all hold data: XLSX_SHEET names the one to read", withData)
	case len(withData) == 0 && d.XlsxSheet != "":
		return chosen, nil, fmt.Errorf("there is no sheet %q, which XLSX_SHEET names; there are %q", d.XlsxSheet, all)
	case len(withData) == 0 && slices.ContainsFunc(book.Sheets, func(sheet xlsx.Sheet) bool { return sheet.Hidden }):
		return chosen, nil, fmt.Errorf("the visible sheets are empty: XLSX_SHEET names a hidden one; there are %q", all)
	default:
		return chosen, sample, nil
	}
}
