package letter_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
)

func example(payload string) *letter.Letter {
	return &letter.Letter{
		Failure: letter.Failure{Vertex: "parse", Step: "1-grok", Error: "no <match>", Tags: []string{"_grokparsefailure"}},
		Message: event.Message{
			Payload: []byte(payload), Keys: []string{"k"}, Headers: map[string]string{"h": "v"}, Metadata: []byte(`{"n":1.10}`), SourceTags: []string{"web"},
			EventTime: time.Date(2026, 3, 2, 9, 14, 3, 5, time.UTC), ID: event.IDFromBytes([]byte("0123456789abcdef")),
			Foreign: map[string]map[string][]byte{"theirs": {"x": {0xff}}},
		},
	}
}

func FuzzALetterGivesItsMessageBack(f *testing.F) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for _, payload := range []string{`{"a": 1.10}`, "text", "caf\xe9", "{\"a\":\"\xff\"}", "{\n\"a\":1}", ` {"a":1} `, "[1]", `{"a":`, nested(255), nested(256), nested(257)} {
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload string) {
		if payload == "" {
			t.Skip("no filter is given an empty payload")
		}
		sent, scratch := example(payload), event.New(event.DefaultLimits)
		line := sent.Encode(scratch)
		if !letter.Is(line) || !json.Valid(line) || strings.ContainsAny(string(line), "\r\n") || event.ValidText(string(line)) != string(line) {
			t.Fatalf("%q is not one line of JSON", line)
		}
		if got, err := letter.Decode(line); err != nil || !reflect.DeepEqual(got, sent) {
			t.Errorf("%s gives %+v and %v", line, got, err)
		}
		if err := scratch.Reset(&event.Message{Payload: line}); err != nil {
			t.Error("a sink cannot read it:", err)
		}
	})
}

func TestVersion1OpensInEveryRelease(t *testing.T) {
	const line = `{"failure":{"version":1,"vertex":"parse","step":"1-grok","error":"no <match>","tags":["_grokparsefailure"]},"event":{"message":"caf\\xE9"},` +
		`"envelope":{"time":"2026-03-02T09:14:03.000000005Z","id":"30313233343536373839616263646566","keys":["k"],"headers":{"h":"v"},"metadata":{"n":1.10},` +
		`"source_tags":["web"],"user_metadata":{"theirs":{"x":"/w=="}},"payload_base64":"Y2Fm6Q=="}}`
	if got, err := letter.Decode([]byte(line)); err != nil || !reflect.DeepEqual(got, example("caf\xe9")) {
		t.Errorf("got %+v and %v", got, err)
	}
	got, err := letter.Decode([]byte(`{"failure":{"sink":"opensearch","error":"refused"},"event":{"n":1}}`))
	if err != nil || string(got.Message.Payload) != `{"n":1}` {
		t.Errorf("a sink's letter without a version gives %+v and %v", got, err)
	}
}
