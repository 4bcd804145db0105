package grok_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
)

func TestCaptures(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          map[string]string
	}{
		{`%{INT}`, "7", map[string]string{}},
		{`%{INT}`, "x", nil},
		{`(a)(b)`, "ab", map[string]string{}},
		{`%{INT:[a][b]:int} %{NUMBER:@c.d-é:float}`, "1 2.5", map[string]string{"[a][b]:int": "1", "@c.d-é:float": "2.5"}},
		{`%{INT:int} %{INT:[a:b]} %{INT:n:long} %{INT:s:string}`, "1 2 3 4", map[string]string{"int": "1", "[a:b]": "2", "n:int": "3", "s": "4"}},
		{`(?<[a][b]>\w)(x)(?<n:int>\d)(?<INT:m:float>\d)(?<WORD:w>\w)`, "ax12b", map[string]string{"[a][b]": "a", "n:int": "1", "m:float": "2", "w": "b"}},
		{`%{INT:a.b} %{INT:a_b}`, "1 2", map[string]string{"a.b": "1", "a_b": "2"}},
		{`%{INT:n}|%{WORD:n}`, "x", map[string]string{"n": "x"}},
		{`%{WORD } %{INT;a} %{INT:b } %{INT:c?} %{INT:} %{INT:[d e]}`, "w 1 2 3 4 5", map[string]string{"b": "2", "c": "3", "[d e]": "5"}},
		{`%{MINE:a=[a-z]{2}\}} %{MINE:b} %{INT:c=x}`, "ab} cd} x", map[string]string{"a": "ab}", "b": "cd}", "c": "x"}},
		{`a%{INT:n}?b`, "ab", map[string]string{}},
		{`%{2}\%{WORD}%\{INT}\\%{INT:n}`, `%%%{WORD}%{INT}\7`, map[string]string{"n": "7"}},
		{`=%{GREEDYDATA:v}`, "é\xff=\xfe\né", map[string]string{"v": "\xfe\né"}},
	} {
		for _, engine := range engines {
			if got := fields(t, compile(t, c.pattern, engine), c.text); !maps.Equal(got, c.want) || (got == nil) != (c.want == nil) {
				t.Errorf("%s under %s gives %q, want %q", c.pattern, engine, got, c.want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	library := grok.Builtin(grok.RE2, grok.Legacy)
	maps.Copy(library, grok.Library{"PING": "%{PONG}", "PONG": "a|%{PING}", "OUTER": "%{NOPE}", "TWICE0": "", "DEEP0": ""})
	for i := range 200 {
		library[fmt.Sprint("TWICE", i+1)] = fmt.Sprintf("%%{TWICE%d}%%{TWICE%[1]d}", i)
		library[fmt.Sprint("DEEP", i+1)] = fmt.Sprintf("%%{DEEP%d}", i)
	}
	for _, c := range [][2]string{
		{`%{GREEDYDAT}`, "no pattern GREEDYDAT; did you mean GREEDYDATA?"},
		{`%{word}`, "did you mean WORD?"},
		{`%{OUTER}`, "in OUTER: there is no pattern NOPE"},
		{`%{PING}`, "PING → PONG → PING"},
		{`%{TWICE60}`, "limit of 262144 bytes"},
		{`%{DEEP200}`, "limit of 100"},
		{`%{INT:n:date}`, "unknown type"},
		{`%{INT:n`, "is not %{NAME}"},
		{`%{ZEEK_DNS}`, "only with ECS_COMPATIBILITY"},
		{`%{INT:[a}`, "not a field reference"},
		{`(?<=a)b`, "RE2 has no lookbehind (?<=…)"},
		{`a(?!b)`, "RE2 has no lookahead (?!…)"},
		{`a++`, "possessive"},
		{`(a)\1`, "back-reference"},
		{`a\Z`, `\Z`},
		{`a{1001}`, "limit of RE2"},
	} {
		if _, err := library.Compile(c[0], grok.Options{Engine: grok.RE2}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s gives the error %v, want one with %q", c[0], err, c[1])
		}
	}
}

func TestLoad(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"a.grok":      "\uFEFFFIRST a b\r\n\r\n  # COMMENT x\r\n\tTABS\t \t#[x] \r\nLONE\r\nLATER old\r\nLAST no newline",
		"b.grok":      "# caf\xe9\nLATER new\nTYPES %{A:a:long} %{B:[b:c]:float}\n",
		"c.txt":       "\xff\xfeW\x00 \x00w\x00\r\x00\n\x00",
		".hidden":     "HIDDEN x",
		"sub/d.grok":  "NESTED x",
		"..data/link": "LATER stale",
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("..data/link", filepath.Join(folder, "0-mounted")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("sub", filepath.Join(folder, "linked-folder")); err != nil {
		t.Fatal(err)
	}
	const types = "%{A:a} %{B:[b:c]:float}"
	for _, c := range []struct {
		path, glob string
		want       grok.Library
	}{
		{"", "*", grok.Library{"FIRST": "a b", "TABS": "#[x] ", "LATER": "new", "LAST": "no newline", "W": "w", "TYPES": types}},
		{"", "**/{b,d}.grok", grok.Library{"LATER": "new", "NESTED": "x", "TYPES": types}},
		{"", "0-*", grok.Library{"LATER": "stale"}},
		{"c.txt", "*.grok", grok.Library{"W": "w"}},
	} {
		got := grok.Library{}
		if err := got.Load(filepath.Join(folder, c.path), c.glob); err != nil || !maps.Equal(got, c.want) {
			t.Errorf("%q with %s gives %q, %v; want %q", c.path, c.glob, got, err, c.want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`%{OWN:[a][b]:int} (?<c>%{WORD})`, `\d+%{SPACE}`, "1 a")
	f.Add(`%{OWN}`, `(%{OWN})`, "")
	f.Add(`\%{OWN:a:b:c}%{`, `a)(b`, "\xff")
	f.Fuzz(func(t *testing.T, pattern, definition, text string) {
		for _, engine := range engines {
			library := grok.Builtin(engine, grok.Legacy)
			library["OWN"] = definition
			p, err := library.Compile(pattern, grok.Options{Engine: engine, CaptureUnnamed: len(text)%2 == 0})
			if err != nil {
				continue
			}
			calls := 0
			matched, _ := p.Match(text, 20*time.Millisecond, func(m regex.Match) {
				calls++
				for i, capture := range p.Captures() {
					if part, _ := m.Text(i + 1); !strings.Contains(text, part) || capture.Field.IsZero() {
						t.Errorf("capture %d is %q", i, part)
					}
				}
			})
			if matched && calls != 1 || !matched && calls > 0 {
				t.Errorf("%d calls, and matched is %v", calls, matched)
			}
		}
	})
}

func TestExplain(t *testing.T) {
	const start = `10.0.0.1 - - [04/Mar/2026:05:06:07 +0000] "GET / HTTP/1.1" `
	for _, c := range []struct{ pattern, text, matched, wanted, within string }{
		{`%{WORD:w} took %{INT:ms}ms`, "GET took long", "GET took ", "%{INT:ms}", ""},
		{`%{WORD:w} took %{INT:ms}ms`, "GET needs 5ms", "GET ", "took ", ""},
		{`^\[%{INT}\]`, "[12)", "[12", `\]`, ""},
		{`(?<a>[(|]\d{2}|x)y`, "z", "", `(?<a>[(|]\d{2}|x)`, ""},
		{`a|b`, "z", "", "a|b", ""},
		{`(?i)error (\d+)!`, "ERROR 5?", "ERROR 5", "!", ""},
		{`%{COMBINEDAPACHELOG}`, start + `OK 5 "-" "x"`, start, "(?:%{INT:response}|-)", "COMBINEDAPACHELOG HTTPD_COMBINEDLOG HTTPD_COMMONLOG"},
		{`%{COMBINEDAPACHELOG}`, start + `200 5 "-" "x`, start + `200 5 "-" `, "%{QS:agent}", "COMBINEDAPACHELOG HTTPD_COMBINEDLOG"},
		{`%{HTTPDATE}`, "04/Mrc/2026", "04/", "%{MONTH}", "HTTPDATE"},
	} {
		got := grok.Builtin(grok.Backtracking, grok.Legacy).Explain(c.pattern, c.text)
		if got.Matched != c.matched || got.Wanted != c.wanted || strings.Join(got.Within, " ") != c.within || got.Matched+got.Rest != c.text {
			t.Errorf("%s on %s: %q", c.pattern, c.text, got)
		}
	}
}
