package event_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

var samples = []string{
	``, ` `, `{}`, `[]`, ` { "a" : [ 1 , true , null ] } `, `{"a":1,"a":2}`, `{"":{"":0}}`, `{"a":1,}`, `{,}`, `[,1]`, `[1,]`, `[1 2]`, `{"a"}`, `{a:1}`,
	`0`, `-0`, `-`, `01`, `1.`, `.5`, `+1`, `1.2.3`, `1e5`, `1E+400`, `1e`, `NaN`, `9007199254740993`, `1.10`, `0x1`, `tru`, `nulll`, `True`,
	`"\q"`, `"\u12"`, `"\u+123"`, `"\u00e9\/\b\f\n\r\t\"\\"`, `"\ud83d\ude00"`, `"\ud83d"`, `"\ude00\ud83d\ud83d\ude00"`, `"\u0000"`,
	"\"a\nb\"", "\"\x7f\"", "\"\xff\"", "{\"\xc3\":\"\xe2\x82\"}", "\ufeff{}", "{}\x00", "\v1", `"a long text without escapes, é and 😀"`, `{} {}`,
}

func standard(t *testing.T, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || !json.Valid([]byte(text)) {
		t.Fatalf("%q is not JSON: %v", text, err)
	}
	return value
}

func plain(v *event.Value) any {
	switch v.Kind() {
	case event.Bool:
		return v.IsTrue()
	case event.Number:
		return json.Number(v.Text())
	case event.String:
		return event.ValidText(v.Text())
	case event.Array:
		array := []any{}
		for _, element := range v.Elements() {
			array = append(array, plain(element))
		}
		return array
	case event.Object:
		object := map[string]any{}
		for key, field := range v.Fields() {
			object[event.ValidText(key)] = plain(field)
		}
		return object
	default:
		return nil
	}
}

func agreesWithStandard(t *testing.T, text string) {
	v, err := event.NewArena(event.Limits{Depth: 10_000}).Parse(text)
	if (err == nil) != json.Valid([]byte(text)) {
		t.Fatalf("%q: our error is %v, but encoding/json disagrees", text, err)
	}
	if err != nil {
		return
	}
	if utf8.ValidString(text) && !reflect.DeepEqual(plain(v), standard(t, text)) {
		t.Fatalf("%q reads as %v", text, plain(v))
	}
	if written := string(v.AppendJSON(nil)); !utf8.ValidString(written) || !reflect.DeepEqual(plain(v), standard(t, written)) {
		t.Fatalf("%q is written as %q", text, written)
	}
}

func TestTheLimitOnValues(t *testing.T) {
	for payload, c := range map[string]struct {
		refused bool
		written string
	}{
		`{"a":[1,2]}`:       {false, `{"a":[1,2]}`},
		`{"a":[1,2,true]}`:  {true, `{"a":[1,2,true]}`},
		"{\"a\":[1,2,\n3]}": {true, `{"a":[1,2,3]}`},
		`{"a":[1,2,3,4`:     {true, `{"message":"{\"a\":[1,2,3,4"}`},
	} {
		e := event.New(event.Limits{Depth: 9, Values: 3})
		err := e.Reset(&event.Message{Payload: []byte(payload)})
		e.Normalize()
		if got := string(e.Message().Payload); errors.Is(err, event.ErrTooManyValues) != c.refused || got != c.written {
			t.Errorf("%s gives %s, %v", payload, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(agreesWithStandard)
}

func TestParserAgreesWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		text := fmt.Sprintf(`{"k":[%s,%s]}`, pick(random, samples...), pick(random, samples...))
		if at := random.IntN(2 * len(text)); at < len(text) {
			text = text[:at] + randomText(random) + text[at+random.IntN(2):]
		}
		agreesWithStandard(t, text)
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	const text = `{"a": [true, false, null, -1.5e+3, "\u00e9\n"], "b": {}}`
	for end := range len(text) {
		_, err := event.NewArena(event.DefaultLimits).Parse(text[:end])
		if syntax, ok := errors.AsType[*event.SyntaxError](err); !ok || !syntax.Truncated {
			t.Errorf("%s: %v", text[:end], err)
		}
	}
	if _, err := event.NewArena(event.DefaultLimits).Parse(`{"a":trux}`); err == nil || err.Error() != "not JSON: expected a value at byte 6" {
		t.Errorf("got %v", err)
	}
}

func TestNesting(t *testing.T) {
	for depth, refused := range map[int]bool{256: false, 257: true, 100_000: true} {
		payload := `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
		e := event.New(event.DefaultLimits)
		err := e.Reset(&event.Message{Payload: []byte(payload)})
		if errors.Is(err, event.ErrTooDeep) != refused || string(e.Message().Payload) != payload {
			t.Errorf("depth %d: %v", depth, err)
		}
		if _, rest, _ := e.ParsePrefix([]byte(payload)); refused && len(payload)-len(rest) > 300 {
			t.Errorf("depth %d was refused only after %d bytes", depth, len(payload)-len(rest))
		}
	}
}

func wideObject(width int) string {
	var text strings.Builder
	for i := range width {
		fmt.Fprintf(&text, `,"k%07d":%d`, i, i)
	}
	return "{" + text.String()[1:] + "}"
}

// Searched linearly, an object this wide would take minutes.
func TestWideObject(t *testing.T) {
	const width = 200_000
	object := load(t, wideObject(width)).Root()
	object.Delete("k0000000")
	for i := 1; i < width; i++ {
		if got := object.Field(fmt.Sprintf("k%07d", i)).Text(); got != fmt.Sprint(i) {
			t.Fatalf("field %d is %q", i, got)
		}
	}
	if object.Len() != width-1 || object.Field("k0000000") != nil {
		t.Errorf("%d fields are left", object.Len())
	}
}

func TestNewNumbers(t *testing.T) {
	a := event.NewArena(event.DefaultLimits)
	all := a.NewArray(a.NewInt(math.MinInt64), a.NewNumber("1.10"), a.NewFloat(3), a.NewFloat(1e21), a.NewFloat(math.NaN()), a.NewFloat(math.Inf(1)))
	if want := `[-9223372036854775808,1.10,3.0,1e+21,null,null]`; all.Text() != want {
		t.Errorf("got %s", all.Text())
	}
	for _, digits := range []string{"", "01", "1.", "1 ", "NaN"} {
		if a.NewNumber(digits) != nil {
			t.Errorf("%q became a number", digits)
		}
	}
}

const benchmarkEvent = `{"time":"2026-03-04T05:06:07.000Z","client":"192.0.2.17","method":"GET","path":"/shop/items/4471?colour=green",` +
	`"status":200,"bytes":5120,"seconds":0.042,"agent":"Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/140.0",` +
	`"user":{"id":9007199254740993,"roles":["buyer","reviewer"]},"referrer":"https://shop.example/search?q=green+things"}`

func BenchmarkEvent(b *testing.B) {
	in, e := &event.Message{Payload: []byte(benchmarkEvent)}, event.New(event.DefaultLimits)
	for _, write := range []bool{false, true} {
		name := map[bool]string{false: "parse", true: "parse and write"}[write]
		b.Run(name+"/ours", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _ = e.Reset(in); write {
					e.Root().Put("seen", e.NewBool(true))
					e.Message()
				}
			}
		})
		b.Run(name+"/encoding-json", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var fields map[string]any
				if _ = json.Unmarshal(in.Payload, &fields); write {
					fields["seen"] = true
					_, _ = json.Marshal(fields)
				}
			}
		})
	}
}

// The bytes a second stay of one order as the width grows.
func BenchmarkWideObject(b *testing.B) {
	for _, width := range []int{1_000, 100_000} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			in, e := &event.Message{Payload: []byte(wideObject(width))}, event.New(event.DefaultLimits)
			b.SetBytes(int64(len(in.Payload)))
			for b.Loop() {
				_ = e.Reset(in)
			}
		})
	}
}
