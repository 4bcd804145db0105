package javascript_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/cipher"
	"github.com/numastash/numastash/plugins/filter/javascript"
)

type variables = map[string]string

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", javascript.Node)
}

func TestAFailureCostsOneEvent(t *testing.T) {
	for code, reason := range map[string]string{
		"for (;;) try { for (;;); } catch (e) {}; []":                   "timed out after 200ms",
		"/^(a+)+$/.test('a'.repeat(50) + '!'); []":                      "timed out",
		"({get a() { for (;;); }})":                                     "timed out",
		"throw {toString() { for (;;); }}":                              "timed out",
		"throw Object.create(null)":                                     "has no text",
		"(function f() { f() })()":                                      "line 1: calls are nested more than 2000 deep",
		"(function f() { [1].map(f) })()":                               "nested more than 2000 deep",
		"({toJSON() { return JSON.stringify(this) }})":                  "nested more than 2000 deep",
		"JSON.parse('['.repeat(1e5))":                                   "NUMASTASH_MAX_DEPTH",
		"var a = {}; a.a = a; a":                                        "holds itself",
		"var a = []; a[0] = a; a.flat(Infinity)":                        "nested",
		"var e = new Error; e.name = e; String(e)":                      "nested",
		"try { null.a } catch (e) { throw e.message = e }":              "nested",
		"['0'.repeat(dataList[0].n)]":                                   "memory grew",
		"['0'.padStart(String(dataList[0].n))]":                         "memory grew",
		"[new Float64Array(dataList[0].n / 8).fill(1)]":                 "memory grew",
		"var s = 'x'; for (;;) s += s; []":                              "Invalid array or string length",
		"[Array(dataList[0].n).indexOf(1)]":                             "timed out",
		"var a = []; a[dataList[0].n] = 1; [a.indexOf(2)]":              "timed out",
		"var a = []; for (var i = 0; i < 60; i++) a = [a, a]; ['' + a]": "timed out",
		"var o = {}; o.toString = o.toLocaleString; String(o)":          "nested",
		"var a = []; for (;;) a.push(new ArrayBuffer(1e6)); a":          "memory grew",
		"var a = [1]; for (i of Array(40)) a = [a,a];a":                 "NUMASTASH_MAX_RECORD_BYTES",
		"[Array(4e9)]":              "NUMASTASH_MAX_RECORD_BYTES",
		"[{}, {}, {}, {}]":          "NUMASTASH_MAX_OUTPUTS",
		"dataList.forEach(d => d)":  "its last value is absent",
		"dataList.map(d => {d})":    "element 0 is null or undefined",
		"'text'":                    "a string that is not JSON",
		"(async () => dataList)()":  "has a Promise",
		"({a: new Set([1])})":       "has a Set",
		"new ArrayList().get(0)":    "line 1: RangeError: the index 0 is out of bounds",
		"Java.type('java.io.File')": "there is no class java.io.File",
		"unknown":                   "ReferenceError: unknown is not defined",
	} {
		t.Run(code, func(t *testing.T) {
			mapper := nodetest.Mapper(t, javascript.Node, variables{
				"JAVASCRIPT_SCRIPT":  "if (dataList[0].bad) {" + code + "} else { dataList }",
				"JAVASCRIPT_TIMEOUT": map[bool]string{true: "200ms"}[strings.HasPrefix(reason, "timed out")],

				"NUMASTASH_MAX_RECORD_BYTES": "10000", "NUMASTASH_MAX_OUTPUTS": "3",
			})
			out := nodetest.Map(t, mapper, `{"bad":1,"n":2e9}`, `{}`)
			if got := nodetest.Payloads(out); !slices.Equal(got, []string{`{"bad":1,"n":2e9,"tags":["_javascriptfailure"]}`, `{}`}) || !strings.Contains(out[0].Reason(), reason) {
				t.Errorf("got %s, because %q", got, out[0].Reason())
			}
		})
	}
}

func TestNothingOfOneEventReachesTheNext(t *testing.T) {
	mapper := nodetest.Mapper(t, javascript.Node, variables{"VAR_site": "Oslo", "JAVASCRIPT_SCRIPT": `
		const [row] = dataList;
		if (row.user) { var user = row.user; site = Object.prototype.extra = "changed"; }
		({user, site, extra: row.extra})`})
	batch := nodetest.Messages(`{"user":"ann"}`, `{}`, `{}`)
	batch[2].Metadata = []byte(`{"variables":{"site":{"floor":2}}}`)
	out, _, err := mapper.Map(t.Context(), batch)
	want := []string{`{"user":"ann","site":"changed","extra":"changed"}`, `{"site":"Oslo"}`, `{"site":{"floor":2}}`}
	if got := nodetest.Payloads(out); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAReviverKeepsTheDigits(t *testing.T) {
	mapper := nodetest.Mapper(t, javascript.Node, variables{
		"JAVASCRIPT_SCRIPT": `JSON.parse(dataList[0].text, (key, value) => key == "gone" ? undefined : value === 1 ? 2 : value)`,
	})
	got := nodetest.Payloads(nodetest.Map(t, mapper, `{"text":"{\"id\":9007199254740993,\"gone\":0,\"list\":[1]}"}`))
	if want := `{"id":9007199254740993,"list":[2]}`; got[0] != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLogDebugInAFileFromWindows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "script.js")
	if err := os.WriteFile(path, []byte("\uFEFFlog.debug('row', dataList[0], 1);\r\ndataList\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	host := node.Host{Variables: config.NewVariables(variables{"JAVASCRIPT_SCRIPT_FILE": path}, nil), Log: slog.New(slog.NewTextHandler(&log, nil))}
	mapper, err := host.NewMapper(javascript.Node)
	if err != nil {
		t.Fatal(err)
	}
	if nodetest.Map(t, mapper, `{"a":[1.0]}`); !strings.Contains(log.String(), `text="row {\"a\":[1.0]} 1"`) {
		t.Errorf("the log is %s", &log)
	}
}

// A script may be the parser that would have made the field.
func TestCipherSealsWhatAScriptFailedOn(t *testing.T) {
	mapper := nodetest.Mapper(t, chain.Node, variables{"CHAIN_STEPS": `
- javascript: {script: "JSON.parse(dataList[0].message)"}
- cipher: {mode: encrypt, source: card, target: card, key: ` + strings.Repeat("A", 43) + `=}`}, javascript.Node, cipher.Node)
	for _, out := range nodetest.Map(t, mapper, "card=4111", `{"message":"card=4111"}`) {
		if bytes.Contains(out.Payload, []byte("4111")) || !out.Failed() {
			t.Errorf("got %s", out.Payload)
		}
	}
}
