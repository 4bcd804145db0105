package codecs_test

import (
	"strings"
	"testing"
)

// workbookOf has one sheet. Its style 1 is a date's.
func workbookOf(sheet string, shared ...string) string {
	const kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relation := func(id, name, target string) string {
		return `<Relationship Id="` + id + `" Type="` + kind + `/` + name + `" Target="` + target + `"/>`
	}
	return zipped(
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
		if got := records(configured(t, "CODEC=xlsx CSV_COLUMNS=[a,b]"), workbookOf(c[0], shared...), false); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%s gives\n%.300s, want\n%.300s", name, got, c[1])
		}
	}
}

func TestATextCellMayHaveADecimalComma(t *testing.T) {
	book := workbookOf(`<worksheet><sheetData><row><c t="s"><v>0</v></c><c><v>1.234</v></c></row></sheetData></worksheet>`, "<t>1234,5</t>")
	if got := records(configured(t, "CODEC=xlsx CSV_COLUMNS=[a,b] CSV_SCHEMA={a:~double,b:~double}"), book, false); got != `{"a":1234.5,"b":1.234}` {
		t.Errorf("got %s", got)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(`<worksheet><sheetData><row r="2"><c r="B2" s="1"><v>1.5</v></c><c t="s"><v>0</v></c></row></sheetData></worksheet>`)
	decoder := configured(f, "CODEC=xlsx")
	f.Fuzz(func(t *testing.T, sheet string) {
		cut := `<worksheet>` + sheet
		if got := records(decoder, workbookOf(cut, "<t>a</t>"), false); !strings.Contains(sheet, "</worksheet") && !strings.Contains(got, "error: ") {
			t.Errorf("a sheet without an end gives %q", got)
		}
		records(decoder, workbookOf(sheet, "<t>a</t>"), false)
	})
}
