package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmltoken"
)

// A whole token is held, and every open element. Excel's own cells end at 32,767 characters.
const (
	maxTokenBytes = 4 << 20
	maxDepth      = 64
)

var errLongToken = fmt.Errorf("a text or tag is longer than the limit of %d bytes", maxTokenBytes)

// part is one XML file of a workbook. After an error it yields no more, and err says why.
type part struct {
	name       string
	input      io.Reader
	tokens     *xmltoken.Reader
	tokenBytes int
	open       []xml.Name
	err        error
}

// readPart has read walk a part from inside its root element.
func (b *Workbook) readPart(name string, read func(*part)) error {
	file := b.files[strings.ToLower(name)]
	if file == nil {
		return fmt.Errorf("the workbook lacks its part %.80q", name)
	}
	content, err := file.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer content.Close() //nolint:errcheck // it was only read
	p := &part{name: name, input: content}
	p.tokens = xmltoken.NewStreamReader(p)
	hasRoot := false
	for range p.children { // to the end, where the checksum is
		hasRoot = true
		read(p)
	}
	if !hasRoot {
		p.fail(errors.New("it is empty"))
	}
	return p.err
}

func (p *part) Read(to []byte) (int, error) {
	if p.tokenBytes > maxTokenBytes {
		return 0, errLongToken
	}
	n, err := p.input.Read(to)
	p.tokenBytes += n
	return n, err
}

func (p *part) fail(err error) {
	if p.err == nil {
		p.err = fmt.Errorf("the workbook's part %s cannot be read: %w", p.name, err)
	}
}

// next returns nil at the end, and after an error.
func (p *part) next() *xmltoken.Token {
	if p.err != nil {
		return nil
	}
	p.tokenBytes = 0
	token, err := p.tokens.Next()
	switch last := len(p.open) - 1; {
	case err == io.EOF && last < 0: //nolint:errorlint // only EOF itself is a clean end
		return nil
	case err == io.EOF: //nolint:errorlint // the same
		p.fail(&xml.SyntaxError{Msg: "unexpected EOF", Line: p.tokens.Line()})
	case err != nil:
		p.fail(err)
	case token.Kind == xmltoken.Start && len(p.open) == maxDepth:
		p.fail(fmt.Errorf("it nests past the limit of %d levels", maxDepth))
	case token.Kind == xmltoken.Start:
		p.open = append(p.open, token.Name)
	case token.Kind == xmltoken.End && (last < 0 || p.open[last] != token.Name):
		p.fail(&xml.SyntaxError{Msg: fmt.Sprintf("unexpected end element </%.60s>", token.Name.Local), Line: p.tokens.Line()})
	case token.Kind == xmltoken.End:
		p.open = p.open[:last]
	}
	if p.err != nil {
		return nil
	}
	return token
}

// children yields the elements in the one that was last entered.
func (p *part) children(yield func(element) bool) {
	for depth := len(p.open); len(p.open) >= depth; {
		token := p.next()
		if token == nil {
			return
		}
		if token.Kind == xmltoken.Start && len(p.open) == depth+1 && !yield(element{token.Name, token.Attr}) {
			return
		}
	}
}

// text reads the rest of the element that was last entered.
func (p *part) text() string {
	var text joined
	for depth := len(p.open); len(p.open) >= depth && p.err == nil; {
		if token := p.next(); token != nil && token.Kind == xmltoken.Text {
			text.add(token.Text)
		}
		if len(text.whole) > maxTokenBytes {
			p.fail(errLongToken)
		}
	}
	return text.whole
}

// richText joins the runs of a string, without their phonetic readings.
func (p *part) richText() string {
	var text joined
	for child := range p.children {
		switch child.Name.Local {
		case "t":
			text.add(unescape(p.text()))
		case "r":
			text.add(p.richText())
		}
		if len(text.whole) > maxTokenBytes {
			p.fail(errLongToken)
		}
	}
	return text.whole
}

// joined is a text from pieces. It copies nothing while there is only one, as there mostly is.
type joined struct {
	whole  string
	copied []byte
}

func (j *joined) add(piece string) {
	if j.whole == "" {
		j.whole = piece
		return
	}
	if j.copied == nil {
		j.copied = []byte(j.whole)
	}
	j.copied = append(j.copied, piece...)
	j.whole = event.View(j.copied)
}

// So a workbook writes what XML cannot hold, in units of UTF-16.
var escapedUnits = regexp.MustCompile(`(?:_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedUnits.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // they are digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// element is a start tag. Its attributes are gone once the part is read further.
type element struct {
	Name xml.Name
	Attr []xml.Attr
}

func (e element) attribute(name string) string {
	for _, attribute := range e.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
