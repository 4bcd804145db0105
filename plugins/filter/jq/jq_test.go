package jq_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/jq"
)

// A host in another zone must give the same results.
func init() { time.Local = time.FixedZone("KST", 9*60*60) }

func TestCases(t *testing.T)   { nodetest.Run(t, "testdata/cases.yaml", jq.Node) }
func TestLeoflow(t *testing.T) { nodetest.Run(t, "testdata/leoflow.yaml", jq.Node) }

// newMapper takes further variables as names and values, and returns the log too.
func newMapper(tb testing.TB, expression string, pairs ...string) (*node.Mapper, *bytes.Buffer) {
	tb.Helper()
	variables := map[string]string{"JQ_EXPRESSION": expression, "JQ_TIMEOUT": "1m"}
	for pair := range slices.Chunk(pairs, 2) {
		variables[pair[0]] = pair[1]
	}
	var log bytes.Buffer
	host := node.Host{Variables: config.NewVariables(variables, nil), Log: slog.New(slog.NewTextHandler(&log, nil))}
	mapper, err := host.NewMapper(jq.Node)
	if err != nil {
		tb.Fatal(err)
	}
	return mapper, &log
}

func run(t *testing.T, expression, payload string, pairs ...string) *event.Message {
	t.Helper()
	mapper, _ := newMapper(t, expression, pairs...)
	out := nodetest.Map(t, mapper, payload)
	if len(out) != 1 {
		t.Fatalf("%s gave %q, want one message", expression, nodetest.Payloads(out))
	}
	return &out[0]
}

func TestTheHostsZoneChangesNothing(t *testing.T) {
	out := run(t, `[localtime[3], strflocaltime("%H %Z"), ("1970-01-01 00 " + ("GMT", "KST") | try (strptime("%F %H %Z") | mktime) catch "unknown")]`, "0")
	if want := `[0,"00 UTC",0,"unknown"]`; string(out.Payload) != want {
		t.Errorf("got %s, want %s", out.Payload, want)
	}
}

func TestGuardsAndThePreludeKeepJQsMeaning(t *testing.T) {
	const payload = `{"a":[1,2,3],"i":1,"o":{"x":{"y":2}},"s":"ab"}`
	for _, expression := range []string{
		`(1,2) * (3,4)`, `.s * 2, 2 * .s, .s * 0, .s * -1`, `.o * {x: {z: 1}}`, `1 + 2 * 3 - 4 * .i`, `def f: 3; f * f`,
		`.a[] *= (2,3)`, `.i *= .i + 1`, `.a[.i] = (7,8)`, `.a[5] = 1`, `.a[-1] += 1`, `.a[1:] = ["x"]`, `.a[:2] |= map(. * 2)`,
		`(.a[] | select(. > 1)) |= empty`, `(.. | numbers) -= 1`, `.["n"] //= 4`, `(.i, .o.x.y) = 0`, `first(.a[]) %= 1`,
		`setpath(["n"], ["m", 2]; 1, .s)`, `path(.a[.i * 2])`, `del(.a[.i * 2])`, `try (.s[0] = 1) catch "error"`,
		`path(del(.n))`, `try del(.s, .s.x) catch "error"`, `del(.o.x.y, .o.n, .s)`, `.o.x |= empty`, `.i |= (5, 6)`, `.o | to_entries`, `.a | to_entries`, `with_entries(.value |= length)`, `[{name: "n", Value: 1}, {key: "k"}] | from_entries`, `[] | from_entries`,
		`reduce .a[] as $n ({}; .[$n | tostring] = $n * $n)`, `{(.s * 2): "\(.i * 5)"}`,
		`"2026-03-04T05:06:07.25+0100" | strptime("%FT%T.%f%z")`,
	} {
		query, err := gojq.Parse("[" + expression + "]")
		if err != nil {
			t.Fatal(err)
		}
		var input any
		if err := json.Unmarshal([]byte(payload), &input); err != nil {
			t.Fatal(err)
		}
		result, _ := query.Run(input).Next()
		want, _ := gojq.Marshal(result)
		if out := run(t, "["+expression+"]", payload); !bytes.Equal(out.Payload, want) {
			t.Errorf("%s\n got %s %s\nwant %s", expression, out.Payload, out.Metadata, want)
		}
	}
}

func TestBytesThatAreNotUTF8(t *testing.T) {
	failure := []string{event.CharsetFailure, event.FailureLabel}
	for _, c := range []struct {
		expression, in, out string
		tags                []string
	}{
		{".", "{\"a\": \"\xff\"}", "{\"a\": \"\xff\"}", nil},
		{".b = 1", "{\"a\":\"\xff\"}", `{"a":"\\xFF","b":1,"tags":["_charsetfailure"]}`, failure},
		{".a | ascii_upcase", "{\"a\":\"n\xe9\"}", `"N\\XE9"`, failure},
		{"tojson", "[\"\xff\"]", `"[\"\\\\xFF\"]"`, failure},
		{"@base64d", `"/w=="`, `"\\xFF"`, failure},
		{"{a: @base64d}", `"/w=="`, `{"a":"\\xFF","tags":["_charsetfailure"]}`, failure},
	} {
		if out := run(t, c.expression, c.in); string(out.Payload) != c.out || !slices.Equal(out.Tags, c.tags) {
			t.Errorf("%s gave %q %q, want %q %q", c.expression, out.Payload, out.Tags, c.out, c.tags)
		}
	}
}

func TestVariablesAndTheEnvelope(t *testing.T) {
	mapper, _ := newMapper(t, `{$metadata, $keys, $headers}, 1`)
	in := event.Message{Payload: []byte("0"), Keys: []string{"k"}, Headers: map[string]string{"h": "v"}, Metadata: []byte(`{"n":1.0}`)}
	out, _, err := mapper.Map(t.Context(), []event.Message{in, {Payload: []byte("0")}})
	want := []string{`{"headers":{"h":"v"},"keys":["k"],"metadata":{"n":1.0}}`, "1", `{"headers":{},"keys":[],"metadata":{}}`, "1"}
	if got := nodetest.Payloads(out); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v", got, err)
	}
	if m := out[1]; !slices.Equal(m.Keys, in.Keys) || m.Headers["h"] != "v" || !bytes.Equal(m.Metadata, in.Metadata) {
		t.Errorf("a result lost its envelope: %+v", m)
	}
}

func TestSecretsReachNoLogOrReason(t *testing.T) {
	for _, secret := range []string{"qzqz1", "qzqz" + strings.Repeat("long", 20), "qzqz\"\x01\n<é" + strings.Repeat(" x", 20)} {
		for _, expression := range []string{
			`error($secrets.T)`, `error($secrets)`, `$secrets.T + 1`, `"Bearer " + $secrets.T | tonumber`, `[$secrets] - 1`,
			`$secrets | halt_error`, `$secrets | debug | error`, `$secrets.T, error`, `"a" | test($secrets.T + "(")`,
		} {
			mapper, log := newMapper(t, expression, "JQ_SECRETS", "T", "T", secret, "JQ_DEBUG", "true")
			shown := nodetest.Map(t, mapper, "{}")[0].Reason() + log.String()
			if strings.Contains(shown, "qzqz") || !strings.Contains(shown, "${T}") {
				t.Errorf("%s shows %s", expression, shown)
			}
		}
	}
}

func TestDebug(t *testing.T) {
	for debug, want := range map[string][]string{
		"true":  {`msg="jq input" value=1`, `msg="jq debug" value=2`, `msg="jq result" value=3`},
		"false": {`msg="jq debug" value=2`},
	} {
		mapper, log := newMapper(t, ". + 1 | debug | . + 1", "JQ_DEBUG", debug)
		nodetest.Map(t, mapper, "1")
		if lines := strings.Split(strings.TrimSpace(log.String()), "\n"); !slices.EqualFunc(lines, want, strings.HasSuffix) {
			t.Errorf("DEBUG=%s logs %q", debug, lines)
		}
	}
}

func TestATimeoutCostsOneEvent(t *testing.T) {
	mapper, _ := newMapper(t, "until(. > 0; .) + 1", "JQ_TIMEOUT", "200ms")
	if got := nodetest.Payloads(nodetest.Map(t, mapper, "1", "0", "2")); !slices.Equal(got, []string{"2", "0", "3"}) {
		t.Errorf("got %q", got)
	}
}

func TestNoEventEndsTheProcessOrOutlastsTheTimeout(t *testing.T) {
	payload := `{"n":500000000,"steps":60,"text":"` + strings.Repeat("a", 100_000) + `"}`
	for _, expression := range []string{
		`pick(.list[.n])`, `.list[.n] = 1`, `"x" * .n`, `fromstream([[.n], 1], [[.n]])`, `[range(.n)] | implode`,
		`reduce range(.steps) as $i ("x"; . + .)`, `reduce range(.steps) as $i (1; [., .]) | tojson`,
		`reduce range(.steps) as $i (1; [., .]) | . == .`, `.text * 10 | gsub("a"; "b")`, `.text as $t | $t / "" | join($t)`,
	} {
		mapper, _ := newMapper(t, "if .n then "+expression+" else limit(1; range(3)) end", "JQ_TIMEOUT", "500ms")
		if out := nodetest.Map(t, mapper, payload, "{}"); len(out) != 2 || !out[0].Failed() || string(out[1].Payload) != "0" {
			t.Errorf("%s gave %.80q", expression, nodetest.Payloads(out))
		}
	}
}

func TestNoSmallEventEndsTheProcessInATrial(t *testing.T) {
	for _, expression := range []string{
		`reduce range(.steps) as $i (1; [., .]) | tojson`, `-reduce range(.steps) as $i (1; [., .]) | tojson`, `last(foreach range(.steps) as $i (1; [., .])) | . == .`,
		`[0, .steps] | until(.[1] == 0; [[.[0], .[0]], .[1] - 1]) | tojson`, `def f($n; $v): if $n == 0 then $v else f($n - 1; [$v, $v]) end; f(.steps; 1) | tojson`,
		`def f: if . == 0 then 1 else . - 1 | f | [., .] end; .steps | f | tojson`, `.deep | walk([., .]) | tojson`, `[range(.n)] as $r | [$r[] | $r] | tojson`,
	} {
		mapper, _ := newMapper(t, expression, "JQ_TIMEOUT", "100ms")
		if out := nodetest.Map(t, mapper, `{"steps":60,"n":30000,"deep":`+strings.Repeat("[", 60)+strings.Repeat("]", 60)+`}`); len(out) != 1 || !out[0].Failed() {
			t.Errorf("%s gave %.80q", expression, nodetest.Payloads(out))
		}
	}
}

// With one compiled program for all, gojq's del would end the process with "concurrent map writes".
func TestGoroutinesShareNothing(t *testing.T) {
	mapper, _ := newMapper(t, `.c = {"k": {"v": 1}} | .s = $secrets | del(.x)`, "JQ_SECRETS", "T", "T", "v")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			out, _, _ := mapper.Map(t.Context(), nodetest.Messages(slices.Repeat([]string{`{"x":1}`}, 500)...))
			if got := slices.Compact(nodetest.Payloads(out)); !slices.Equal(got, []string{`{"c":{"k":{"v":1}},"s":{"T":"v"}}`}) {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}
