package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Row is a row that the sheet mentions. Those that it leaves out are empty.
type Row struct {
	Number int // from 1
	Cells  []string
	// Err says that a cell's value is unknown. The rows after it can be read.
	Err error
}

// Excel's own limit, which is the column XFD.
const maxColumns = 1 << 14

// What a cell counts for beside its text, since one that is empty is written too.
const bytesPerCell = 8

var errNoResult = errors.New("its formula has no stored result: open the workbook in a spreadsheet program and save it")

// EachRow visits a sheet's rows. It stops at an error from visit, and returns that.
func (b *Workbook) EachRow(sheet Sheet, visit func(Row) error) error {
	r := sheetReader{Workbook: b, visit: visit}
	return b.readPart(sheet.part, func(p *part) {
		for section := range p.children {
			if section.Name.Local == "sheetData" {
				r.readRows(p)
			}
		}
	})
}

type sheetReader struct {
	*Workbook
	visit func(Row) error
	last  int
	width int // of the last row
	// unpacked counts the cells' texts, since a shared one may stand in any number of them.
	unpacked int
}

func (r *sheetReader) readRows(p *part) {
	for start := range p.children {
		number, err := strconv.Atoi(cmp.Or(start.attribute("r"), strconv.Itoa(r.last+1)))
		if err != nil || number <= r.last {
			p.fail(fmt.Errorf("row %.20q follows row %d", start.attribute("r"), r.last))
			return
		}
		r.last = number
		row := r.readRow(p)
		if r.unpacked > r.maxRecordBytes*maxUnpackedRecords {
			p.fail(r.tooLarge())
		}
		if p.err == nil {
			p.err = r.visit(row)
		}
	}
}

func (r *sheetReader) readRow(p *part) Row {
	row, column, size := Row{Number: r.last, Cells: make([]string, 0, r.width)}, 0, 0
	for start := range p.children {
		if start.Name.Local != "c" {
			continue
		}
		reference := start.attribute("r")
		column = cmp.Or(columnOf(reference), column+1)
		text, err := r.readCell(p, start)
		size += len(text)
		switch {
		case err != nil:
			row.Err = cmp.Or(row.Err, fmt.Errorf("row %d, column %d: %w", row.Number, column, err))
		case text == "":
		case size > r.maxRecordBytes:
			p.fail(fmt.Errorf("row %d is longer than the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", row.Number, r.maxRecordBytes))
		case column > maxColumns || column <= len(row.Cells) && row.Cells[column-1] != "":
			p.fail(fmt.Errorf("row %d has the cell %.20q twice, or past the last column", row.Number, reference))
		default:
			row.Cells = append(row.Cells, make([]string, max(column-len(row.Cells), 0))...)
			row.Cells[column-1] = text
		}
	}
	r.width = len(row.Cells)
	r.unpacked += size + bytesPerCell*len(row.Cells)
	return row
}

// columnOf counts from 1, and gives 0 for a reference without letters.
func columnOf(reference string) (column int) {
	for _, c := range []byte(strings.TrimPrefix(reference, "$")) {
		letter := (c | ' ') - 'a' // in either case
		if letter >= 26 || column > maxColumns {
			break
		}
		column = column*26 + int(letter) + 1
	}
	return column
}

func (r *sheetReader) readCell(p *part, start element) (string, error) {
	var stored, inline string
	kind, style, hasFormula := start.attribute("t"), start.attribute("s"), false
	for child := range p.children {
		switch child.Name.Local {
		case "v":
			stored = p.text()
		case "is":
			inline = p.richText()
		case "f":
			hasFormula = true
		}
	}
	switch {
	case inline != "":
		return inline, nil
	case kind == "str" || kind == "inlineStr":
		return unescape(stored), nil
	case stored == "" && hasFormula:
		return "", errNoResult
	case stored == "" || kind == "e" || kind == "d":
		return stored, nil
	case kind == "s":
		text, err := r.sharedString(stored)
		if err != nil {
			p.fail(fmt.Errorf("row %d: %w", r.last, err))
		}
		return text, nil
	case kind == "b" && (stored == "0" || strings.EqualFold(stored, "false")):
		return "FALSE", nil
	case kind == "b":
		return "TRUE", nil
	default:
		return numberText(stored, r.categoryAt(style), r.from1904), nil
	}
}

// categoryAt takes a style that is not there for General, as Excel does.
func (b *Workbook) categoryAt(style string) string {
	i, err := strconv.Atoi(cmp.Or(style, "0"))
	if err != nil || i < 0 || i >= len(b.categories) {
		return categoryNumber
	}
	return b.categories[i]
}
