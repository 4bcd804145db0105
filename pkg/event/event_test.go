package event_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

var eventTime = time.Date(2026, time.March, 4, 23, 6, 7, 0, time.FixedZone("", -3600))

func load(t *testing.T, payload string) *event.Event {
	t.Helper()
	return loadMessage(t, event.Message{Payload: []byte(payload), EventTime: eventTime})
}

func loadMessage(t *testing.T, m event.Message) *event.Event {
	t.Helper()
	e := event.New(event.DefaultLimits)
	if err := e.Reset(&m); err != nil {
		t.Fatal(err)
	}
	return e
}

func ref(t *testing.T, text string) event.Ref {
	t.Helper()
	parsed, err := event.ParseRef(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// do runs commands such as "set [a][b] 1; tag x", and returns the last error.
func do(t *testing.T, e *event.Event, commands string) (err error) {
	for command := range strings.SplitSeq(commands, ";") {
		words := append(strings.Fields(command), "", "", "")
		value, _ := e.Parse(words[2])
		switch name := words[1]; words[0] {
		case "set":
			err = e.Set(ref(t, name), value)
		case "add":
			err = e.Add(ref(t, name), value)
		case "remove":
			e.Remove(ref(t, name))
		case "copy":
			err = e.Set(ref(t, words[2]), e.Clone(e.Get(ref(t, name))))
		case "tag":
			e.AddTag(name)
		case "untag":
			e.RemoveTag(name)
		case "label":
			e.Label(name)
		case "fail":
			e.Fail(name)
		case "normalize":
			e.Normalize()
		default:
			t.Fatalf("unknown command %q", command)
		}
	}
	return err
}

func TestChanges(t *testing.T) {
	const spaced = ` { "z" : 9007199254740993, "a": 1.10, "s": "\u00e9\/" } `
	for _, c := range []struct{ name, in, inMetadata, do, out, metadata, tags, err string }{
		{name: "nothing changed", in: spaced, do: "remove b; remove [z][y]; untag x; label l", out: spaced, tags: "l"},
		{name: "order and digits", in: spaced, do: "set m 1E5; set z -0", out: `{"z":-0,"a":1.10,"s":"\u00e9\/","m":1E5}`},
		{name: "digits", in: spaced, do: "remove s", out: `{"z":9007199254740993,"a":1.10}`},
		{name: "a deep change", in: `{"a": [{"b": [1]}]}`, do: "remove [a][0][b][-1]", out: `{"a":[{"b":[]}]}`},
		{name: "text", in: "a \xff", do: "label l", out: "a \xff", tags: "l"},
		{name: "changed text", in: "a \"b\"\x1b\t", do: "set n 1", out: `{"message":"a \"b\"\u001b\t","n":1}`},
		{name: "other JSON is text", in: `[1]`, do: "set n 1", out: `{"message":"[1]","n":1}`},
		{name: "a broken object is text", in: `{"a":`, do: "set n 1", out: `{"message":"{\"a\":","n":1}`},
		{name: "not UTF-8", in: "{\"k\xc3\":\"\\n\xffé\"}", do: "set n 1", out: `{"k\\xC3":"\n\\xFFé","n":1,"tags":["_charsetfailure"]}`, tags: "_charsetfailure _failure"},
		{name: "not UTF-8, removed", in: "{\"a\":\"\xff\"}", do: "remove a", out: `{}`},
		{name: "normal JSON", in: spaced, do: "normalize", out: spaced},
		{name: "normal lines", in: "[\r\n1]", do: "normalize", out: `[1]`},
		{name: "normal text", in: "a b", do: "normalize", out: `{"message":"a b"}`},

		{name: "parents are made", in: `{"n":null}`, do: "set [a][b][c] 1; set [n][x] 2; set a.b 3", out: `{"n":{"x":2},"a":{"b":{"c":1}},"a.b":3}`},
		{name: "elements", in: `{"l":[1,2]}`, do: "set [l][-1] 5; set [l][2] 6; remove [l][0]", out: `{"l":[5,6]}`},
		{name: "no such element", in: `{"l": []}`, do: "set [l][1] 5", out: `{"l": []}`, err: "has no element 1"},
		{name: "a scalar in the way", in: `{"a": 1}`, do: "set [a][b][c] 5", out: `{"a": 1}`, err: "is a number"},
		{name: "add", in: `{"a":1,"n":null}`, do: "add a 2; add a 3; add n 4; add b 5", out: `{"a":[1,2,3],"n":4,"b":5}`},
		{name: "a copy is its own", in: `{"a":{"l":[]}}`, do: "copy a b; add [b][l] 1", out: `{"a":{"l":[]},"b":{"l":[1]}}`},
		{name: "the event time", in: `{}`, do: "copy @timestamp t", out: `{"t":"2026-03-05T00:06:07.000Z"}`},
		{name: "adding a timestamp", in: `{}`, do: `add @timestamp "x"`, out: `{"@timestamp":"x"}`},

		{name: "metadata stays out", in: `{ }`, do: "set [@metadata][a][b] 1", out: `{ }`, metadata: `{"a":{"b":1}}`},
		{name: "metadata passes", in: `{}`, inMetadata: `{"a": 1}`, do: "copy [@metadata][a] b", out: `{"b":1}`, metadata: `{"a": 1}`},
		{name: "metadata emptied", in: `{}`, inMetadata: `{"a":1}`, do: "remove [@metadata][a]", out: `{}`},
		{name: "metadata removed", in: `{}`, inMetadata: `{"a":1}`, do: "remove @metadata", out: `{}`},
		{name: "metadata is an object", in: `{}`, do: "set @metadata 1", out: `{}`, err: "cannot set @metadata"},
		{
			name: "the payload's metadata is read second", in: `{"@metadata":{"a":1,"b":2}}`, inMetadata: `{"a":9}`,
			do: "copy [@metadata][a] a; copy [@metadata][b] b", out: `{"@metadata":{"a":1,"b":2},"a":9,"b":2}`, metadata: `{"a":9}`,
		},
		{name: "the payload's metadata is data", in: `{"@metadata": {"l": [1]}}`, do: "add [@metadata][l] 2", out: `{"@metadata": {"l": [1]}}`, metadata: `{"l":[1,2]}`},

		{name: "only this vertex's tags", in: `{"tags":["old"]}`, do: "tag a; tag b; tag a; untag b", out: `{"tags":["old","a"]}`, tags: "a"},
		{name: "a tag given again", in: `{"tags": ["a"]}`, do: "tag a", out: `{"tags": ["a"]}`, tags: "a"},
		{name: "tags that are no array", in: `{"tags":"old"}`, do: "tag a", out: `{"tags":["old","a"]}`, tags: "a"},
		{name: "a failure", in: `{}`, do: "fail _f", out: `{"tags":["_f"]}`, tags: "_f _failure"},
		{name: "a failure removed", in: `{}`, do: "fail _f; untag _f", out: `{"tags":[]}`},
		{name: "reserved tags", in: `{}`, do: "tag U+005C__DROP__; label U+005C__ALL__", out: `{"tags":["U+005C__DROP__"]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := loadMessage(t, event.Message{Payload: []byte(c.in), Metadata: []byte(c.inMetadata), EventTime: eventTime, Tags: []string{"earlier"}})
			if err := do(t, e, c.do); (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("the error is %v, want %q", err, c.err)
			}
			m := e.Message()
			if got, want := []string{string(m.Payload), string(m.Metadata), strings.Join(m.Tags, " ")}, []string{c.out, c.metadata, c.tags}; !slices.Equal(got, want) {
				t.Errorf("\n got %q\nwant %q", got, want)
			}
		})
	}
}

func TestSourceTagsPassOn(t *testing.T) {
	e := loadMessage(t, event.Message{Payload: []byte("{}"), SourceTags: []string{"web", "_jsonparsefailure", "_failure"}})
	if m := e.Message(); !slices.Equal(m.Tags, []string{"web", "_jsonparsefailure", "_failure"}) || m.SourceTags != nil {
		t.Errorf("got %+v", m)
	}
	if e.RemoveTag("_jsonparsefailure"); !slices.Equal(e.Message().Tags, []string{"web"}) {
		t.Errorf("got %q", e.Message().Tags)
	}
}

func TestDerive(t *testing.T) {
	e := event.New(event.Limits{Depth: 9, Outputs: 3})
	if err := e.Reset(&event.Message{Payload: []byte(`{"a": 1}`), Metadata: []byte(`{"m":1}`)}); err != nil {
		t.Fatal(err)
	}
	outputs := func() (all []string) {
		for out := range e.Outputs {
			m := out.Message()
			all = append(all, string(m.Payload)+string(m.Metadata)+strings.Join(m.Tags, ""))
		}
		return all
	}
	e.Label("L")
	for range 2 { // what was recalled does not count against the limit
		first, _ := e.Derive(nil)
		second, _ := e.Derive(nil)
		_ = do(t, first, "set [@metadata][m] 2; set a 2; label M")
		_, _ = second.Derive(nil)
		_, _ = second.Derive(e.NewString("x"))
		if _, err := e.Derive(nil); err == nil || !strings.Contains(err.Error(), "NUMASTASH_MAX_OUTPUTS") {
			t.Errorf("a fourth output gave %v", err)
		}
		if got := outputs(); !slices.Equal(got, []string{`{"a":2}{"m":2}LM`, `{"a": 1}{"m":1}L`, `"x"{"m":1}L`}) {
			t.Errorf("got %q", got)
		}
		if second.Drop(); len(outputs()) != 1 {
			t.Errorf("after a drop: %q", outputs())
		}
		if e.Recall(); !slices.Equal(outputs(), []string{`{"a": 1}{"m":1}L`}) {
			t.Errorf("after a recall: %q", outputs())
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

func randomText(random *rand.Rand) (text string) {
	for range random.IntN(4) {
		text += pick(random, string([]byte{byte(random.Uint32())}), `"`, `\`, "\x00", "é", "\xe2\x82", "\u2028", "\xed\xa0\x80", "eight by", ",", "]")
	}
	return text
}

func randomValue(random *rand.Rand, e *event.Event) *event.Value {
	switch random.IntN(6) {
	case 0:
		return e.NewArray(randomValue(random, e), e.NewNull())
	case 1:
		object := e.NewObject()
		object.Put(randomText(random), randomValue(random, e))
		return object
	case 2:
		return e.NewFloat(random.NormFloat64() * pick(random, 0, 1, 1e-30, 1e308))
	default:
		return e.NewString(randomText(random))
	}
}

func changeAtRandom(random *rand.Rand, e *event.Event) {
	keys := make([]string, 1+random.IntN(3))
	for i := range keys {
		keys[i] = pick(random, "a", "a", "0", "-1", "tags", "@metadata", "message", randomText(random))
	}
	switch field := event.Path(keys...); random.IntN(7) {
	case 0, 1:
		_ = e.Set(field, randomValue(random, e))
	case 2:
		_ = e.Add(field, randomValue(random, e))
	case 3:
		e.Remove(field)
	case 4:
		_ = e.Set(event.Path("a"), e.Clone(e.Get(field)))
	default:
		pick(random, e.AddTag, e.RemoveTag, e.Fail, e.Label, e.SetError)(randomText(random))
	}
}

func writesJSON(t *testing.T, e *event.Event, payload string, random *rand.Rand) event.Message {
	_ = e.Reset(&event.Message{Payload: []byte(payload)}) // what is too deep is text
	if m := e.Message(); string(m.Payload) != payload {
		t.Fatalf("%q left as %q", payload, m.Payload)
	}
	for range random.IntN(12) {
		changeAtRandom(random, e)
	}
	e.Root().Put("changed", e.NewBool(true))
	m := e.Message()
	if !reflect.DeepEqual(standard(t, string(m.Payload)), plain(e.Root())) || m.Metadata != nil && !json.Valid(m.Metadata) {
		t.Fatalf("%q left as %q, with the metadata %q", payload, m.Payload, m.Metadata)
	}
	if all := string(m.Payload) + string(m.Metadata) + strings.Join(m.Tags, " "); !utf8.ValidString(all) {
		t.Fatalf("%q is not UTF-8", all)
	}
	return m
}

func TestAnyEventIsWrittenAsJSON(t *testing.T) {
	random, e := rand.New(rand.NewPCG(2, 2)), event.New(event.DefaultLimits)
	var kept [][]byte
	var copies []string
	for range 10_000 {
		payload := pick(random, pick(random, samples...), `{"a":`+pick(random, samples...)+`,"@metadata":{"a":[0]}}`, randomText(random))
		m := writesJSON(t, e, payload, random)
		kept, copies = append(kept, m.Payload), append(copies, string(m.Payload))
	}
	if !slices.EqualFunc(kept, copies, func(b []byte, s string) bool { return string(b) == s }) {
		t.Error("a later event overwrote an earlier one's payload")
	}
}

func FuzzEvent(f *testing.F) {
	for seed, text := range samples {
		f.Add(text, uint64(seed))
	}
	f.Fuzz(func(t *testing.T, payload string, seed uint64) {
		writesJSON(t, event.New(event.DefaultLimits), payload, rand.New(rand.NewPCG(seed, 0)))
	})
}

// What this process wrote is not checked again, and must read as if it had been.
func TestOwnPayloadsReadAsOthers(t *testing.T) {
	shallow := event.Limits{Depth: 2, Outputs: 1}
	for _, fields := range []string{`{"message":"say \"é\"\n"}`, `{"message":""}`, `{"message":7}`, `{"message":"a","b":[1]}`, `{"a":[[1]]}`, "{\"message\":\"\xff\"}"} {
		writer := event.New(event.DefaultLimits)
		_ = writer.Reset(&event.Message{Payload: []byte("x")})
		payload, _ := writer.Parse(fields)
		writer.SetPayload(payload)
		own := writer.Message()
		replaced := own
		replaced.Payload = []byte(strings.Repeat("x", len(own.Payload)))
		for _, m := range []event.Message{own, replaced} {
			read := func(m event.Message) string {
				e := event.New(shallow)
				err := e.Reset(&m)
				text := e.Get(event.Path("message")).Text()
				e.AddTag("seen")
				return fmt.Sprint(err, text, string(e.Message().Payload))
			}
			if got, want := read(m), read(event.Message{Payload: m.Payload}); got != want {
				t.Errorf("%s reads as %s, want %s", m.Payload, got, want)
			}
		}
	}
}

func TestTrimBatchKeepsMessagesAndLittleRoom(t *testing.T) {
	for _, count := range []int{0, 1, 62, 63, 500} {
		event.RecycleBatch(append(event.NewBatch(500), slices.Repeat([]event.Message{{Payload: []byte("old")}}, 505)...))
		batch := event.NewBatch(500)
		for range count {
			batch = append(batch, event.Message{Payload: []byte("x")})
		}
		batch = event.TrimBatch(batch)
		if slices.ContainsFunc(batch[count:cap(batch)], func(m event.Message) bool { return m.Payload != nil }) {
			t.Errorf("%d messages keep older ones alive", count)
		}
		if len(batch) != count || cap(batch) > 9*count || count > 0 && string(batch[count-1].Payload) != "x" {
			t.Errorf("%d messages became %d, with room for %d", count, len(batch), cap(batch))
		}
	}
}

func TestClearRestLeavesOnlyTheLastUse(t *testing.T) {
	full, tombstone := event.Message{Payload: []byte("x")}, event.Message{EventTime: eventTime, Keys: []string{"k"}}
	for length := range 5 {
		room := []event.Message{full, tombstone, full, full, {}}
		want := append(slices.Clone(room[:length]), make([]event.Message, len(room)-length)...)
		if event.ClearRest(room[:length]); !reflect.DeepEqual(room, want) {
			t.Errorf("after a use of %d it holds %v", length, room)
		}
	}
}
