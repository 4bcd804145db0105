package studio

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/text/encoding/unicode"
)

func TestThePageInChromium(t *testing.T) {
	browser := startChromium(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, chromium)
	}{
		{"the graph, by keyboard", testGraph}, {"a broken file that is mended", testMending}, {"trying events", testTrying}, {"files and long samples", testFiles},
		{"the grok workbench", testWorkbench}, {"live", testLive}, {"events that hold HTML", testHTML}, {"a large pipeline", testLarge}, {"the token and the theme", testToken},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, browser) })
	}
}

func testGraph(t *testing.T, browser chromium) {
	p := open(t, browser, serve(t, readFile(t, "../../../../examples/access-log/pipeline.yaml")).URL)
	p.showsOnly(".box-name", "in|parse|server-errors|unparsed|requests|")
	p.showsOnly(".condition", "server-error|_failure|neither server-error nor _failure|")
	p.press(strings.Repeat(kb.Tab, 6) + kb.ArrowRight + kb.Enter) // past the header
	p.showsOnly("#inspector .step > summary > strong", "grok|date|mutate|if|mutate|")
	p.shows("#inspector .settings", "CHAIN_ON_FAILUREstop")
	p.click(".step > summary")
	p.press(kb.ArrowDown + kb.Enter)
	p.shows(".step[open] .settings", "dd/MMM/yyyy")
	p.click(".step .reference > summary")
	p.shows(".reference", "Whether to stop at the first pattern that matches.")
	p.press(kb.Escape)
	p.shows("#inspector", "Pipeline · 5 vertices · 4 edges")
}

func testMending(t *testing.T, browser chromium) {
	f := serve(t, "sources: [")
	p := open(t, browser, f.URL)
	p.shows("#findings", "not YAML")
	f.save(strings.Replace(web(t), "lowercase", "lowercas", 1))
	p.showsOnly(at("box:steps:")+" .badge", "1 error|")
	p.click(".finding")
	p.shows(`.step[data-key="steps/2.else.1"] .callout`, "the nearest is lowercase")
	p.press("2")
	p.paste("#sample-text", webLines)
	p.shows("#events-note", "mend those first")
	f.save(web(t))
	p.showsOnly("#status", "Valid|")
	p.showsOnly(at("edge:steps:alerts")+" .figures", "1|")
	f.save(web(t) + "\t")
	p.shows("#graph-note", "This is its last graph.")
	p.shows(".box-name", "alerts|")
	f.save(strings.Replace(web(t), ">= 500", ">= 200", 1))
	p.showsOnly(at("edge:steps:alerts"), "[status] >= 2002|")
	p.showsOnly("#graph-note", "")
}

func testTrying(t *testing.T, browser chromium) {
	f := serve(t, web(t))
	p := open(t, browser, f.URL+"#try")
	p.paste("#sample-text", webLines)
	p.showsOnly(".chip", "all4|delivered2|failed1|dropped1|")
	p.showsOnly(".edge-label .figures", "4|2|1|1|0|0|")
	p.showsOnly(".changes", `+verb"GET"+status200+rest"a"|~verb"GET" → "get"|`)
	p.click(".event")
	p.press(kb.End)
	p.shows(".traced.failed", "but meets `oops d`no pattern matches message")
	p.showsOnly(".box.on-path .box-name", "lines|steps|failures|")
	p.click(".traced.failed button")
	p.shows(".match:first-child", "✕GET oops dAt the mark, the pattern wants %{STATUS:status:int}")
	p.press(kb.Escape + "2")
	p.click(at("edge:steps:alerts"))
	p.showsOnly(".event > code", "PUT 503 b|")
	p.showsOnly("#trace h2", "Event 2|")
	p.click(".save input")
	p.press("an alert" + kb.Enter)
	p.shows(".saved", "web.test.yaml")
	if results := runSavedTests(f); !slices.Equal(results, []string{"an alert"}) {
		t.Errorf("the saved tests give %q", results)
	}
	p.click(".chip")
	p.search("head")
	p.shows("#trace", "The event is dropped here.")
}

func testFiles(t *testing.T, browser chromium) {
	p := open(t, browser, serve(t, web(t)).URL)
	p.shows(".box-name", "lines")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("GET 200 é\r\nPUT 201 b\r\n"))
	p.drop("windows.log", wide)
	p.showsOnly(".event > code", "GET 200 é|PUT 201 b|")
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write([]byte("GET 200 packed\n"))
	check(t, writer.Close())
	p.drop("old.gz", compressed.Bytes())
	p.showsOnly("#sample-name, .event > code", "old.gz|GET 200 packed|")
	p.click("#sample-clear")
	p.paste("#sample-text", strings.Repeat("GET 200 "+strings.Repeat("x", 1000)+"\n", 250))
	p.shows("#sample-held", "250 lines")
	p.click(".more")
	p.showsOnly("#trace h2, .more", "Show more of the other 50|Event 101|")
}

func testWorkbench(t *testing.T, browser chromium) {
	p := open(t, browser, serve(t, web(t)).URL+"#grok")
	p.paste("#grok-lines", "GET 200 a\nGET oops d")
	p.click("#grok-pattern")
	p.press("^%{WORD:verb} %{POSI")
	p.shows("#grok-summary", "is not %{NAME}")
	p.click(".pattern")
	p.press(kb.ArrowLeft + ":n")
	p.showsOnly("#grok-pattern", "^%{WORD:verb} %{POSINT:n}|")
	p.showsOnly("summary .colour-0, summary .colour-1, .rest", "GET|200|GET|oops d|")
	p.shows(".mismatch", "wants %{POSINT:n}")
	p.click("#patterns-search")
	p.press("haproxyh")
	p.shows(".pattern:first-child", "HAPROXYHTTP")
	p.paste("#grok-lines", "192.0.2.1 user=ann\n192.0.2.2 user=bob")
	p.click("#grok-suggest")
	p.showsOnly("#grok-pattern, #grok-summary", "^%{IP:ip} user=%{WORD:user}|2 of 2 match|")
	p.paste("#grok-lines", "GET 200 a")
	p.click(`nav [href="#pipeline"]`)
	p.click(at("box:steps:"))
	p.click(".step > summary")
	p.click(".step button")
	p.showsOnly(".fields > div", "verbGET|statusint200|resta|") // with the step's own pattern STATUS
}

func testLive(t *testing.T, browser chromium) {
	f, end := serveLive(t, web(t), webLines)
	p := open(t, browser, f.URL)
	p.shows(at("box:steps:")+" .trouble", "/s fail")
	p.shows("#live-reasons", "steps › 1-grokno pattern matches message")
	p.shows("tbody > tr:has(.failed .chart:not(.flat)) > th", "steps|")
	p.click(at("edge:steps:alerts"))
	p.click(".tapped > summary")
	p.shows(".tapped[open] .payload", `"status": 503`)
	p.showsOnly("#tap-pause", "Resume|")
	f.save(web(t) + "name: other\n")
	p.shows("#banner", "The file has changed")
	end()
	p.shows("#meters", "The run has ended")
	p.showsOnly(at("edge:all:failures")+" .figures", "0|") // a total, and no longer a rate
}

func testHTML(t *testing.T, browser chromium) {
	const html = "<img src=x onerror=alert(1)><script>alert(2)</script><i>x</i>"
	f, _ := serveLive(t, strings.ReplaceAll(`
sources: {lines: {stdin: {}}}
steps:
  - mutate: {id: "HTML", add_field: {"%{message}": "HTML"}, add_tag: ["%{message}"]}
  - date: {match: [message, ISO8601]}
sinks: {out: {if: '[message] == "HTML"', file: {path: "$FOLDER/out"}}, all: {stdout: {}}}
`, "HTML", html), html+"\n")
	p := open(t, browser, f.URL)
	staysText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			p.shows(selector, html[:40])
		}
		if count := p.evaluate(`document.querySelectorAll("main :is(img, script, i)").length`); count != "0" {
			t.Errorf("%s elements were made of a text in %q", count, selectors)
		}
	}
	p.click(at("edge:steps:out"))
	p.click(".tapped > summary")
	staysText(".condition", ".tapped .payload", ".tapped .badge", "#live-reasons")
	p.press("1")
	p.shows("#inspector", "vertices") // until then, a click on the graph would be the live view's
	p.click(at("box:steps:"))
	p.click(".step > summary")
	staysText(".step .settings")
	p.press("2")
	p.paste("#sample-text", html)
	p.click(".save button")
	staysText(".event", "#events-filters", ".traced-name", ".change > .field", "#trace .callout.error", ".payload", ".saved")
	p.click(`nav [href="#grok"]`)
	p.paste("#grok-pattern", "%{GREEDYDATA:all}")
	staysText("summary mark", ".fields")
}

// large has 30 vertices, one of them with 200 steps.
func large() string {
	text := "sources: {lines: {stdin: {}}}\nsteps:\n"
	for i := range 199 {
		text += fmt.Sprintf("  - mutate: {rename: {old%d: new}}\n", i)
	}
	stages, sinks := "stages:\n", "sinks:\n"
	for i := range 9 {
		stages += fmt.Sprintf("  team-%d: {if: '[message] == \"%[1]d\"', steps: [uuid: {target: id}]}\n", i)
		sinks += fmt.Sprintf("  all-%d: {from: [team-%[1]d, team-%d], stdout: {}}\n  some-%[1]d: {from: team-%[1]d, if: '[id] =~ /^a/', stdout: {}}\n", i, (i+4)%9)
	}
	return text + stages + sinks + "failures: {stdout: {}}\n"
}

func testLarge(t *testing.T, browser chromium) {
	p := open(t, browser, serve(t, large()).URL)
	p.shows("#inspector", "30 vertices")
	p.click(at("box:steps:"))
	p.shows("#inspector h2", "200 steps")
	p.search("old150")
	p.showsOnly(".step-number", " 151|")
	p.click(`nav [href="#try"]`)
	p.paste("#sample-text", "3")
	p.shows(".traced.quiet", "200 steps change nothing")
	p.click("#graph-shows-failures")
	p.shows(".condition", "if rejected")
	const overlaps = `[...document.querySelectorAll("#graph-sheet > button")].map(e => e.getBoundingClientRect())
		.filter((a, i, all) => all.slice(0, i).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length`
	if count := p.evaluate(overlaps); count != "0" {
		t.Errorf("%s boxes or labels lie on others", count)
	}
}

func testToken(t *testing.T, browser chromium) {
	p := open(t, browser, serve(t, web(t), func(o *Options) { o.Token = token }).URL)
	p.click("#token")
	p.press("wrong" + kb.Enter)
	p.shows("#token-hint", "That is not the value")
	p.press(token + kb.Enter)
	p.shows(".box-name", "alerts")
	const background = "getComputedStyle(document.documentElement).backgroundColor"
	before := p.evaluate(background)
	if p.click("#theme"); p.evaluate(background) == before {
		t.Errorf("both themes have the background %s", before)
	}
}
