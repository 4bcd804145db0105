package event_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

// Texts are copied in pieces whose sizes depend on the length, and on the room that is left.
func TestEveryByteIsEscapedAtEveryPlace(t *testing.T) {
	for length := range 42 {
		for at := range length + 1 {
			for _, odd := range []string{"", `"`, `\`, "\n", "\x00", "\x1f", " ", "!", "#", "\x7f", "é", "\xff"} {
				text := strings.Repeat("a", at) + odd + strings.Repeat("z", length-at)
				for _, room := range []int{0, 23, 24, 100} {
					written, hasPrefix := strings.CutPrefix(string(event.AppendQuoted(append(make([]byte, 0, 1+room), '>'), text)), ">")
					var read string
					if err := json.Unmarshal([]byte(written), &read); err != nil || !hasPrefix || read != event.ValidText(text) {
						t.Fatalf("%q is written as %q", text, written)
					}
				}
			}
		}
	}
}

// A key is copied with what follows it, where that is safe: this depends on its length, and on how much text and room are left.
func TestKeysOfEveryLengthAreWritten(t *testing.T) {
	e := event.New(event.DefaultLimits)
	for length := range 40 {
		for tail := range 40 {
			for _, space := range []string{"", " "} {
				key, value := strings.Repeat("k", length), strings.Repeat("v", tail)
				if err := e.Reset(&event.Message{Payload: fmt.Appendf(nil, `{"%s"%s:"%s"}`, key, space, value)}); err != nil {
					t.Fatal(err)
				}
				if err := e.Set(event.Path(key+`+`+space, key+`"`), e.NewInt(1)); err != nil {
					t.Fatal(err)
				}
				want := fmt.Sprintf(`{"%s":"%s","%[1]s+%[3]s":{"%[1]s\"":1}}`, key, value, space)
				if got := e.Root().AppendJSON(make([]byte, 0, 2*tail)); string(got) != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		}
	}
}

// rebuilt has the same scalars, in arrays and objects that have no text of their own.
func rebuilt(a *event.Arena, v *event.Value) *event.Value {
	switch v.Kind() {
	case event.Array:
		array := a.NewArray()
		for _, element := range v.Elements() {
			array.Append(rebuilt(a, element))
		}
		return array
	case event.Object:
		object := a.NewObject()
		for key, field := range v.Fields() {
			object.Put(key, rebuilt(a, field))
		}
		return object
	default:
		return v
	}
}

func TestAParsedValueIsWrittenAsOneThatWasBuilt(t *testing.T) {
	random, a := rand.New(rand.NewPCG(3, 4)), event.NewArena(event.DefaultLimits)
	space := func() string { return pick(random, "", "", "", "", "", "", " ", "\n") }
	key := func() string {
		return space() + pick(random, `"a"`, `"b"`, `"cc"`, `""`, `"\u0061"`, `"é"`, "\"\xff\"") + space()
	}
	value := func() string {
		return space() + pick(random, `1`, `-2.50`, `true`, `null`, `"x"`, `""`, `"\/"`, "\"\xff\"", `[]`, `{}`, `[1]`, `[ 1]`, `{"a":1}`) + space()
	}
	for range 20_000 {
		a.Recycle()
		text := fmt.Sprintf(`[{%s:%s,%s:%s},[%s,%s]]`, key(), value(), key(), value(), value(), value())
		v, err := a.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if random.IntN(4) == 0 {
			v.At(0).Delete("a")
			v.At(1).SetAt(0, a.NewInt(7))
		}
		if got, want := v.Text(), rebuilt(a, v).Text(); got != want {
			t.Fatalf("%q is written as %q, want %q", text, got, want)
		}
	}
}

func TestWrappedTextIsTheMessageOfItsEvent(t *testing.T) {
	random, e := rand.New(rand.NewPCG(5, 6)), event.New(event.DefaultLimits)
	wrapped := 0
	for range 5000 {
		in := event.Message{Payload: []byte(randomText(random)), Keys: []string{"k"}, SourceTags: pick(random, nil, nil, []string{"t"})}
		e.ResetText(&in)
		want, got := e.Message(), in
		if e.WrapText(&got, nil) {
			wrapped++
		} else {
			want = in
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %+v, want %+v", in.Payload, got, want)
		}
	}
	if wrapped == 0 {
		t.Error("no text was wrapped")
	}
}

func TestTheRememberedTimeIsOnlyForThatTime(t *testing.T) {
	a, at := event.NewArena(event.DefaultLimits), time.Date(2026, time.March, 4, 5, 6, 7, 0, time.UTC)
	all := a.NewArray(a.NewTime(time.Time{}), a.NewTime(at), a.NewTime(at.In(time.FixedZone("", 3600))), a.NewTime(at.Add(1)))
	if want := `["0001-01-01T00:00:00.000Z","2026-03-04T05:06:07.000Z","2026-03-04T05:06:07.000Z","2026-03-04T05:06:07.000000001Z"]`; all.Text() != want {
		t.Errorf("got %s", all.Text())
	}
}
