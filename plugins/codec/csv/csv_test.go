package csv_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit/codectest"
)

func TestCSV(t *testing.T) {
	const clean = `{"id":"1","name":"ann"} {"id":"2","name":"bo"}`
	const doubt = "error: the header could be row 1 or row 2: CSV_HEADER_ROW decides that"
	for _, c := range [][3]string{
		{"", "id,name\n1,ann\n2,bo\n", clean},
		{"", "Exported by Ann, internal use\nname,city\nAnn,Oslo\nBo,Rome\n", doubt},
		{"", "name, city\nAnn,Oslo\n", `{"name":"Ann","city":"Oslo"}`},
		{"", "first name, city\nAnn, Oslo\n", `{"first name":"Ann","city":"Oslo"}`},
		{"", "\uFEFFid;name\r\n1;ann\r\n2;bo", clean},
		{"", "id\tname\r1\tann\r2\tbo\r", clean},
		{"", "\"id\"|\"name\"\n\"1\"|\"ann\"\n\"2\"|\"bo\"\n", clean},
		{"", "sep=;\nid;name\n1;ann\n2;bo\n", clean},
		{"", "id, name\n1, ann\n2, bo\n", clean},
		{"", ",id,name\n,1,ann\n,2,bo\n", clean},
		{"", "id,name,\n1,ann,\n2,bo,\n", clean},
		{"", "\n,\nid,name\n\n1,ann\n , \n\n2,bo\n,\n", clean},
		{"", "Staff list\nMade on Monday\nBy hand\n\nid,name\n1,ann\n2,bo\n", clean},
		{"", "Staff list,\n,\nid,name\n1,ann\n2,bo\n", clean},
		{"", "Staff, by id\nid;name\n1;ann\n2;bo\n", clean},
		{"", "id,name\n1,ann\n\uFEFFid,name\n2,bo\n", clean},
		{"", "Made by,hand\na,b,c\n1,2,3\n", `{"a":"1","b":"2","c":"3"}`},
		{"", "id,note\n1,\"up\ndown\"\n2,\"a \"\"b\"\", c\"\n", `{"id":"1","note":"up\ndown"} {"id":"2","note":"a \"b\", c"}`},
		{"", "a;b\n1,5;2,5\n", `{"a":"1,5","b":"2,5"}`},
		{"", "name\nann\n\"bo, cy\"\ndi, ed\nflo\ngus\n", `{"name":"ann"} {"name":"bo, cy"} {"name":"di, ed"} {"name":"flo"} {"name":"gus"}`},
		{"", ",a,a\n1,2,3\n", `{"column1":"1","a":"2","a_3":"3"}`},
		{"", "country,2024,2025\nno,1,2\n", `{"country":"no","2024":"1","2025":"2"}`},
		{"", "a,b,c\n1,2\n3,4,5\n", `{"a":"1","b":"2","c":""} {"a":"3","b":"4","c":"5"}`},
		{"", "id,name\n", ""},
		{"", "\n\n", ""},

		{"", "a,b\n1\n2,3,4\n5,6\n", `{"a":"1","b":""}_csvparsefailure {"a":"2","b":"3","column3":"4"}_csvparsefailure {"a":"5","b":"6"}`},
		{"", "a,b\n1,\"open\n2,x\n3,y\n", `1,"open_csvparsefailure {"a":"2","b":"x"} {"a":"3","b":"y"}`},
		{"", "a,b\n1,caf\xe9\n", `{"a":"1","b":"caf\\xE9"}_charsetfailure`},
		{"CHARSET=euc-kr", "a,b\n1,\xc7\xd1\n", `{"a":"1","b":"한"}`},

		{"CHARSET=CP949", "a,b\n1,\x8c\x63\n", `{"a":"1","b":"똠"}`},
		{"", "a,n\xe4me\n1,x\n", `{"a":"1","n\\xE4me":"x"}_charsetfailure`},
		{"", "a_3,a,a\n1,2,3\n", `{"a_3":"1","a":"2","a_3_3":"3"}`},
		{"", "a,column3\n1,2,3\n4,5\n", `{"a":"1","column3":"2","column3_":"3"}_csvparsefailure {"a":"4","column3":"5"}`},
		{"", ",Staff\n\n,name,city\n,ann,Oslo\n", `{"name":"ann","city":"Oslo"}`},
		{"", ",,Staff\n\nname,city\nann,Oslo\n", `{"name":"ann","city":"Oslo"}`},
		{"", "Staff\nname,city,role\nann,Oslo,boss\n", `{"name":"ann","city":"Oslo","role":"boss"}`},
		{"", strings.Repeat("A note\n", 30) + "id,name\n1,ann\n2,bo\n", clean},
		{"", "Staff, by id\nMade on Monday, by hand\n\nid;name\n1;ann\n2;bo\n", clean},
		{"", "Staff\nname,city\nann,Oslo\n", doubt},
		{"", "name\nAnn\nLee, Bo\nKim, Cy\nPark, Di", strings.Replace(doubt, "2", "3", 1)},
		{"", "name\nAnn\nLee,Bo\nKim,Cy\nPark,Di", strings.Replace(doubt, "2", "3", 1)},
		{"", "name\nAnn\nLee, Bo", strings.Replace(doubt, "2", "3", 1)},
		{"", "Report,March\nBy,Ann\nid,name\n1,ann\n2,bo\n", strings.Replace(doubt, "2", "3", 1)},
		{"", "Report,March\nDay,2026-03-01\n\nid,name\n1,ann\n2,bo\n", strings.Replace(doubt, "2", "4", 1)},
		{"", "a,b\nx,1\n\nc,d,e\n1,2,3\n4,5,6\n", strings.Replace(doubt, "2", "4", 1)},
		{"", "Staff, of March, by name\nname,city\nann,Oslo\n", doubt},
		{"", "id;email;amount\n1;a;1,00;x\n2;\"b;2,00", `error: the separator could be "," or ";": CSV_SEPARATOR decides that`},
		{"", "a,b\n1\n2\n3\n", `error: the first row has the separator ",", and most others have none: CSV_SEPARATOR decides that`},
		{"", "a,b,\"c\nx,y,z\nu,v,w\n", "error: row 1, which is the header or above it, is malformed: column 3: its quote is never closed"},
		{"", "a,b\n1\",\"x\n1\",\"x\n", `1","x_csvparsefailure 1","x_csvparsefailure`},
		{"", strings.Repeat("a", 5000) + ",b\n1,2\n", "error: the name of column 1 is longer than the limit of 4096 bytes; CSV_COLUMNS gives other names"},
		{"", "a,b,\n1,2,3", `{"a":"1","b":"2","column3":"3"}`},
		{"", "word\nthe\nword\n", `{"word":"the"} {"word":"word"}_csvparsefailure`},

		{"", "id\tt\n2\t\"open\n3\tx\n4\t12\"", `{"id":"2","t":"\"open"} {"id":"3","t":"x"} {"id":"4","t":"12\""}`},
		{"", "id\tt\n2\t\"Al\" Y\n3\t\"open", `{"id":"2","t":"\"Al\" Y"} {"id":"3","t":"\"open"}`},
		{"", "id\tt\n2\t\"up\ndown\"\n3\t\"failed\n\tat main\"\n", `{"id":"2","t":"up\ndown"} {"id":"3","t":"failed\n\tat main"}`},
		{`CSV_QUOTE_CHAR="`, "id\tt\n2\t\"a\n3\tb\"\n", `{"id":"2","t":"a\n3\tb"}`},
		{`CSV_QUOTE_CHAR=\x00`, "id,t\n2,\"a\n3,b\"\n", `{"id":"2","t":"\"a"} {"id":"3","t":"b\""}`},
		{"", "id,t\n" + `1,"say \"hi\""` + "\n" + `2,"5\""` + "\n" + `3,"C:\"`, `{"id":"1","t":"say \"hi\""} {"id":"2","t":"5\""} {"id":"3","t":"C:\\"}`},
		{"CSV_BACKSLASH_ESCAPES=true", "id,t\n" + `1,"a\",\"b\\"`, `{"id":"1","t":"a\",\"b\\"}`},
		{"", "a,b\n1,\"open\n2,\"open\n3,\"up\ndown\"\n", `1,"open_csvparsefailure 2,"open_csvparsefailure {"a":"3","b":"up\ndown"}`},

		{"CSV_SCHEMA={n:~long} NULL_VALUES=[N/A,'?']", "s,n\nN/A,n/a\nb,?\nc,1\nd,-\n", `{"s":"N/A","n":null} {"s":"b","n":null} {"s":"c","n":1} {"s":"d","n":"-"}_csvparsefailure`},
		{"", "s,n\na,N/A\nb,1\nc,2\n", `{"s":"a","n":"N/A"} {"s":"b","n":"1"} {"s":"c","n":"2"}`},
		{"CSV_SCHEMA={p:~double,d:~date}", "p;d\n1 234,50;04.03.2026\n1'234.5;4.3.2026\n", strings.TrimSpace(strings.Repeat(`{"p":1234.5,"d":"2026-03-04T00:00:00.000Z"} `, 2))},
		{"", "name,city\n\nann,Oslo\n\nbo,Rome\n", `{"name":"ann","city":"Oslo"} {"name":"bo","city":"Rome"}`},
		{"", "name,mail\nann,a@x,vip,north\nbo,b@x,new,south\n", doubt},
		{"", "name\nLee, Ann\nKim, Bo\nPark, Cy\n", doubt},
		{"", "Staff, March\n\nname,city\nann,Oslo\nbo,Rome\n", strings.Replace(doubt, "2", "3", 1)},
		{"CSV_SCHEMA={p:~double}", "n;p\na;1.234\nb;1.234,50\n", `{"n":"a","p":"1.234"}_csvparsefailure {"n":"b","p":1234.5}`},
		{"CSV_SCHEMA={p:~double}", "n;p\na;1.234\nb;2.5\n", `{"n":"a","p":1.234} {"n":"b","p":2.5}`},
		{"CSV_SCHEMA={p:~long}", "n;p\na;1.000\n", `{"n":"a","p":"1.000"}_csvparsefailure`},
		{"CSV_SCHEMA={p:~long} CSV_DECIMAL_MARK=comma", "n;p\na;1.000\n", `{"n":"a","p":1000}`},
		{"CSV_SCHEMA={p:~double} CSV_DECIMAL_MARK=point", "n;p\na;1.234\nb;1,234\n", `{"n":"a","p":1.234} {"n":"b","p":1234.0}`},

		{"", "a,b;c\n1,2;3\n", `error: the separator could be "," or ";": CSV_SEPARATOR decides that`},
		{"CSV_SEPARATOR=;", "a,b;c\n1,2;3\n", `{"a,b":"1,2","c":"3"}`},
		{"", "Staff,March\nid,name\n1,ann\n2,bo\n", doubt},
		{"CSV_HEADER_ROW=2", "Staff,March\nid,name\n1,ann\n2,bo\n", clean},
		{"", "1,ann\n2,bo\n", "error: row 1 looks like data, not a header: name the columns in CSV_COLUMNS, or the header in CSV_HEADER_ROW"},
		{"CSV_COLUMNS=[id,name]", "1,ann\n2,bo\n", clean},
		{"CSV_COLUMNS=[id,name] CSV_HEADER_ROW=1", "x,y\n1,ann\n2,bo\n", clean},

		{"CSV_SCHEMA={id:~long,ok:~boolean}", "ID,OK,s\n9007199254740993,TRUE,\n,,x\nx,no,\n", `{"id":9007199254740993,"ok":true,"s":""} {"id":null,"ok":null,"s":"x"} {"id":"x","ok":false,"s":""}_csvparsefailure`},
		{"CSV_SCHEMA={p:~double}", "n;p\na;1,5\nb;1.234,50\nc;2.5\nd;1,234\n", `{"n":"a","p":1.5} {"n":"b","p":1234.5} {"n":"c","p":2.5} {"n":"d","p":"1,234"}_csvparsefailure`},
		{"CSV_SCHEMA={pricr:~double}", "n,price\na,1\n", "error: CSV_SCHEMA names the column pricr, which the header lacks; did you mean price?"},
	} {
		for _, byteByByte := range []bool{false, true} {
			if got := codectest.Records(codectest.Configured(t, "CODEC=csv "+c[0]), c[1], byteByByte); got != c[2] {
				t.Errorf("%s %q gives\n%s, want\n%s", c[0], c[1], got, c[2])
			}
		}
	}
}

func TestWideAndMalformedCSV(t *testing.T) {
	var header strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&header, "c%d,", i)
	}
	for name, c := range map[string]struct {
		input          string
		events, failed int
	}{
		"many columns":              {header.String() + "z\n" + strings.Repeat("1,", 100_000) + "1\n", 1, 0},
		"too many":                  {"a,b\n1,2\n" + strings.Repeat(",", 300_000) + "x\n3,4\n", 3, 1},
		"quotes that join all rows": {"a,b\n1,2\n" + strings.Repeat("1\",\"x\n", 100_000) + "3,4\n", 100_002, 100_000},
		"short rows":                {header.String() + "z\n" + strings.Repeat("1,2\n", 10_000), 10_000, 10_000},
	} {
		events, failed := 0, 0
		err := codectest.Configured(t, "CODEC=csv CSV_HEADER_ROW=1 CSV_SEPARATOR=,").Decode(strings.NewReader(c.input), func(r codec.Record) error {
			events++
			if r.Failure != "" {
				failed++
			}
			if len(r.Data) > 10*len(c.input) {
				return errors.New("a record is far longer than the input")
			}
			return nil
		})
		if err != nil || events != c.events || failed != c.failed {
			t.Errorf("%s: %d events, of which %d failed, and %v", name, events, failed, err)
		}
	}
}

func BenchmarkCSV(b *testing.B) {
	input := "id,time,user,price,note\n" + strings.Repeat(`48213,2026-03-04T05:06:07Z,ann,19.90,"left, by the ""door"""`+"\n", 50_000)
	decoder := codectest.Configured(b, "CODEC=csv")
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		_ = decoder.Decode(strings.NewReader(input), func(codec.Record) error { return nil })
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("Title\n\na;\"b\"\r\n1;\"x\ny\"\n\"open;2\n")
	decoder := codectest.Configured(f, "CODEC=csv")
	f.Fuzz(func(t *testing.T, input string) {
		if whole, slow := codectest.Records(decoder, input, false), codectest.Records(decoder, input, true); whole != slow {
			t.Errorf("at once it gives %q, and byte by byte %q", whole, slow)
		}
	})
}

// The position is an earlier release's, whose rules took the second row for the header.
func TestAStoredHeaderStands(t *testing.T) {
	var at codec.Position
	if err := json.Unmarshal([]byte(`{"offset":25,"context":"{\"separator\":\",\",\"header\":[\"bmFtZQ==\",\"Y2l0eQ==\"]}"}`), &at); err != nil {
		t.Fatal(err)
	}
	var got string
	input := strings.NewReader(codectest.Gzipped("Staff\nname,city\nann,Oslo\nbo,Rome\n"))
	err := codectest.Configured(t, "CODEC=csv").Resume(codec.Stream{Reader: input, From: at}, func(r codec.Record) error {
		got += string(r.Data)
		return nil
	})
	if err != nil || got != `{"name":"bo","city":"Rome"}` {
		t.Errorf("got %s, %v", got, err)
	}
}
