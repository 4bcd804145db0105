package xlsx_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/numastash/numastash/test/testkit/codectest"
)

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	_, _ = book.NewSheet("Orders")
	_ = book.SetCellValue("Orders", "A1", "Orders of March")
	_ = book.SetSheetRow("Orders", "A3", &[]any{"day", "at", "price", "zip", "id", "ok"})
	at := time.Date(2026, 3, 2, 14, 30, 5, 0, time.UTC)
	_ = book.SetSheetRow("Orders", "A5", &[]any{at.Truncate(24 * time.Hour), at, 1234.5678, 123, 123456789012345, true})
	for cell, style := range map[string]excelize.Style{"A5": {NumFmt: 14}, "B5": {CustomNumFmt: new("d.m.yy h:mm")}, "C5": {CustomNumFmt: new(`#,##0.00 "USD"`)}, "D5": {CustomNumFmt: new("00000")}, "E5": {NumFmt: 11}} {
		id, _ := book.NewStyle(&style)
		_ = book.SetCellStyle("Orders", cell, cell, id)
	}
	saved := func() string {
		var file bytes.Buffer
		_ = book.Write(&file)
		return file.String()
	}
	one := saved()
	_ = book.SetCellValue("Sheet1", "A1", "notes")
	withNotes := saved()
	_ = book.SetSheetRow("Sheet1", "A2", &[]any{"a", "b"})
	two := saved()
	const row = `{"day":"2026-03-02","at":"2026-03-02T14:30:05","price":1234.5678,"zip":"00123","id":"123456789012345","ok":"TRUE"}`
	for _, c := range [][3]string{
		{"", one, row},
		{"", withNotes, row},
		{"", two, `error: the sheets ["Sheet1" "Orders"] all hold data: XLSX_SHEET names the one to read`},
		{"XLSX_SHEET=orders", two, row},
		{"XLSX_SHEET=x", two, `error: there is no sheet "x", which XLSX_SHEET names; there are ["Sheet1" "Orders"]`},
		{"", one[:len(one)/2], "error: not an xlsx workbook"},
		{"", "a,b\n", "error: not an xlsx workbook"},
	} {
		if got := codectest.Records(codectest.Configured(t, "CODEC=xlsx CSV_SCHEMA={price:~double} "+c[0]), c[1], false); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s gives\n%s, want\n%s", c[0], got, c[2])
		}
	}
}

func TestCellsGiveTheirWholeValues(t *testing.T) {
	const noon = 46083.5
	for _, c := range []struct {
		value        any
		format, want string
	}{
		{1200.5, `_-* #,##0.00\ _C_H_F_-`, "1200.5"},
		{-1200.5, `0.0_D_i_n_.`, "-1200.5"},
		{1234567890123456, "", "1234567890123456"},
		{1234567890123456, "0.00E+00", "1234567890123456"},
		{0.00000001, "", "0.00000001"},
		{0.256, "0%", "0.256"},
		{0, "0.0", "0"},
		{12.6, "00", "12.6"},
		{7, "000", "007"},
		{1234, "000", "1234"},
		{"1.10", "0.0", "1.10"},
		{"007", "d/m/yy", "007"},
		{false, "0", "FALSE"},
		{46083, "mmm", "2026-03-02"},
		{noon, "d/m/yy", "2026-03-02T12:00:00"},
		{noon, "h:mm", "2026-03-02T12:00:00"},
		{noon + 0.789/86400, "d/m/yy h:mm", "2026-03-02T12:00:00.789"},
		{0.75, "h:mm AM/PM", "18:00:00"},
		{1.5, "[h]:mm", "36:00:00"},
		{-1, "d/m/yy", "-1"},
	} {
		book := excelize.NewFile()
		_ = book.SetCellValue("Sheet1", "A1", c.value)
		if c.format != "" {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
			_ = book.SetCellStyle("Sheet1", "A1", "A1", style)
		}
		file, _ := book.WriteToBuffer()
		if got := codectest.Records(codectest.Configured(t, "CODEC=xlsx CSV_COLUMNS=[v]"), file.String(), false); got != `{"v":"`+c.want+`"}` {
			t.Errorf("%v as %s gives %s, want %s", c.value, c.format, got, c.want)
		}
	}
}

// workbookOf has one sheet. Its style 1 is a date's.
func workbookOf(sheet string, shared ...string) string {
	const kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relation := func(id, name, target string) string {
		return `<Relationship Id="` + id + `" Type="` + kind + `/` + name + `" Target="` + target + `"/>`
	}
	return codectest.Zipped(
		"_rels/.rels", "<Relationships>"+relation("r1", "officeDocument", "xl/workbook.xml")+"</Relationships>",
		"xl/workbook.xml", `<workbook xmlns:r="`+kind+`"><sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", "<Relationships>"+relation("r1", "worksheet", "/xl/worksheets/sheet1.xml")+
			relation("r2", "sharedStrings", "sharedStrings.xml")+relation("r3", "styles", "styles.xml")+"</Relationships>",
		"xl/styles.xml", `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml", "<sst><si>"+strings.Join(shared, "</si><si>")+"</si></sst>",
		"xl/worksheets/sheet1.xml", sheet,
	)
}

func TestDamagedAndUnusualSheets(t *testing.T) {
	const start, end, one = "<worksheet><sheetData>", "</sheetData></worksheet>", "<row><c><v>1</v></c></row>"
	const damage = "error: the workbook's part xl/worksheets/sheet1.xml cannot be read: "
	const bareAmpersand, sharedCell = `<row><c t="inlineStr"><is><t>A & B</t></is></c></row>`, `<c t="s"><v>1</v></c>`
	pair := "<row><c><v>1</v></c><c><v>2</v></c></row>"
	shared := []string{"<r><t>up_x000D_</t></r><r><t>down</t></r><rPh><t>reading</t></rPh>", "<t>" + strings.Repeat("x", 100_000) + "</t>"}
	for name, c := range map[string][2]string{
		"a bare ampersand":       {start + one + bareAmpersand + one + end, damage + "XML syntax error"},
		"damage after many rows": {start + strings.Repeat(pair, 30) + bareAmpersand + end, strings.Repeat(`{"a":"1","b":"2"} `, 30) + damage},
		"cut short":              {start + one + "<row><c><v>12", damage + "XML syntax error"},
		"cut between rows":       {start + one, damage + "XML syntax error"},
		"empty":                  {"", damage + "it is empty"},
		"empty styles":           {start + `<row s=""><c s=""><v>1</v></c><c s="1"><v>46083</v></c></row>` + end, `{"a":"1","b":"2026-03-02"}`},
		"rich text":              {start + `<row r="3"><c r="B3" t="s"><v>0</v></c><c r="A3" t="e"><v>#N/A</v></c></row>` + end, `{"a":"#N/A","b":"up\rdown"}`},
		"a formula":              {start + `<row><c><f>1+1</f><v>2</v></c><c><f>1+2</f><v/></c></row>` + end, `{"a":"2","b":""}_csvparsefailure`},
		"rows out of order":      {start + `<row r="2"/><row r="1"/>` + end, damage + `row "1" follows row 2`},
		"no such string":         {start + `<row><c t="s"><v>2</v></c></row>` + end, damage + `row 1: there is no shared string "2"`},
		"one string in a row":    {start + "<row>" + strings.Repeat(sharedCell, 3000) + "</row>" + end, damage + "row 1 is longer than the limit"},
		"one string in all rows": {start + strings.Repeat("<row>"+sharedCell+"</row>", 3000) + end, damage + "the workbook unpacks to more than 4 times"},
	} {
		if got := codectest.Records(codectest.Configured(t, "CODEC=xlsx CSV_COLUMNS=[a,b]"), workbookOf(c[0], shared...), false); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%s gives\n%.300s, want\n%.300s", name, got, c[1])
		}
	}
}

func TestATextCellMayHaveADecimalComma(t *testing.T) {
	book := workbookOf(`<worksheet><sheetData><row><c t="s"><v>0</v></c><c><v>1.234</v></c></row></sheetData></worksheet>`, "<t>1234,5</t>")
	if got := codectest.Records(codectest.Configured(t, "CODEC=xlsx CSV_COLUMNS=[a,b] CSV_SCHEMA={a:~double,b:~double}"), book, false); got != `{"a":1234.5,"b":1.234}` {
		t.Errorf("got %s", got)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(`<worksheet><sheetData><row r="2"><c r="B2" s="1"><v>1.5</v></c><c t="s"><v>0</v></c></row></sheetData></worksheet>`)
	decoder := codectest.Configured(f, "CODEC=xlsx")
	f.Fuzz(func(t *testing.T, sheet string) {
		cut := `<worksheet>` + sheet
		if got := codectest.Records(decoder, workbookOf(cut, "<t>a</t>"), false); !strings.Contains(sheet, "</worksheet") && !strings.Contains(got, "error: ") {
			t.Errorf("a sheet without an end gives %q", got)
		}
		codectest.Records(decoder, workbookOf(sheet, "<t>a</t>"), false)
	})
}
