package xmltoken_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/net/html/charset"

	"github.com/numastash/numastash/pkg/format/xmltoken"
)

func ours(r *xmltoken.Reader) (all []string) {
	for {
		token, err := r.Next()
		if err != nil {
			return append(all, err.Error())
		}
		shown := map[xmltoken.Kind]any{
			xmltoken.Start: xml.StartElement{Name: token.Name, Attr: token.Attr}, xmltoken.End: xml.EndElement{Name: token.Name},
			xmltoken.Text: xml.CharData(token.Text), xmltoken.Comment: xml.Comment(token.Text), xmltoken.Directive: xml.Directive(token.Text),
			xmltoken.Instruction: xml.ProcInst{},
		}[token.Kind]
		all = append(all, fmt.Sprintf("%T %[1]q to %d", shown, r.Offset()))
	}
}

func theirs(text string, readCharset func(string, io.Reader) (io.Reader, error)) (all []string) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = readCharset
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return append(all, err.Error())
		}
		if _, isInstruction := token.(xml.ProcInst); isInstruction {
			token = xml.ProcInst{}
		}
		all = append(all, fmt.Sprintf("%T %[1]q to %d", token, decoder.InputOffset()))
	}
}

func compare(t *testing.T, text string, got, want []string) {
	if !slices.Equal(got, want) {
		t.Fatalf("%.300q ends with\n%q, want\n%q", text, got[max(len(got)-5, 0):], want[max(len(want)-5, 0):])
	}
}

func ignoreCharset(_ string, same io.Reader) (io.Reader, error) { return same, nil }

var (
	soundParts = []string{
		"<a>", "</a>", "<b/>", "<p:c k='1' p:l=\"x &amp; y\" >", "</p:c\n>", "text", " \n", "\r\n", "é", "&lt;&gt;", "&#233;", "<é k='é'/>", "<a k = 'v'l=''/>",
		"<!-- c -->", "<![CDATA[<&]]>", "<?pi x?>", "<!DOCTYPE a>", "]x", "&#xA;&#x1F600;", "&#13;", "&#xD800;", "<a k='/'>", "<a: k='1'>", "<:a>", "<a:1 k='\r'/>", "<a k=']]>'>", "\uFFFD",
	}
	brokenParts = []string{"<", ">", "/", ":", "=", "'", `"`, "&", ";", "]]>", "&no;", "&#0;", "&#;", "&#xFFFF;", "&#x110000;", "&#X41;", "&#+9;", "\x01", "\xff", "\uFFFF", "<a", "</", "1", " k", "<a:b:c>", "<a k='<'>", "</é"}
)

func join(r *rand.Rand, parts []string, count int) string {
	var text strings.Builder
	for range count {
		text.WriteString(parts[r.IntN(len(parts))])
	}
	return text.String()
}

func TestTokensAreThoseOfTheDecoder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text := join(r, slices.Concat(soundParts, brokenParts), 1+r.IntN(8))
		compare(t, text, ours(readerOf(text)), theirs(text, ignoreCharset))
	}
}

func TestAStreamGivesThemAcrossItsWindows(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, start := range []string{"", "<?xml version='1.0' encoding='windows-1252'?>"} {
		text := start + join(r, append(slices.Clone(soundParts[:11]), strings.Repeat("long ", 700), "<b k='"+strings.Repeat("v", 3000)+"'/>"), 2000) + "<a>\n&"
		compare(t, text, ours(xmltoken.NewStreamReader(iotest.HalfReader(strings.NewReader(text)))), theirs(text, charset.NewReaderLabel))
	}
}

func FuzzTokensAreThoseOfTheDecoder(f *testing.F) {
	f.Add(strings.Join(soundParts, ""))
	f.Fuzz(func(t *testing.T, text string) {
		compare(t, text, ours(readerOf(text)), theirs(text, ignoreCharset))
	})
}

// readerOf gives a reader that was left in the middle of another text.
func readerOf(text string) *xmltoken.Reader {
	r := new(xmltoken.Reader)
	r.Reset(`<earlier a="1" b="2"/>`)
	_, _ = r.Next()
	r.Reset(text)
	return r
}
