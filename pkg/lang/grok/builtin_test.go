package grok_test

import (
	"maps"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
)

var (
	engines = []grok.Engine{grok.Backtracking, grok.RE2}
	schemas = []grok.Schema{grok.Legacy, grok.ECS}
)

// The files of examples: for patterns of a part of a line, and for those of a whole one.
const parts, lines = "parts.yaml", "lines/*.yaml"

type example struct {
	Takes, Refuses []string
	Tail           string            // later columns of the first text
	Fields, ECS    map[string]string // all that it gives
}

func examples(tb testing.TB, globs ...string) map[string]example {
	tb.Helper()
	all := map[string]example{}
	for _, glob := range globs {
		files, _ := filepath.Glob("testdata/" + glob)
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err == nil {
				err = yaml.Unmarshal(text, &all)
			}
			if err != nil {
				tb.Fatal(file, err)
			}
		}
	}
	return all
}

func compile(tb testing.TB, pattern string, engine grok.Engine) *grok.Pattern {
	tb.Helper()
	return compileIn(tb, grok.Legacy, pattern, engine)
}

func compileIn(tb testing.TB, schema grok.Schema, pattern string, engine grok.Engine) *grok.Pattern {
	tb.Helper()
	p, err := grok.Builtin(engine, schema).Compile(pattern, grok.Options{Engine: engine})
	if err != nil {
		tb.Fatalf("%s under %s: %v", pattern, engine, err)
	}
	return p
}

// fields returns the captures that have text, or nil for a mismatch.
func fields(tb testing.TB, p *grok.Pattern, text string) map[string]string {
	tb.Helper()
	found := map[string]string{}
	matched, err := p.Match(text, 10*time.Second, func(m regex.Match) {
		for i, capture := range p.Captures() {
			if part, _ := m.Text(i + 1); part != "" {
				found[capture.Field.String()+[]string{"", ":int", ":float"}[capture.Type]] += part
			}
		}
	})
	if err != nil {
		tb.Fatalf("%.80q: %v", text, err)
	}
	if !matched {
		return nil
	}
	return found
}

func TestBuiltins(t *testing.T) {
	all := examples(t, parts, lines)
	for _, schema := range schemas {
		for _, name := range grok.Builtin(grok.Backtracking, schema).Names() {
			t.Run(string(schema)+"/"+name, func(t *testing.T) {
				e, hasExample := all[name]
				if !hasExample {
					checkPart(t, compileIn(t, schema, "%{"+name+":whole}", grok.Backtracking), all)
					return
				}
				for _, engine := range engines {
					e.check(t, compileIn(t, schema, "%{"+name+":whole}", engine), schema)
				}
			})
		}
	}
}

// A pattern without an example must be found in another's.
func checkPart(t *testing.T, p *grok.Pattern, all map[string]example) {
	for _, e := range all {
		if slices.ContainsFunc(e.Takes, func(text string) bool { return fields(t, p, text)["whole"] != "" }) {
			return
		}
	}
	t.Error("no example has it")
}

func (e example) check(t *testing.T, p *grok.Pattern, schema grok.Schema) {
	for _, text := range e.Takes {
		if got := fields(t, p, text); got == nil || got["whole"] != text {
			t.Errorf("of %q it takes %q", text, got["whole"])
		}
	}
	for _, text := range e.Refuses {
		if got := fields(t, p, text); got != nil && got["whole"] == text {
			t.Errorf("it takes %q", text)
		}
	}
	got, want := map[string]string{}, e.Fields
	for field, text := range fields(t, p, e.Takes[0]+e.Tail) {
		got[strings.NewReplacer("][", ".", "[", "", "]", "").Replace(field)] = text
	}
	if schema == grok.ECS {
		want = e.ECS
	}
	if delete(got, "whole"); !maps.Equal(got, want) {
		t.Errorf("fields:\n got %v\nwant %v", got, want)
	}
}

func TestBuiltinsTakeNoPartOfALongerToken(t *testing.T) {
	for _, c := range [][3]string{
		{`.*%{NUMBER:x}`, "took -12.5", "-12.5"},
		{`%{NUMBER:x}\d`, "123", ""},
		{`.*%{IP:x}`, "from 192.0.2.10", "192.0.2.10"},
		{`%{IP:x}`, "1.2.3.456", ""},
		{`%{IP:x}`, "std::exception at 12:30:45 from fe80::1%lo up", "fe80::1%lo"},
		{`%{COMMONAPACHELOG} (?<x>.*)`, `::1 - - [04/Mar/2026:05:06:07 +0000] "GET /a\" 200 1 x" 400 0 end`, "end"},
		{`%{IPORHOST:x}`, "192.0.2.1.example.org", "192.0.2.1.example.org"},
		{`%{TIME:x}`, "12:30:456", ""},
		{`%{QS:x}`, `\"a "b"`, `"b"`},
	} {
		if got := fields(t, compile(t, c[0], grok.Backtracking), c[1])["x"]; got != c[2] {
			t.Errorf("%s takes %q of %q, want %q", c[0], got, c[1], c[2])
		}
	}
}

func TestBuiltinsTakeWhatProgramsWrite(t *testing.T) {
	const request, stamp = ` [04/Mar/2026:05:06:07 +0000] "GET / HTTP/1.1" 200 1`, "Mar  4 05:06:07 "
	for _, c := range []struct{ pattern, text, field, want string }{
		{"%{COMMONAPACHELOG}", "192.0.2.9 - ann lee" + request, "auth", "ann lee"},
		{"%{COMMONAPACHELOG}", "my_host.example - -" + request, "clientip", "my_host.example"},
		{"%{COMMONAPACHELOG}", "unix: - -" + request, "clientip", "unix:"},
		{"%{COMMONAPACHELOG}", "example.org:80 192.0.2.9 - ann" + request, "clientip", "192.0.2.9"},
		{"%{COMMONAPACHELOG}", "<13>1 - gate nginx 12 - - 192.0.2.9 - ann lee" + request, "clientip", "192.0.2.9"},
		{`^::1 %{HTTPDUSER} %{HTTPDUSER:x} \[`, "::1 - ann lee [", "x", "ann lee"},
		{"%{HTTPDUSER:x}", `CORP\ann`, "x", `CORP\ann`},
		{"%{SYSLOGLINE}", stamp + "my_host kernel[0]: up", "logsource", "my_host"},
		{"%{SYSLOGLINE}", stamp + "gate kernel[0]: up", "pid", "0"},
		{"%{SYSLOGLINE}", stamp + "(none) Größe[7]:", "program", "Größe"},
		{"%{SYSLOG5424LINE}", "<13>1 - gate shop - - - \uFEFFpaid", "syslog5424_msg", "paid"},
		{"%{SYSLOGPAMSESSION}", "2026-03-04T05:06:07Z gate su: pam_unix(su:session): session closed for user ann@corp.example", "username", "ann@corp.example"},
		{"%{CRONLOG}", stamp + "gate CRON[8]: (CRON) info (No MTA installed)", "action", "info"},
		{"%{JAVASTACKTRACEPART}", "at a.B$$Lambda$1/0x0000000800c0.run(Unknown Source)", "class", "a.B$$Lambda$1/0x0000000800c0"},
		{"%{JAVASTACKTRACEPART}", "at a.Größe.get-pVg5ArA(<generated>)", "method", "get-pVg5ArA"},
		{"%{CATALINALOG}", "Mar 04, 2026 5:06:07\u202fPM a.B up", "class", "a.B"},
		{"%{USER:x}", "josé$", "x", "josé$"},
		{"%{NUMBER:x}", "1.5e-05", "x", "1.5e-05"},
		{"%{LOGLEVEL:x}", "Informational", "x", "Informational"},
		{"%{HOSTPORT:x}", "[::1]:0", "x", "[::1]:0"},
		{"%{UNIXPATH:x}", "/data/day=4/a", "x", "/data/day=4/a"},
		{"%{URI:x}", "ftp://ann%40corp@my_host/größe?q=^é", "x", "ftp://ann%40corp@my_host/größe?q=^é"},
		{"%{DATESTAMP_OTHER:x}", "Wed MAR  4 05:06:07 +03 2026", "x", "Wed MAR  4 05:06:07 +03 2026"},
	} {
		for _, engine := range engines {
			if got := fields(t, compile(t, c.pattern, engine), c.text)[c.field]; got != c.want {
				t.Errorf("under %s, %s takes %q of %q, want %q", engine, c.pattern, got, c.text, c.want)
			}
		}
	}
}

func TestIPAgreesWithNetip(t *testing.T) {
	p := compile(t, `%{IP:ip}`, grok.Backtracking)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "0", "a", "1F", "db8", "ffff", "7", "20", "192.0.2.255"}
	for range 5000 {
		var parts []string
		for range 1 + random.IntN(9) {
			parts = append(parts, pieces[random.IntN(len(pieces))])
		}
		text := strings.Join(parts, ":")
		_, err := netip.ParseAddr(text)
		if got := fields(t, p, text)["ip"]; text != "" && (got == text) != (err == nil) {
			t.Fatalf("of %q it takes %q, and netip says %v", text, got, err)
		}
	}
}

const longLine = 70_000

// damaged returns long lines that make a careless pattern search again and again.
func damaged(line string, step int, fillers ...string) (all []string) {
	for cut := 0; cut <= len(line); cut += step {
		for _, filler := range fillers {
			all = append(all, line[:cut]+strings.Repeat(filler, longLine/len(filler)))
		}
	}
	return all
}

// The timeout in fields fails this test if a search runs away.
func TestLongAndCutOffLines(t *testing.T) {
	for name, e := range examples(t, lines) {
		p, line := compileIn(t, grok.ECS, "%{"+name+"}", grok.Backtracking), e.Takes[0]
		for cut := range line {
			fields(t, p, line[:cut])
		}
		for _, text := range damaged(line, len(line)*2/3, "x") {
			fields(t, p, text)
		}
	}
	agent := `"` + strings.Repeat(`a\"`, longLine/3) + `"`
	for _, engine := range engines {
		p := compile(t, "%{COMBINEDAPACHELOG}", engine)
		if got := fields(t, p, `::1 - - [04/Mar/2026:05:06:07 +0000] "GET / HTTP/1.1" 200 1 "-" `+agent); got["agent"] != agent {
			t.Errorf("%s takes %d bytes of a long agent", engine, len(got["agent"]))
		}
	}
}

// BenchmarkWorstLine reports each built-in pattern's slowest damaged line of 70,000 bytes.
func BenchmarkWorstLine(b *testing.B) {
	all := examples(b, parts, lines)
	for _, schema := range schemas {
		for _, name := range grok.Builtin(grok.Backtracking, schema).Names() {
			if e, hasExample := all[name]; hasExample {
				b.Run(string(schema)+"/"+name, func(b *testing.B) {
					worstLine(b, compileIn(b, schema, "%{"+name+"}", grok.Backtracking), e.Takes[0])
				})
			}
		}
	}
}

func worstLine(b *testing.B, p *grok.Pattern, line string) {
	var worst string
	var longest time.Duration
	for _, text := range damaged(line, len(line)/6+8, "x", "1", " ", "a.", "a-", "1:", "/", `"`, `\"`, "[", "a ", "-\t", line[:len(line)*2/3]+" ") {
		start := time.Now()
		if fields(b, p, text); time.Since(start) > longest {
			worst, longest = text, time.Since(start)
		}
	}
	for b.Loop() {
		fields(b, p, worst)
	}
}
