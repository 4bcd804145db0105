package json_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit/codectest"
)

const unclosed = "error:a JSON array is not closed: the input may be cut short"

func TestJSON(t *testing.T) {
	deep, huge := strings.Repeat("[", 100_000), strings.Repeat("x", 1<<20)
	for _, c := range []struct {
		name, in string
		limit    int
		want     want
	}{
		{name: "lines", in: "{\"a\": 1.10}\r\n\n \"s\" \n12\nnull", want: want{`{"a": 1.10}`, `"s"`, "12", "null"}},
		{name: "concatenated", in: `{"a":"}"}{"b":"\\"} [{},[4]][]{}`, want: want{`{"a":"}"}`, `{"b":"\\"}`, "{}", "[4]", "{}"}},
		{name: "text that parses", in: "[1] 4242\n200 404\n[7] {}\n{} 5\n\"a\" true\n[1] \"cut\n[1]", want: want{"bad:[1] 4242", "bad:200 404", "bad:[7] {}", "bad:{} 5", `bad:"a" true`, `bad:[1] "cut`, "1"}},
		{name: "nginx's escapes", in: `{"ua":"a\x22b\xC3\xA9\\x22"}` + "\n" + `[{"a":"\x5C"},1]` + "\n" + `{"a":"\xZZ"}`, want: want{`{"ua":"a\u0022bé\\x22"}`, `{"a":"\u005C"}`, "1", `bad:{"a":"\xZZ"}`}},
		{name: "holes", in: "\x00\x00{}\n\x00\x00[1]\n\x00", want: want{"{}", "1"}},
		{name: "pretty", in: "{\n \"a\": [\n  1\n ]\n}{\n\"b\"\n:\n2\n}\n", want: want{"{\n \"a\": [\n  1\n ]\n}", "{\n\"b\"\n:\n2\n}"}},
		{name: "arrays of any layout", in: "[\n{},\n2\n]\n[3\n,4, \n 5]", want: want{"{}", "2", "3", "4", "5"}},
		{name: "bad lines stay whole", in: "200 OK\n[12] up\n2026-12-31\n{} x\n{'a':1}\n]\n{}", want: want{"bad:200 OK", "bad:[12] up", "bad:2026-12-31", "bad:{} x", "bad:{'a':1}", "bad:]", "{}"}},
		{name: "so do long ones", in: "[12] " + huge + "\n{}", want: want{"bad:[12] " + huge, "{}"}},
		{name: "cut lines", in: "{\"a\":\n{\"a\":[\n{\"b\":1}\n{\"a\":\"x\n{\"c\":tr\n{}", want: want{`bad:{"a":`, `bad:{"a":[`, `{"b":1}`, `bad:{"a":"x`, `bad:{"c":tr`, "{}"}},
		{name: "a cut line before a pretty value", in: "{\"a\":\n{\n \"b\": 1\n}\n{}", want: want{`bad:{"a":`, "{\n \"b\": 1\n}", "{}"}},
		{name: "a cut array among lines", in: "[{},{\"a\n[1,2]\n200 OK\n", want: want{"{}", `bad:{"a`, "1", "2", "bad:200 OK", unclosed}},
		{name: "a number that may be cut", in: "[1,23", want: want{"1", "bad:23", unclosed}},
		{name: "a number with a space in it", in: "[\n 1 000,\n 2 5]", want: want{"1", "bad:000", "2", "bad:5"}},
		{name: "a missing comma", in: "{\n \"a\": 1\n \"b\": 2\n}\n{}", want: want{"bad:{\n \"a\": 1\n \"b\": 2\n}", "{}"}},
		{name: "the inside of a cut value", in: "{\n \"a\": [\n  {\"k\": 1}\n ],\n \"b\": [\n  2\n{}", want: want{"bad:{\n \"a\": [\n  {\"k\": 1}\n ],\n \"b\": [\n  2", "{}"}},
		{name: "a broken element", in: "[\n {\n  \"a\": \"x,\n  \"b\": [\n   1\n  ]\n },\n {}\n]", want: want{"bad:{\n  \"a\": \"x,\n  \"b\": [\n   1\n  ]\n },", "{}"}},
		{name: "bad elements", in: "[\n{a},oops,{}]", want: want{"bad:{a}", "bad:oops", "{}"}},
		{name: "too deep", in: deep + "\n{}", want: want{"bad:" + deep, "{}"}},
		{name: "a deep element", in: "[\n" + deep[:300] + strings.Repeat("]", 300) + ",1]", want: want{"bad:" + deep[:300] + strings.Repeat("]", 300), "1"}},
		{name: "a long line", limit: 8, in: "{\"a\":123}\n{\"a\":12}\nnot JSON at all\n{}", want: want{`long:{"a":123`, `{"a":12}`, "long:not JSON", "{}"}},
		{name: "long elements", limit: 8, in: `[1,{"a":"],2,[long"},123456789012,3]`, want: want{"1", `long:{"a":"],`, "long:12345678", "3"}},
		{name: "a long pretty value", limit: 8, in: "{\n \"a\": [\n  1\n ]\n}\n{}", want: want{"long:{\n \"a\": ", "{}"}},
		{name: "a cut line before a full one", limit: 8, in: "{\"a\":\n{\"a\":12}\n", want: want{`bad:{"a":`, `{"a":12}`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := codectest.Decode(t, codectest.NewDecoder("json", c.limit), c.in); !slices.Equal(got, c.want) {
				t.Errorf("\n got %.100q\nwant %.100q", got, c.want)
			}
		})
	}
}

func randomObject(random *rand.Rand, depth int) map[string]any {
	object := map[string]any{}
	for range random.IntN(4) {
		values := []any{random.IntN(1000), nil, true, `]}"\`, "{[,\n", []any{}}
		if depth > 0 {
			values = append(values, randomObject(random, depth-1), []any{1, randomObject(random, depth-1), "s"})
		}
		object[fmt.Sprint("k", random.IntN(9))] = values[random.IntN(len(values))]
	}
	return object
}

func TestWholeValuesSurviveCutOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		var texts, whole []string
		for range 8 {
			text, _ := json.Marshal(randomObject(random, 2))
			if random.IntN(2) == 0 {
				text, _ = json.MarshalIndent(randomObject(random, 2), "", "  ")
			}
			if random.IntN(3) == 0 {
				text = text[:1+random.IntN(len(text)-1)]
			} else {
				whole = append(whole, string(text))
			}
			texts = append(texts, string(text))
		}
		input := strings.Join(texts, "\n")
		good := slices.DeleteFunc(codectest.Decode(t, codectest.NewDecoder("json", 0), input), func(line string) bool { return strings.HasPrefix(line, "bad:") })
		if !slices.Equal(good, whole) {
			t.Fatalf("%s\n got %q\nwant %q", input, good, whole)
		}
		losesNothing(t, input)
		for _, separator := range []string{",", ",\n", "\n,"} {
			if got := codectest.Decode(t, codectest.NewDecoder("json", 0), "["+strings.Join(whole, separator)+"]"); !slices.Equal(got, whole) {
				t.Fatalf("an array of %q gives %q", whole, got)
			}
		}
	}
}

// losesNothing checks that all but separators is in some record, and that a record's form is true.
func losesNothing(t *testing.T, input string) {
	var all strings.Builder
	_ = codectest.NewDecoder("json", 0).Decode(strings.NewReader(input), func(r codec.Record) error {
		all.Write(r.Data)
		tidy := utf8.Valid(r.Data) && !strings.ContainsAny(string(r.Data), "\r\n")
		if (r.Failure == "") != (r.Form != codec.Text) || r.Failure == "" && (!json.Valid(r.Data) || tidy != (r.Form == codec.JSON)) {
			t.Errorf("%q gives the record %q of form %d, with the failure %q", input, r.Data, r.Form, r.Failure)
		}
		return nil
	})
	content := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ",", "", "[", "", "]", "").Replace
	if content(all.String()) != content(input) {
		t.Errorf("of %q only %q came out", input, all.String())
	}
}

func FuzzJSON(f *testing.F) {
	for _, input := range []string{"{\"a\":\n{}\n[1,\n 2]x", "[{\n \"a\": \"\\\"\n},\n3] 4", "{\n \"a\": [\n  1\n ]\n}"} {
		f.Add(input, uint8(8))
	}
	f.Fuzz(func(t *testing.T, input string, limit uint8) {
		input = "\n" + input // so that it is neither compressed nor marked
		if strings.Contains(input, `\x`) || strings.Contains(input, "\x00") {
			t.Skip("escapes are rewritten, and holes left out")
		}
		losesNothing(t, input)
		codectest.Decode(t, codectest.NewDecoder("json", 1+int(limit)), input)
		var elements []json.RawMessage
		if json.Unmarshal([]byte(input), &elements) == nil && elements != nil && len(input) < 500 {
			got := codectest.Decode(t, codectest.NewDecoder("json", 0), input)
			if !slices.EqualFunc(got, elements, func(line string, element json.RawMessage) bool { return line == string(element) }) {
				t.Errorf("the array %q gives %q", input, got)
			}
		}
	})
}

func repeated(head, piece string, count int, tail string) io.Reader {
	readers := []io.Reader{strings.NewReader(head)}
	for range count {
		readers = append(readers, strings.NewReader(piece))
	}
	return io.MultiReader(append(readers, strings.NewReader(tail))...)
}

func TestHugeInputsAreNotHeld(t *testing.T) {
	text := strings.Repeat("x", 4096)
	for name, c := range map[string]struct {
		input   io.Reader
		records int
	}{
		"an array on one line":   {repeated("[", `{"a":"`+text+`"},`, 4096, "1]"), 4097},
		"a value over the limit": {repeated(`["`, text, 4096, `",1]`), 2},
	} {
		var stats runtime.MemStats
		reads, records := 0, 0
		watched := codectest.ReaderFunc(func(p []byte) (int, error) {
			if reads++; reads%1000 == 0 {
				runtime.GC()
				if runtime.ReadMemStats(&stats); stats.HeapAlloc > 10<<20 {
					t.Errorf("%s: %d bytes are held", name, stats.HeapAlloc)
				}
			}
			return c.input.Read(p)
		})
		err := codectest.NewDecoder("json", 1<<20).Decode(watched, func(codec.Record) error { records++; return nil })
		if err != nil || records != c.records {
			t.Errorf("%s: %d records, %v", name, records, err)
		}
	}
}

// The bytes a second stay the same as each input grows.
func BenchmarkJSON(b *testing.B) {
	const value = `{"time":"2026-03-04T05:06:07.000Z","path":"/shop/items/4471","status":200,"user":{"roles":["buyer"]}}`
	for _, c := range []struct{ name, head, piece, tail string }{
		{"lines", "", value + "\n", ""},
		{"array", "[", value + ",", "1]"},
		{"cut lines", "", `{"a":[` + "\n", ""},
		{"open values before a long list", strings.Repeat(`{"a":[`+"\n", 120), value + ",\n", ""},
	} {
		for _, count := range []int{10_000, 100_000} {
			input := c.head + strings.Repeat(c.piece, count) + c.tail
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				b.SetBytes(int64(len(input)))
				for b.Loop() {
					_ = codectest.NewDecoder("json", 0).Decode(strings.NewReader(input), func(codec.Record) error { return nil })
				}
			})
		}
	}
}

type want = []string

func TestRecordsUnderAField(t *testing.T) {
	for input, want := range map[string]string{
		`{"Records":[{"a":1},{"b":[2]}]}`:                 `{"a":1} {"b":[2]} <nil>`,
		"{\n \"Records\": [\n  {\"a\":1}\n ]\n}\n":        `{"a":1} <nil>`,
		`{"Records":[]}`:                                  `<nil>`,
		`{"Records":[{"a":1}`:                             `{"a":1} a JSON array is not closed: the input may be cut short`,
		`{"logFiles":[]}`:                                 `it does not start with {"Records":[`,
		`{"Records":[{"a":1}]}{"Records":[{"unread":1}]}`: `{"a":1} it has more than the field Records`,
	} {
		got := ""
		err := codectest.NewDecoder("line", 0).Resume(codec.Stream{Reader: strings.NewReader(input), Format: codec.JSONUnder("Records")}, func(r codec.Record) error {
			got += string(r.Data) + " "
			return nil
		})
		if got += fmt.Sprint(err); got != want {
			t.Errorf("%s gives %s, want %s", input, got, want)
		}
	}
}
