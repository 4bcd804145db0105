package masking

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/event"
)

const (
	standIn = "***"
	// A value shorter than this is a copy only where it stands as a word, and never in a name or a label.
	distinctBytes = 8
	// A value shorter than this is in much innocent data, so it is looked for only in the message and the reason.
	shortBytes = 3
)

// A reason quotes values cut short, and may itself have lost its last quote.
var quotation = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.?)*(?:"|$)`)

// plainValues are the spellings of what was hidden, in lower case.
type plainValues struct {
	sorted []string
	starts [256]bool
}

func (p *plainValues) add(plain, result *event.Value) {
	for i, element := range plain.Elements() {
		p.add(element, result.At(i))
	}
	for _, inner := range plain.Fields() {
		p.add(inner, nil)
	}
	if kind := plain.Kind(); kind != event.String && kind != event.Number || plain.Text() == "" || plain.Text() == result.Text() {
		return
	}
	for _, spelling := range spellings(plain.Text()) {
		spelling = lowerASCII(spelling)
		p.sorted, p.starts[spelling[0]] = append(p.sorted, spelling), true
	}
}

// spellings returns a text as it may stand in the JSON, CSV, XML or URL that it was parsed from.
func spellings(text string) []string {
	inURL := url.QueryEscape(text)
	if inURL == text {
		return []string{text}
	}
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, inASCII := inner(string(event.AppendQuoted(nil, text))), inner(strconv.QuoteToASCII(text))
	inXML := strings.ReplaceAll(strings.ReplaceAll(html.EscapeString(text), "&#34;", "&quot;"), "&#39;", "&apos;")
	return []string{text, inJSON, inASCII, strings.ReplaceAll(inASCII, "/", `\/`), strings.ReplaceAll(text, `"`, `""`), inXML, inURL, url.PathEscape(text)}
}

func (p *plainValues) replaceIn(e *event.Event, hidden map[*event.Value]bool) {
	slices.Sort(p.sorted)
	if message := e.Root().Field("message"); message.Kind() == event.String && !hidden[message] {
		e.Root().Put("message", e.NewString(p.replace(message.Text(), 1)))
	}
	if reason := e.Metadata().Field("error"); reason != nil {
		e.SetError(p.replace(quotation.ReplaceAllLiteralString(reason.Text(), `"…"`), 1))
	}
	inName := func(name string) string { return p.replace(name, distinctBytes) }
	inValue := func(text string) string { return p.replace(text, shortBytes) }
	e.RewriteText(inName, inValue, hidden)
}

func (p *plainValues) replace(text string, leastBytes int) string {
	if len(text) < leastBytes {
		return text
	}
	lower := lowerASCII(text)
	var clean []byte
	copied := 0
	for at := 0; at < len(text); at++ {
		if !p.starts[lower[at]] {
			continue
		}
		end := at + p.longestPrefix(lower[at:])
		if end-at >= distinctBytes || end-at >= leastBytes && !isInWord(lower, at) && !isInWord(lower, end) {
			clean = append(append(clean, text[copied:at]...), standIn...)
			copied, at = end, end-1
		}
	}
	if clean == nil {
		return text
	}
	return string(clean) + text[copied:]
}

// longestPrefix returns the length of the longest value that text starts with.
func (p *plainValues) longestPrefix(text string) int {
	for {
		i, found := slices.BinarySearch(p.sorted, text)
		if found {
			return len(text)
		}
		shared := 0
		for i > 0 && shared < len(p.sorted[i-1]) && p.sorted[i-1][shared] == text[shared] {
			shared++
		}
		if shared == 0 {
			return 0
		}
		text = text[:shared]
	}
}

func isInWord(lower string, at int) bool {
	isWordByte := func(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }
	return 0 < at && at < len(lower) && isWordByte(lower[at-1]) && isWordByte(lower[at])
}

// lowerASCII keeps every byte in its place, as strings.ToLower does not.
func lowerASCII(text string) string {
	if !strings.ContainsFunc(text, unicode.IsUpper) {
		return text
	}
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return event.View(lower)
}
