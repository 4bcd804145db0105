package masking

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

const (
	standIn = "***"
	// A value shorter than this is a copy only where it stands as a word, and never in a name or a label.
	distinctBytes = 8
	// A value shorter than this is in much innocent data, so it is looked for only in the message and the reason.
	shortBytes = 3
	// A number this long is a copy anywhere in those two, since a parser may have dropped its zeros.
	numberBytes    = 4
	usualTextBytes = 128
)

// A reason quotes values cut short, and may itself have lost its last quote.
var quotation = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.?)*(?:"|$)`)

// plainValues are what was hidden, folded.
type plainValues struct {
	sorted   []string
	starts   [256]bool
	shortest int
	folded   []byte // the text that is being searched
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
	value := event.View(appendFolded(nil, plain.Text()))
	if value != "-" { // a log's sign for no value
		p.shortest = min(cmp.Or(p.shortest, len(value)), len(value))
		p.sorted, p.starts[value[0]] = append(p.sorted, value), true
	}
}

func (p *plainValues) replaceIn(e *event.Event, hidden map[*event.Value]bool, reversible bool) {
	slices.Sort(p.sorted)
	p.folded = make([]byte, 0, usualTextBytes)
	if message := e.Root().Field("message"); message.Kind() == event.String && !hidden[message] {
		e.Root().Put("message", e.NewString(p.replace(message.Text(), 1)))
	}
	if reason := e.Metadata().Field("error"); reason != nil {
		e.SetError(p.replace(quotation.ReplaceAllLiteralString(reason.Text(), `"…"`), 1))
	}
	// A PIN can equal the year.
	if stamp := e.Root().Field("@timestamp"); stamp.Kind() == event.String && p.replace(stamp.Text(), distinctBytes) == stamp.Text() {
		hidden[stamp] = true
	}
	inName := func(name string) string { return p.replace(name, distinctBytes) }
	inValue := func(text string) string { return p.replace(text, shortBytes) }
	e.RewriteText(event.Rewriting{Name: inName, Value: inValue, Kept: hidden, Reversible: reversible})
}

func (p *plainValues) replace(text string, leastBytes int) string {
	if p.shortest == 0 || len(text) < max(leastBytes, p.shortest) { // no escape is shorter than what it means
		return text
	}
	var copies []span
	for _, escaping := range escapingsFor(text) {
		if strings.Contains(text, escaping.start) {
			copies = append(copies, p.findEscaped(escaping, text, leastBytes)...)
		}
	}
	copies = append(copies, p.find(text, leastBytes)...)
	if copies == nil {
		return text
	}
	slices.SortFunc(copies, func(a, b span) int { return a.start - b.start })
	var clean []byte
	copied := 0
	for _, found := range copies {
		if found.start >= copied {
			clean = append(append(clean, text[copied:found.start]...), standIn...)
		}
		copied = max(copied, found.end)
	}
	return string(clean) + text[copied:]
}

type span struct{ start, end int }

func (p *plainValues) findEscaped(e escaping, text string, leastBytes int) []span {
	plain := e.unescape(text, nil)
	if plain == text {
		return nil
	}
	copies := p.find(plain, leastBytes)
	if copies == nil {
		return nil
	}
	var offsets []int
	e.unescape(text, &offsets)
	for i, found := range copies {
		copies[i] = span{offsets[found.start], offsets[found.end]}
	}
	return copies
}

func (p *plainValues) find(text string, leastBytes int) (copies []span) {
	p.folded = appendFolded(p.folded[:0], text)
	text = event.View(p.folded)
	for at := 0; at+p.shortest <= len(text); at++ {
		if !p.starts[text[at]] {
			continue
		}
		length := p.longestPrefix(text[at:])
		isWord := length >= leastBytes && !isInWord(text, at) && !isInWord(text, at+length)
		isNumber := leastBytes < shortBytes && length >= numberBytes && strings.Trim(text[at:at+length], "0123456789.-") == ""
		if (length >= distinctBytes || isWord || isNumber) && !isInAnotherAddress(text, at, at+length) {
			copies = append(copies, span{at, at + length})
			at += length - 1
		}
	}
	return copies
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

// isInAnotherAddress keeps 10.0.0.1 from counting as a copy in 10.0.0.15.
func isInAnotherAddress(text string, start, end int) bool {
	if (start == 0 || text[start-1]-'0' > 9) && (end == len(text) || text[end]-'0' > 9) {
		return false
	}
	for start > 0 && text[start-1]-'0' <= 9 {
		start--
	}
	longer := text[start : len(text)-len(strings.TrimLeft(text[end:], "0123456789"))]
	_, err := netip.ParseAddr(longer)
	return err == nil
}

func isInWord(lower string, at int) bool {
	isWordByte := func(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }
	return 0 < at && at < len(lower) && isWordByte(lower[at-1]) && isWordByte(lower[at])
}

var lowerASCII = func() (lower [256]byte) {
	for b := range lower {
		lower[b] = byte(b)
	}
	copy(lower['A':], "abcdefghijklmnopqrstuvwxyz")
	return lower
}()

// appendFolded gives lower case, and keeps every byte in its place, as strings.ToLower does not.
func appendFolded(dst []byte, text string) []byte {
	dst = append(dst, text...)
	folded := dst[len(dst)-len(text):]
	var allBits byte
	for i, b := range folded {
		folded[i] = lowerASCII[b]
		allBits |= b
	}
	if allBits < utf8.RuneSelf {
		return dst
	}
	for i, r := range text {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], lower)
		}
	}
	return dst
}
