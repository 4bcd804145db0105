package event_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func TestAConstantsCloneShowsEachChange(t *testing.T) {
	const text = `{"a":"é\"","b":{"c":[1,{"d":null}]}}`
	parsed, _ := event.NewArena(event.DefaultLimits).Parse(text)
	constant, _ := event.Constant(parsed)
	upper := event.Rewriting{Name: strings.ToUpper, Value: strings.ToUpper}
	for want, change := range map[string]func(e *event.Event){
		`{"x":` + text + `}`:                         func(*event.Event) {},
		`{"x":{"a":"é\"","b":{"c":[1,{}]}}}`:         func(e *event.Event) { e.Remove(event.Path("x", "b", "c", "1", "d")) },
		`{"x":{"a":"é\"","b":{"c":[2,{"d":null}]}}}`: func(e *event.Event) { _ = e.Set(event.Path("x", "b", "c", "0"), e.NewInt(2)) },
		`{"X":{"A":"É\"","B":{"C":[1,{"D":null}]}}}`: func(e *event.Event) { e.RewriteText(upper) },
		`{"x":{"a":"é\""},"b":{"c":[1,{"d":null}]}}`: func(e *event.Event) { _ = e.Move(event.Path("x", "b"), event.Path("b")) },
	} {
		e := event.New(event.DefaultLimits)
		_ = e.Reset(&event.Message{Payload: []byte("{}")})
		_ = e.Set(event.Path("x"), e.Clone(constant))
		change(e)
		if got := e.Message().Payload; string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAConstantKeepsItsDepthAndItsBadBytes(t *testing.T) {
	e := event.New(event.DefaultLimits)
	leave := func(v *event.Value) *event.Message {
		constant, _ := event.Constant(e.NewArray(e.NewArray(v)))
		_ = e.Reset(&event.Message{Payload: []byte("{}")})
		_ = e.Set(event.Path("x"), e.Clone(constant))
		return new(e.Message())
	}
	if event.New(event.Limits{Depth: 2}).Reset(leave(e.NewNull())) == nil {
		t.Error("three levels are within a limit of two")
	}
	if m := leave(e.NewString("\xff")); !m.Failed() {
		t.Errorf("%s is not tagged", m.Payload)
	}
}

func TestACompactCopyIsSortedApartFromItsOriginal(t *testing.T) {
	for text, want := range map[string]string{
		`{ "b" : [ 1.50, {"d":{}, "c":[ ]} ], "a":"é" }`: `{"a":"é","b":[1.50,{"c":[],"d":{}}]}`,
		`{"\u0062":"\u00e9\/","a":"\"\n"}`:               `{"a":"\"\n","b":"é/"}`,
		`["b","a",null]`:                                 `["b","a",null]`,
		`"\u0061"`:                                       `"a"`,
	} {
		arena := event.NewArena(event.DefaultLimits)
		original, _ := arena.Parse(text)
		before, compact := string(original.AppendJSON(nil)), arena.Compact(original)
		compact.SortFields()
		if got, after := string(compact.AppendJSON(nil)), string(original.AppendJSON(nil)); got != want || after != before {
			t.Errorf("%s gives %s, want %s; and is then %s", text, got, want, after)
		}
	}
}
