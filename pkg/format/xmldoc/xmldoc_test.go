package xmldoc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
)

func read(data string) (string, error) {
	text, err := xmldoc.Decode([]byte(data), "")
	if err != nil {
		return "", err
	}
	document, err := xmldoc.Parse(text, event.DefaultLimits)
	if err != nil {
		return "", err
	}
	shape := xmldoc.Shape{AttributePrefix: "@", TextName: "#text"}
	return shape.Value(event.NewArena(event.DefaultLimits), document.SelectElement("*")).Text(), nil
}

var documents = map[string]string{
	"\uFEFF<a>é</a>\r\n": "é",
	"\xfe\xff\x00<\x00a\x00>\x00\xe9\x00<\x00/\x00a\x00>":      "é",
	"<?xml version='1.0' encoding='windows-1252'?><a>\x80</a>": "€",
	`<?xml version="1.0" encoding="utf-16"?><a>é</a>`:          "é",
	`<?pi x?><!DOCTYPE a SYSTEM "a.dtd"><a>1<?pi?>2</a>`:       "12",
	`<u:a u:k="1"/>`: `{"@u:k":"1"}`,
	`<!DOCTYPE a [<!ENTITY q '"&#169;&r;'><!ENTITY r "1"><!ENTITY r "2">]><a k="&q;">&q;<![CDATA[&q;]]></a>`: `{"@k":"\"©1","#text":"\"©1&q;"}`,
	`<!DOCTYPE a [<!ENTITY b "<b k='1'/>"><!ENTITY unused SYSTEM "b.xml">]><a>&b;<!-- &unused; --></a>`:      `{"b":{"@k":"1"}}`,
	strings.Repeat("<a>", 256) + strings.Repeat("</a>", 256):                                                 strings.Repeat(`{"a":`, 255) + `""` + strings.Repeat("}", 255),
}

func TestDocuments(t *testing.T) {
	for in, want := range documents {
		if got, err := read(in); got != want || err != nil {
			t.Errorf("%.80q gives %.80s, %v; want %.80s", in, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	laughs := `<!ENTITY e0 "">`
	for i := range 12 {
		laughs += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	for in, want := range map[string]string{
		"":                           "no element",
		"hello":                      "text outside",
		"<a/><b/>":                   "<b> is a second root",
		`<a k="1" k="2"/>`:           "k twice",
		"<a/></a>":                   "closes nothing",
		"<a>\n<p:b></b></a>":         "line 2: <p:b> is closed by </b>",
		"<a>&nbsp;</a>":              "&nbsp;",
		"<a>\xe9</a>":                "UTF-8",
		"<a><!DOCTYPE a></a>":        "out of place",
		strings.Repeat("<a>", 257):   "NUMASTASH_MAX_DEPTH",
		"<?xml encoding='nil'?><a/>": `"nil" is unknown`,
		`<!DOCTYPE a [<!ENTITY e SYSTEM "decode.go">]><a>&e;</a>`:                                                  "external entity",
		`<!DOCTYPE a [<!ENTITY % p SYSTEM "decode.go">%p;]><a>&e;</a>`:                                             "&e;",
		"<!DOCTYPE a [\n<!ENTITY e '1'>\n]>\n<a>&e;</b>":                                                           "line 4",
		`<!DOCTYPE a [<!ENTITY e "&e;">]><a>&e;</a>`:                                                               "16 levels",
		`<!DOCTYPE a [` + laughs + `]><a>&e12;</a>`:                                                                "1048576 bytes",
		`<!DOCTYPE a [<!ENTITY e "` + strings.Repeat("x", 1025) + `">]><a>` + strings.Repeat("&e;", 1024) + `</a>`: "1048576 bytes",
	} {
		if _, err := read(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives the error %v, want %s", in, err, want)
		}
	}
}

// FuzzSplit checks that Split, Read and Parse agree, and that each piece is a document.
func FuzzSplit(f *testing.F) {
	for document := range documents {
		f.Add([]byte(document))
	}
	f.Add([]byte(`<r xmlns="urn:r" xmlns:p="urn:p"><p:a xmlns="" k="1">x</p:a><b/></r>`))
	f.Fuzz(func(t *testing.T, text []byte) {
		tree, whole := xmldoc.Parse(text, event.DefaultLimits)
		if whole == nil {
			arena, shape := event.NewArena(event.DefaultLimits), xmldoc.Shape{TextName: "#text", Empty: xmldoc.EmptyOmitted}
			read, err := shape.Read(arena, text, false)
			if want := shape.Value(arena, tree.SelectElement("*")).Text(); err != nil || read.Text() != want {
				t.Errorf("Read gives %s, %v; want %s", read.Text(), err, want)
			}
		}
		split := xmldoc.Split(text, 1, event.DefaultLimits, func(element []byte) error {
			if _, err := xmldoc.Parse(element, event.DefaultLimits); err != nil {
				t.Errorf("the piece %q: %v", element, err)
			}
			return nil
		})
		if (whole == nil) != (split == nil) {
			t.Errorf("Parse gives %v, and Split %v", whole, split)
		}
	})
}
