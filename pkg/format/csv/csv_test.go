package csv_test

import (
	standard "encoding/csv"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
)

func split(d *csv.Dialect, text string) (texts []string, rest string, err error) {
	fields, rest, err := d.Split(nil, text)
	for _, field := range fields {
		texts = append(texts, d.Text(event.NewArena(event.DefaultLimits), field))
	}
	return texts, rest, err
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		separator, quote, text, want, rest string
		err                                error
	}{
		{",", `"`, "a,,b,", "a||b|", "", nil},
		{",", `"`, "\"up\ndown\",\"say \"\"hi\"\"\"\r\nnext", "up\ndown|say \"hi\"", "next", nil},
		{",", `"`, "a\rb", "a", "b", nil},
		{",", `"`, `5" disk, "x, y" , z`, `5" disk|x, y| z`, "", nil},
		{"\t", `"`, "\t\"a\"\t\tb", "|a||b", "", nil},
		{"::", "«", "a:b::«c::««d«::", "a:b|c::«d|", "", nil},
		{",", "", `"a,b"`, `"a|b"`, "", nil},
		{",", `"`, `a,"b""`, "a", `"b""`, csv.ErrOpenQuote},
		{",", `"`, `a,"b"c,d`, "a", "c,d", csv.ErrAfterQuote},
	} {
		d, _ := csv.NewDialect(c.separator, c.quote)
		got, rest, err := split(d, c.text)
		if strings.Join(got, "|") != c.want || rest != c.rest || !errors.Is(err, c.err) {
			t.Errorf("%q gives %q, %q, %v", c.text, got, rest, err)
		}
	}
}

func TestSplitAllocatesNothing(t *testing.T) {
	d, _ := csv.NewDialect(",", `"`)
	fields := make([]csv.Field, 0, 4)
	if n := testing.AllocsPerRun(10, func() { fields, _, _ = d.Split(fields[:0], `a,"b""",,""`) }); n != 0 || !fields[2].IsNull() || fields[3].IsNull() {
		t.Errorf("%v allocations for %v", n, fields)
	}
}

func TestTypes(t *testing.T) {
	for _, c := range [][3]string{ // a result of "" is a failure
		{"long", "9007199254740993", "9007199254740993"}, {"integer", " 010 ", "10"}, {"integer", "1,200", "1200"},
		{"integer", "3.0", "3"}, {"integer", "3.5", ""}, {"integer", "-0.5", ""}, {"integer", "", ""}, {"integer", "1-2", ""},
		{"float", "1.10", "1.10"}, {"DOUBLE", "2", "2.0"}, {"float", "1,5", ""}, {"float_eu", "1,5", "1.5"}, {"integer_eu", "1.200", "1200"},
		{"boolean", " FALSE", "false"}, {"boolean", "", ""}, {"string", "1", `"1"`},
		{"date", "2024/2/29", `"2024-02-29T00:00:00.000Z"`}, {"date", "thu, FEB 29, 2024", `"2024-02-29T00:00:00.000Z"`},
		{"date_time", "2024-02-29 09:00:00+09:00", `"2024-02-29T00:00:00.000Z"`}, {"date", "01/02/2024", ""}, {"date", "2023-02-29", ""},
	} {
		var column csv.Type
		if err := column.UnmarshalText([]byte(c[0])); err != nil {
			t.Fatal(err)
		}
		v, err := column.Value(event.NewArena(event.DefaultLimits), c[1])
		if got := string(v.AppendJSON(nil)); (err != nil) != (c[2] == "") || err == nil && got != c[2] || err != nil && v.Text() != c[1] {
			t.Errorf("%q as %s gives %s, %v", c[1], c[0], got, err)
		}
	}
}

// What encoding/csv reads, we read alike; and any fields, once quoted, come back.
func FuzzSplit(f *testing.F) {
	f.Add("a,\"b\"\"\n\",\nc", ",", `"`)
	f.Add(" 'a' ;;b", ";;", "'")
	f.Fuzz(func(t *testing.T, text, separator, quote string) {
		d, err := csv.NewDialect(separator, quote)
		if err != nil {
			return
		}
		got, _, err := split(d, text)
		if separator != "," || quote != `"` {
			return
		}
		if want, refused := standard.NewReader(strings.NewReader(text)).Read(); refused == nil && text[0] != '\n' && !strings.Contains(text, "\r") {
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
		quoted := quote + strings.ReplaceAll(text, quote, quote+quote) + quote
		if got, _, err := split(d, quoted+","+quoted); err != nil || !slices.Equal(got, []string{text, text}) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
