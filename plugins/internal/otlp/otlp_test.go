package otlp_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	logspb "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/protobuf/proto"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/internal/otlp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func decode(request []byte) (events []string) {
	_ = otlp.Decode(request, func(r codec.Record) error {
		events = append(events, string(r.Data)+r.Failure)
		return nil
	})
	return events
}

func encode(tb testing.TB, payloads ...string) []byte {
	var logs []*otlp.Log
	e := event.New(event.DefaultLimits)
	for _, m := range nodetest.Messages(payloads...) {
		testkit.Check(tb, e.Reset(&m))
		logs = append(logs, new(otlp.Encode(e)))
	}
	return otlp.AppendRequest(nil, logs)
}

func parse(tb testing.TB, request []byte) *logspb.LogsData {
	var logs logspb.LogsData
	testkit.Check(tb, proto.Unmarshal(request, &logs))
	return &logs
}

func TestARequestComesBackAsItWas(t *testing.T) {
	request, err := otlp.FromJSON([]byte(testserver.OTLPRequest))
	testkit.Check(t, err)
	testkit.Check(t, otlp.Check(request))
	testkit.Equal(t, "events", decode(request), testserver.OTLPEvents)
	if got, want := parse(t, encode(t, testserver.OTLPEvents...)), parse(t, request); !proto.Equal(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestOtherEvents(t *testing.T) {
	long := strings.Repeat("x", 20_000)
	for in, want := range map[string]string{
		`plain text`:                          `{"message":"plain text"}`,
		`{"message":"` + long + `"}`:          `{"message":"` + long + `"}`,
		`{"message":"a","body":1,"n":[1.5]}`:  `{"message":"a","attributes":{"body":1,"n":[1.5]}}`,
		`{"level":"Error"}`:                   `{"severity_number":17,"severity_text":"Error","attributes":{"level":"Error"}}`,
		`{"level":3,"log":{"level":"loud"}}`:  `{"severity_text":"loud","attributes":{"level":3,"log":{"level":"loud"}}}`,
		`{"big":18446744073709551616}`:        `{"attributes":{"big":"18446744073709551616"}}`,
		"{\"a\xff\":\"\xfe\"}":                `{"attributes":{"a\\xFF":"\\xFE"}}`,
		`{"a":1,"_a":2,"attributes":{"a":3}}`: `{"attributes":{"__a":1,"_a":2,"a":3}}`,
		`{"":1,"b":{"$bytes":"?"}}`:           `{"attributes":{"":1,"b":{"$bytes":"?"}}}`,
		`{"@timestamp":"1969-01-01","trace_id":"ab","severity_number":-1,"attributes":1,"resource":{"type":"pod"},"scope":"read"}`: `` +
			`{"attributes":{"@timestamp":"1969-01-01","trace_id":"ab","severity_number":-1,"attributes":1,"resource":{"type":"pod"},"scope":"read"}}`,
	} {
		request, err := proto.Marshal(parse(t, encode(t, in)))
		testkit.Check(t, err)
		got := strings.NewReplacer(`"@timestamp":"2026-03-04T05:06:07.000Z",`, "", `,"observed_timestamp":"2026-03-04T05:06:07.000Z"`, "").Replace(decode(request)[0])
		if !strings.EqualFold(got, want) {
			t.Errorf("%.200s\n got %.200s\nwant %.200s", in, got, want)
		}
	}
}

func TestNeighboursShareTheirOrigin(t *testing.T) {
	var got []int
	for _, resource := range parse(t, encode(t, `{}`, `{}`, `{"scope":{"name":"a"}}`, `{"resource":{"schema_url":"b"}}`)).GetResourceLogs() {
		for _, scope := range resource.GetScopeLogs() {
			got = append(got, len(scope.GetLogRecords()))
		}
		got = append(got, 0)
	}
	testkit.Equal(t, "the records of each scope", got, []int{2, 1, 0, 1, 0})
}

func TestRequestsThatAreNotClean(t *testing.T) {
	records := func(list string) string { return `{"resourceLogs":[{"scopeLogs":[{"logRecords":[` + list + `]}]}]}` }
	nested := func(depth int) string {
		return records(`{"body":` + strings.Repeat(`{"kvlistValue":{"values":[{"value":`, depth) + "{}" + strings.Repeat("}]}}", depth) + "}")
	}
	for in, want := range map[string]string{
		`{}`: `[]`,
		records(`{"observedTimeUnixNano":1000000,"new":1}`): `[{"observed_timestamp":"1970-01-01T00:00:00.001Z","@timestamp":"1970-01-01T00:00:00.001Z"}]`,
		records(`{"spanId":"EEE19B7EC3C1B174","body":{}}`):  `[{"span_id":"eee19b7ec3c1b174"}]`,
		records(`{"spanId":"EEE19B7EC3C1B17Z"}`):            `a traceId must be`,
		records(strings.Repeat("{},", 500_000) + "{}"):      `it has more than 500000 JSON objects`,
		nested(64):            `[{"body":{"":{"":`,
		nested(70):            `it is not an export`,
		`{"message":"hello"}`: `it has no field resourceLogs`,
		`[]`:                  `it is not an export`,
		"\x0a\x09\x12\x07\x12\x05\x2a\x03\x0a\x01\xff": `[{"message":"\\xFF"}_charsetfailure]`,
		"\x0a\x09\x12\x07\x12\x05\x2a\x03\x0a\x02\xff": `it is not an export of logs in protobuf`,
		"\x0a\x06\x12\x04\x12\x02\x28\x01":             `it is not an export of logs in protobuf`,
	} {
		request, err := []byte(in), error(nil)
		if in[0] != 0x0a {
			request, err = otlp.FromJSON(request)
		}
		if err == nil {
			err = otlp.Check(request)
		}
		got := fmt.Sprint(decode(request))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(strings.ToLower(got), strings.ToLower(want)) {
			t.Errorf("%.200q\n got %.200s\nwant %s", in, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, testserver.OTLPEvents...))
	f.Add(encode(f, nodetest.Request))
	f.Fuzz(func(t *testing.T, request []byte) {
		if otlp.Check(request) != nil {
			return
		}
		events := decode(request)
		for i, e := range events {
			if events[i] = strings.TrimSuffix(e, event.CharsetFailure); !json.Valid([]byte(events[i])) {
				t.Fatalf("%s is not JSON", e)
			}
		}
		parse(t, encode(t, events...))
		var logs logspb.LogsData
		if proto.Unmarshal(request, &logs) != nil {
			return
		}
		count := 0
		for _, resource := range logs.GetResourceLogs() {
			for _, scope := range resource.GetScopeLogs() {
				count += len(scope.GetLogRecords())
			}
		}
		testkit.Equal(t, "events", len(events), count)
	})
}

// Each step handles 500 records. The last is what the generated types need before any event is made.
func BenchmarkRequest(b *testing.B) {
	events := slices.Repeat([]string{nodetest.Request}, 500)
	request := encode(b, events...)
	for name, step := range map[string]func(){
		"encode":          func() { encode(b, events...) },
		"check":           func() { _ = otlp.Check(request) },
		"decode":          func() { _ = otlp.Decode(request, func(codec.Record) error { return nil }) },
		"proto.Unmarshal": func() { parse(b, request) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
}
