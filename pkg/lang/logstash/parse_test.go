package logstash

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func format(statements []Statement) string {
	var parts []string
	for _, statement := range statements {
		switch s := statement.(type) {
		case *Plugin:
			parts = append(parts, fmt.Sprintf("%s@%d%s", s.Name, s.At.Line, formatValue(Value{Kind: Hash, Entries: Merge(s.Options)})))
		case *Branch:
			parts = append(parts, fmt.Sprintf("if %s {%s} else {%s}", s.Condition, format(s.Then), format(s.Else)))
		}
	}
	return strings.Join(parts, " ")
}

func formatValue(v Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, formatValue(item))
	}
	for _, entry := range v.Entries {
		parts = append(parts, entry.Name+"="+formatValue(entry.Value))
	}
	switch v.Kind {
	case String:
		return "<" + v.Text + ">"
	case List:
		return "[" + strings.Join(parts, " ") + "]"
	case Hash, Codec:
		return v.Text + "{" + strings.Join(parts, " ") + "}"
	default:
		return v.Text
	}
}

var filters = map[string]string{
	``:                               ``,
	"a {} # b {}\r\n#\n 'c-d'{\r\n}": `a@1{} c-d@3{}`,
	`a { w => x_1 n => -1.5 m => 2. "s t" => 'a#b' }`:  `a@1{w=<x_1> n=-1.5 m=2 s t=<a#b>}`,
	`a { s => "\"\n\\x" t => 'it\'s' }`:                `a@1{s=<\"\n\\x> t=<it\'s>}`,
	"a { s => \"1\r\n2\" } b {}":                       "a@1{s=<1\n2>} b@2{}",
	"a { l => [ 1 , # c\n [b], {} ] e => [] }":         `a@1{l=[1 [<b>] {}] e=[]}`,
	`a { h => { 404 => x 1.5 => y 2xx => { k=>v } } }`: `a@1{h={404=<x> 1.5=<y> 2xx={k=<v>}}}`,
	`a { codec => line { format => "f" } x => y }`:     `a@1{codec=line{format=<f>} x=<y>}`,
	`iffy {} elsewhere {}`:                             `iffy@1{} elsewhere@1{}`,

	`a { m => {k => p} m => {k => q j => r} }`: `a@1{m={k=[<p> <q>] j=<r>}}`,
	`a { m => [k, p] m => {k => q} }`:          `a@1{m={k=[<p> <q>]}}`,
	`a { l => [p] l => q s => x s => x }`:      `a@1{l=[<p> <q>] s=<x>}`,

	`if[a]{x{}}else if![b][c d]{}else{y{}}`:                `if [a] {x@1{}} else {if ![b][c d] {} else {y@1{}}}`,
	`if 1 {} elseif "[a]" {}`:                              `if 1 {} else {if "[a]" {} else {}}`,
	"if [a] {} # c\n else {x{}}":                           `if [a] {} else {x@2{}}`,
	`if !([a]>=-1 or "x"not  in[tags])nand [b]!~/\/{#/ {}`: `if !([a] >= -1 or "x" not in [tags]) nand [b] !~ /\/{#/ {} else {}`,
	`if [a] in ["x"] xor [a] in [1,b, 'c]'] or [a]==[] {}`: `if [a] in ["x"] xor [a] in [1, "b", "c]"] or [a] == [] {} else {}`,
	"if [a] =~ /x/ # c\n and [@metadata][b] != 'y' { }":    `if [a] =~ /x/ and [@metadata][b] != "y" {} else {}`,
}

func TestParse(t *testing.T) {
	for text, want := range filters {
		c, err := Parse([]File{{"f", "filter {" + text + "}"}}, false)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := format(c.Filters); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestEscapes(t *testing.T) {
	c, err := Parse([]File{{"f", `input { a { s => "\"\t\\n\d" } }`}}, true)
	if want := "a@1{s=<\"\t\\n\\d>}"; err != nil || format(c.Inputs) != want {
		t.Errorf("got %v, %v, want %s", c, err, want)
	}
}

var wrong = map[string]string{
	"\nfilters {}":                                     "f:2: expected input, filter or output",
	"input {\n a {\n b => 1\n}":                        "f:2: what starts here is not closed by }",
	"input { a {\n b => \"hunter2 } }":                 `f:2: a " is not closed`,
	"input { a { b hunter2 } }":                        "f:1: expected =>",
	"input { a { b => 1, c => 2 } }":                   "f:1: expected a name or }: no comma",
	"input { a { b => [1 2] } }":                       "f:1: expected a comma or ]",
	"input { a { b =>":                                 "f:1: expected a value, but the configuration ends",
	"input { a { b => '\xff' } }":                      "f:1: this text is not UTF-8",
	"filter { if [\xff] {} }":                          "f:1: this text is not UTF-8",
	"filter { else {} }":                               "f:1: this else follows no if",
	"filter { if a == 1 {} }":                          "f:1: expected a [field]",
	"filter { if [a] =~ /x/i {} }":                     "f:1: Logstash takes no flags",
	"filter { if [a] not [b] {} }":                     "f:1: expected in",
	"filter { if " + strings.Repeat("(", 1e5):          "f:1: this is nested more deeply than the limit of 256",
	"filter { a { b => " + strings.Repeat("[", 1e5):    "f:1: this is nested more deeply than the limit of 256",
	"filter { " + strings.Repeat("if 1 {} else ", 1e3): "f:1: this is nested more deeply than the limit of 256",
}

func TestErrors(t *testing.T) {
	for text, want := range wrong {
		if _, err := Parse([]File{{"f", text}}, false); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.50q gives %v, want %s", text, err, want)
		}
	}
}

func TestAFolderIsOneText(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"10.conf": "\ufefffilter { a {} # no line end", "9.conf": "\xff\xfec\x00{\x00}\x00}\x00", "20": "\r\nb {}\r\n",
		"20~": "wrong", ".hidden": "wrong", "inner/x.conf": "wrong",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	files, err := ReadFiles([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	c, err := Parse(files, false)
	if err != nil || format(c.Filters) != "a@1{} b@2{} c@1{}" || c.Filters[2].(*Plugin).At.File != filepath.Join(dir, "9.conf") {
		t.Errorf("got %v, %v", c, err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range filters {
		f.Add("filter {" + text + "}")
	}
	for text := range wrong {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]File{{"f", text}}, false)
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("the error has no position: %v", err)
		}
		if err != nil || strings.Contains(text, "\r") {
			return
		}
		saved, err := Parse([]File{{"f", strings.ReplaceAll(text, "\n", "\r\n")}}, false)
		if err != nil || format(saved.Filters) != format(c.Filters) {
			t.Errorf("with CRLF it reads otherwise: %v", err)
		}
	})
}
