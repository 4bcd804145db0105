package javascript_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/javascript"
)

var (
	statements = []string{
		"K = V", "K = V", "K = V", "delete K", "row = V", "row = {...row, a: V}", "Object.assign(row, V)", "Object.freeze(row)", "undeclared = V", "undeclared += V", "for (each of row.l) K = each", "var site; K = site", "var {a} = row; K = a", "K = undeclared",
		"var kept = kept ?? V; K = kept",
		"for (const key in row) if (row[key] === 1) delete row[key]", "for (const [key, value] of Object.entries(row)) row[key + 1] = value", "if (V) return_early()",
		"Math.extra = V", "row[row.s] = V", "row.o[row.s][row.s] = V", "row.l.push(V)", "row.l.sort()", "'text'.a = 1", "NaN = 1", "dataList.push(row)", "ArrayList.extra = V",
		"try { K = V } catch (e) { var caught = 1 } row.caught = caught", "[0].forEach(() => { try { Math.extra = V } catch { row.caught = 1 } })",
		"K = (function () { return typeof this })()",
	}
	places = []string{"row.a", "row.b", "row.n", "row.o.x", "row.o", "row.l[0]", "row[7]", "row.toString", "row.constructor"}
	values = []string{
		"K", "K", "K", "1", "0.5", "2", "'é'", "undefined", "row.n * 1", "row.o", "{}", "Object.keys(row)", "JSON.stringify(row)", "JSON.parse('{\"q\":1.50}')", "'a' in row",
		"row.hasOwnProperty('b')", "String(row)", "row.s.replace(/o/g, '0')", "typeof Math.extra", "typeof undeclared", "typeof toString", "({}).constructor_", "({})[row.s] + ''", "new HashMap(row.o)",
		"typeof ArrayList.extra", "row.o === row.o", "row instanceof Object", "site",
	}
)

func fill(r *rand.Rand, text string) string {
	for strings.ContainsAny(text, "KV") {
		text = strings.Replace(text, "V", "("+values[r.IntN(len(values))]+")", 1)
		text = strings.Replace(text, "K", places[r.IntN(len(places))], 1)
	}
	return text
}

func TestAReusedRuntimeAgreesWithAFreshOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	payloads := []string{
		`{"a":1,"s":"__proto__","n":2.0,"o":{"y":0.50,"x":"\u00e9\/"},"l":[1.0,{"z":9007199254740993}]}`,
		`{"b":{"c":[[]]}, "s":"constructor","n":1e999,"o":{"2":1,"1":2},"l":[-0]}`,
		`{"s":"foo","o":{"__proto__":{"x":1}},"l":["b","a"],"a":null}`,
		"{\"s\":\"\xff\",\"o\":{},\"l\":[]}",
		`[{"s":"o","o":{},"l":[],"long":"` + strings.Repeat("x", 9000) + `"},{"n":0.5}]`, // for a worker
	}
	for range 100 {
		script := "let row = dataList[0];"
		for range 1 + r.IntN(3) {
			script += fill(r, statements[r.IntN(len(statements))]) + ";"
		}
		script += "[row, ...dataList.slice(1)]"
		compareWithFresh(t, script, payloads)
	}
}

func TestScriptsThatCouldTellAReusedRuntimeFromAFreshOne(t *testing.T) {
	for _, script := range []string{
		`(function () { "use strict"; undeclared = 1 })()`,
		`class Setter { static run() { undeclared = 1 } }; Setter.run()`,
		`row.flags = /a/g.flags; delete /a/[row.key].flags`,
		`row.flags = /a/g.flags; /a/[row.key].__defineGetter__("flags", () => "i")`,
		`const {stack} = new Error(); row.at = stack`,
		`const make = (() => {})[row.key]; row.a = row.key === "constructor" && make("return Math.a = 1, Math.a")()`,
	} {
		compareWithFresh(t, "const row = dataList[0];"+script+"; dataList", []string{`{"key":"__proto__"}`, `{"key":"constructor"}`})
	}
}

func compareWithFresh(t *testing.T, script string, payloads []string) {
	results := func(script string) (all []string) {
		mapper := nodetest.Mapper(t, javascript.Node, variables{"JAVASCRIPT_SCRIPT": script, "JAVASCRIPT_TIMEOUT": "1m", "VAR_site": "Oslo"})
		for _, m := range nodetest.Map(t, mapper, slices.Repeat(payloads, 2)...) {
			reason, _, _ := strings.Cut(m.Reason(), "&{") // goja may go on with addresses
			all = append(all, fmt.Sprint(m.Tags, strings.ReplaceAll(string(m.Payload), "xxxxxxxxx", ""), reason))
		}
		return all
	}
	got, want := results(script), results(script+" // the word async calls for a fresh runtime")
	for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
		got, want = got[1:], want[1:]
	}
	if len(got)+len(want) > 0 {
		t.Errorf("%s\n got %.300q\nwant %.300q", script, got[:min(len(got), 1)], want[:min(len(want), 1)])
	}
}
