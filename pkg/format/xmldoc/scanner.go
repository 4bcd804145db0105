// Package xmldoc reads XML that nobody vouches for: it loads nothing from elsewhere, and bounds
// nesting and the expansion of entities.
package xmldoc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmltoken"
)

// Check returns what makes a text in UTF-8 no document.
func Check(text []byte, limits event.Limits) error {
	for s := newScanner(bytes.TrimPrefix(text, []byte("\uFEFF")), limits); ; {
		if token, err := s.next(); token == nil || err != nil {
			return err
		}
	}
}

// scanner yields a well-formed document's tokens, with their prefixes as they were written.
type scanner struct {
	text    []byte // with entities expanded
	limits  event.Limits
	tokens  xmltoken.Reader
	start   int       // of the last token, in text
	open    []openTag // the last token's ancestors, and itself if it is a start tag
	hasRoot bool
	hasDTD  bool
}

type openTag struct {
	name         xml.Name
	declarations []xml.Attr // of namespaces
}

func newScanner(text []byte, limits event.Limits) *scanner {
	s := new(scanner)
	s.reset(text, limits)
	return s
}

func (s *scanner) reset(text []byte, limits event.Limits) {
	s.limits, s.open, s.hasRoot, s.hasDTD = limits, s.open[:0], false, false
	s.read(text)
}

var minorVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml\s+version\s*=\s*["']1\.([1-9])["']`)
})

func (s *scanner) read(text []byte) {
	// The decoder refuses any version but 1.0, though XML says to read each 1.x as that.
	if hasDeclaration(text) {
		if at := minorVersion().FindSubmatchIndex(text); at != nil {
			text = slices.Concat(text[:at[2]], []byte("0"), text[at[3]:])
		}
	}
	s.text = text
	s.tokens.Reset(event.View(text))
}

func hasDeclaration(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<?xml"))
}

// end is where the last token ends in text.
func (s *scanner) end() int {
	return s.tokens.Offset()
}

// next returns nil after the last token.
func (s *scanner) next() (*xmltoken.Token, error) {
	s.start = s.end()
	if s.limits.Exceeded(len(s.text)) && s.limits.Exceeded(valuesInTree*attributesOf(s.text[s.start:])) {
		return nil, s.limits.TooManyValues()
	}
	token, err := s.tokens.Next()
	if err != nil {
		return nil, s.stop(err)
	}
	switch token.Kind {
	case xmltoken.Start:
		err = s.enter(token)
	case xmltoken.End:
		err = s.leave(token)
	case xmltoken.Text:
		if len(s.open) == 0 && strings.TrimSpace(token.Text) != "" {
			err = s.wrong("there is text outside the root element")
		}
	case xmltoken.Directive:
		err = s.declare(token.Text)
	}
	return token, err
}

// stop returns nil at the end of a whole document.
func (s *scanner) stop(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case len(s.open) > 0:
		return s.wrong("<%.60s> is not closed", qualified(s.open[len(s.open)-1].name))
	case !s.hasRoot:
		return s.wrong("there is no element")
	default:
		return nil
	}
}

func (s *scanner) enter(tag *xmltoken.Token) error {
	if len(s.open) == 0 && s.hasRoot {
		return s.wrong("<%.60s> is a second root element", qualified(tag.Name))
	}
	if len(s.open) == s.limits.Depth {
		return s.limits.TooDeep()
	}
	var declarations []xml.Attr
	if name, ok := repeatedName(tag.Attr); ok {
		return s.wrong("<%.60s> has the attribute %.60s twice", qualified(tag.Name), qualified(name))
	}
	for _, attribute := range tag.Attr {
		if _, declares := declaredPrefix(attribute.Name); declares {
			declarations = append(declarations, attribute)
		}
	}
	s.open, s.hasRoot = append(s.open, openTag{tag.Name, declarations}), true
	return nil
}

func repeatedName(attributes []xml.Attr) (xml.Name, bool) {
	if len(attributes) < 2 {
		return xml.Name{}, false
	}
	seen := map[xml.Name]bool{}
	for _, attribute := range attributes {
		if seen[attribute.Name] {
			return attribute.Name, true
		}
		seen[attribute.Name] = true
	}
	return xml.Name{}, false
}

func (s *scanner) leave(tag *xmltoken.Token) error {
	last := len(s.open) - 1
	if last < 0 {
		return s.wrong("</%.60s> closes nothing", qualified(tag.Name))
	}
	if name := s.open[last].name; name != tag.Name {
		return s.wrong("<%.60s> is closed by </%.60s>", qualified(name), qualified(tag.Name))
	}
	s.open = s.open[:last]
	return nil
}

// declare takes a DOCTYPE, and goes on in a copy of the text that has its entities expanded.
func (s *scanner) declare(doctype string) error {
	if s.hasRoot || s.hasDTD {
		return s.wrong("a declaration is out of place")
	}
	if len(doctype) > maxDoctypeBytes {
		return s.wrong("the DOCTYPE is longer than the limit of %d bytes", maxDoctypeBytes)
	}
	s.hasDTD = true
	x := expansion{entities: entitiesIn(doctype)}
	if len(x.entities) == 0 {
		return nil
	}
	x.text = slices.Repeat([]byte{'\n'}, s.tokens.Line()-1) // so that errors name the right line
	if err := x.append(event.View(s.text[s.end():]), 0); err != nil {
		return err
	}
	s.read(x.text)
	return nil
}

func (s *scanner) wrong(format string, args ...any) error {
	return &xml.SyntaxError{Msg: fmt.Sprintf(format, args...), Line: s.tokens.Line()}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// declaredPrefix reports whether an attribute declares a namespace, and for which prefix.
func declaredPrefix(attribute xml.Name) (prefix string, declares bool) {
	if attribute.Space == "xmlns" {
		return attribute.Local, true
	}
	return "", attribute == xml.Name{Local: "xmlns"}
}

// What an element, attribute or comment costs, in the values of [event.Limits]. A tree holds its text too, in larger nodes.
const (
	valuesWhenConverted = 2
	valuesInTree        = 4
)

// A DOCTYPE is searched as a whole.
const maxDoctypeBytes = 1 << 20

// attributesOf counts those of the start tag with which a text begins, since the decoder would hold all before we saw one.
func attributesOf(text []byte) (count int) {
	if len(text) < 2 || text[0] != '<' || text[1] == '!' || text[1] == '?' {
		return 0
	}
	for {
		open := bytes.IndexAny(text, `"'>`)
		if open < 0 || text[open] == '>' {
			return count
		}
		length := bytes.IndexByte(text[open+1:], text[open])
		if length < 0 {
			return count
		}
		text = text[open+length+2:]
		count++
	}
}

var declaredCharset = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
})

// Decode gives UTF-8. A byte order mark goes before the named charset, and that before XML's own declaration.
func Decode(data []byte, name string) ([]byte, error) {
	if name == "" && hasDeclaration(data) {
		// A declaration that reads as ASCII is not in UTF-16, though .NET's often say so.
		if declared := declaredCharset().FindSubmatch(data); declared != nil && !strings.HasPrefix(strings.ToLower(string(declared[1])), "utf-16") {
			name = string(declared[1])
		}
	}
	from := encoding.Nop
	if named, canonical := charset.Lookup(name); (named == nil || canonical == "replacement") && name != "" {
		return nil, fmt.Errorf("the charset %.40q is unknown", name)
	} else if named != nil && canonical != "utf-8" {
		from = named
	}
	if from == encoding.Nop && (len(data) == 0 || data[0] < utf8.RuneSelf) { // no byte order mark
		return bytes.TrimSpace(data), nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(from.NewDecoder()), data)
	return bytes.TrimSpace(text), err
}

// Payload decodes an event's payload.
func Payload(e *event.Event) ([]byte, error) {
	if e.IsObject() {
		return nil, errors.New("the payload is a JSON object, not XML: give its source the codec raw")
	}
	return Decode(e.Bytes(), "")
}
