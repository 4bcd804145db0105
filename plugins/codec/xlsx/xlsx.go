// Package xlsx is the codec that reads a sheet of a workbook.
package xlsx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/format/xlsx"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/table"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:       "xlsx",
	Summary:    "Makes an event of each row of a sheet.",
	FailureTag: table.ParseFailure,
	Parses:     true,
}, build)

type settings struct {
	XlsxSheet string `desc:"The sheet's name. Without it, the workbook must have just one with a table."`
	table.Settings
}

func build(s settings, setup *node.Setup) (codec.Format, error) {
	return codec.Format{Split: s.read, Binary: true, Whole: true}, s.NeedsSchema("NULL_VALUES", setup.Given("NULL_VALUES"))
}

// read gives each row its number as its position.
func (d *settings) read(in *codec.Input) error {
	packed, err := in.All()
	if err != nil || len(packed) == 0 {
		return err
	}
	if format := codec.FileType(packed); format != "" && format != codec.ZipFile {
		return fmt.Errorf("not an xlsx workbook, but %s", format)
	}
	book, err := xlsx.Open(packed, in.Limit)
	if err != nil {
		return err
	}
	sheet, sample, err := d.chooseSheet(book)
	if err != nil || sheet.Name == "" {
		return err
	}
	header, err := d.FindHeader(sample, false)
	if err != nil || header == len(sample) {
		return err
	}
	var names []string
	if header >= 0 {
		names = sample[header]
	}
	rows, err := d.New(names, in.Limits)
	if err != nil {
		return err
	}
	rows.MayHaveDecimalComma = true // in a cell that holds its number as text
	written := 0
	return book.EachRow(sheet, func(row xlsx.Row) error {
		if row.Number <= header+1 {
			return nil
		}
		record := rows.Record(row.Cells)
		if row.Err != nil {
			record.Failure, record.Err = table.ParseFailure, row.Err
			if len(record.Data) == 0 {
				record.Data, record.Form = []byte("{}"), codec.JSON
			}
		}
		if len(record.Data) == 0 {
			return nil
		}
		written += len(record.Data)
		if written > maxWrittenRecords*in.Limit {
			return fmt.Errorf("its rows make more than %d times %s", maxWrittenRecords, in.DescribeLimit())
		}
		return in.YieldUpTo(record, int64(row.Number))
	})
}

// Every row repeats the header, so a small sheet could make events without end.
const maxWrittenRecords = 16

// Excel's own last row.
const maxSampledRow = 1 << 20

var errEnoughRows = errors.New("enough rows")

// sampleOf returns a sheet's first rows, and how many of them have something in them.
// Damage ends the sample, and is met again when the rows before it have been given.
func (d *settings) sampleOf(book *xlsx.Workbook, sheet xlsx.Sheet) (rows [][]string, filled int, err error) {
	size := 0
	err = book.EachRow(sheet, func(row xlsx.Row) error {
		if len(table.TrimEmpty(row.Cells)) == 0 {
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
		if filled > d.CsvHeaderRow+table.MaxSampleRows || filled > d.CsvHeaderRow+1 && size > table.MaxSampleBytes {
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
func (d *settings) chooseSheet(book *xlsx.Workbook) (chosen xlsx.Sheet, sample [][]string, err error) {
	var all, withData []string
	foundTable := false
	for _, sheet := range book.Sheets {
		all = append(all, sheet.Name)
		if d.XlsxSheet == "" && sheet.Hidden || d.XlsxSheet != "" && !strings.EqualFold(sheet.Name, d.XlsxSheet) {
			continue
		}
		rows, filled, damage := d.sampleOf(book, sheet)
		// A sheet of notes, in one column, does not count beside a table.
		isTable := filled > 1 && slices.ContainsFunc(rows, func(row []string) bool { return len(slices.DeleteFunc(slices.Clone(row), table.IsBlank)) > 1 })
		if damage != nil && (!isTable || filled < table.SampleRows) {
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
