package xmltoken

import (
	"encoding/xml"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The functions here return the position after what they have read, or 0 if it is not plain.

type byteClass uint8

const (
	startsName byteClass = 1 << iota
	inName
	space
	mayBeOdd // in a text
	startsReference
)

var classes = func() (all [256]byteClass) {
	for b := range all {
		switch c := byte(b); {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_':
			all[b] = startsName | inName
		case '0' <= c && c <= '9', c == '.', c == '-':
			all[b] = inName
		case c == ' ', c == '\n', c == '\t':
			all[b] = space
		case c == '\r':
			all[b] = space | mayBeOdd
		case c < ' ', c >= utf8.RuneSelf, c == '<', c == ']':
			all[b] = mayBeOdd
		case c == '&':
			all[b] = startsReference
		}
	}
	return all
}()

func (r *Reader) is(at int, b byte) bool {
	return at < len(r.text) && r.text[at] == b
}

func (r *Reader) skip(at int, class byteClass) int {
	for text := r.text; uint(at) < uint(len(text)) && classes[text[at]]&class != 0; {
		at++
	}
	return at
}

func (r *Reader) readPlain() (end int) {
	t := &r.token
	switch {
	case !r.is(r.at, '<'):
		t.Kind = Text
		return r.readText(r.at, '<', &t.Text)
	case r.is(r.at+1, '/'):
		t.Kind = End
		if end = r.readName(r.at+len("</"), &t.Name); end > 0 && r.is(end, '>') {
			return end + 1
		}
		return 0
	default:
		t.Kind, t.Attr = Start, t.Attr[:0]
		return r.readAttributes(r.readName(r.at+1, &t.Name))
	}
}

func (r *Reader) readAttributes(at int) int {
	for at > 0 {
		at = r.skip(at, space)
		if r.is(at, '>') {
			return at + 1
		}
		if r.is(at, '/') && r.is(at+1, '>') {
			r.closesNow = true
			return at + len("/>")
		}
		var attribute xml.Attr
		if at = r.readName(at, &attribute.Name); at == 0 || !r.is(at, '=') || !r.is(at+1, '"') && !r.is(at+1, '\'') {
			return 0
		}
		if at = r.readText(at+len(`="`), r.text[at+1], &attribute.Value); at > 0 {
			r.token.Attr, at = append(r.token.Attr, attribute), at+1
		}
	}
	return 0
}

// readName may stop inside a name that is not plain. Nothing that can follow a name is there, so its caller gives up.
func (r *Reader) readName(at int, name *xml.Name) int {
	if at >= len(r.text) || classes[r.text[at]]&startsName == 0 {
		return 0
	}
	end := r.skip(at, inName)
	*name = xml.Name{Local: r.text[at:end]}
	if !r.is(end, ':') {
		return end
	}
	if localEnd := r.skip(end+1, inName); localEnd > end+1 {
		*name = xml.Name{Space: name.Local, Local: r.text[end+1 : localEnd]}
		return localEnd
	}
	return 0
}

// readText stops before the delimiter.
func (r *Reader) readText(at int, delimiter byte, text *string) int {
	length := strings.IndexByte(r.text[at:], delimiter)
	if length < 0 {
		return 0
	}
	*text = r.text[at : at+length]
	var found byteClass
	for _, b := range []byte(*text) {
		found |= classes[b]
	}
	if found&mayBeOdd != 0 && (strings.Contains(*text, "]]>") || strings.ContainsFunc(*text, isOdd)) {
		return 0
	}
	if found&startsReference != 0 && !resolve(text) {
		return 0
	}
	return at + length
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

// resolve replaces references to characters, and reports whether all were plain.
func resolve(text *string) bool {
	before, rest, found := strings.Cut(*text, "&")
	var resolved strings.Builder
	resolved.Grow(len(*text))
	for ; found; before, rest, found = strings.Cut(rest, "&") {
		name, after, isClosed := strings.Cut(rest, ";")
		meant := meaningOf(name)
		if !isClosed || meant == 0 {
			return false
		}
		resolved.WriteString(before)
		resolved.WriteRune(meant)
		rest = after
	}
	resolved.WriteString(before)
	*text = resolved.String()
	return true
}

// meaningOf returns 0 for a reference that is not plain.
func meaningOf(name string) rune {
	digits, isNumber := strings.CutPrefix(name, "#")
	if !isNumber {
		return entities[name]
	}
	base := 10
	if hexadecimal, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hexadecimal, 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	if err != nil || !utf8.ValidRune(rune(code)) || isOdd(rune(code)) {
		return 0
	}
	return rune(code)
}

func isOdd(c rune) bool {
	return c < ' ' && c != '\n' && c != '\t' || c == '<' || utf8.RuneError <= c && c <= 0xFFFF
}
