// Package xmltoken gives the tokens that [xml.Decoder.RawToken] gives, several times faster. It reads
// plain tags and texts itself, and leaves each other token, and every mistake, to that decoder.
package xmltoken

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/numastash/numastash/pkg/event"
)

// Kind is a token's type.
type Kind uint8

// The kinds. A tag that closes itself gives Start and then End.
const (
	Start Kind = iota + 1
	End
	Text
	Comment
	Directive
	Instruction
)

// Token is valid until the next is read. Its strings may be kept.
type Token struct {
	Kind Kind
	Name xml.Name // with its prefix as Space
	Attr []xml.Attr
	Text string
}

// Reader reads tokens. It does not check that tags match.
type Reader struct {
	text      string
	at        int
	token     Token
	closesNow bool

	// Only for a stream, of which text is a window.
	more                     io.Reader
	moreErr                  error
	bytesBefore, linesBefore int
}

const (
	windowBytes = 64 << 10
	// A token that passes the window's end is the decoder's, so the window moves on before that is likely.
	leastAheadBytes = 1 << 10
)

// Reset starts on a text in UTF-8, whatever that declares.
func (r *Reader) Reset(text string) {
	*r = Reader{text: text, token: Token{Attr: r.token.Attr[:0]}}
}

// NewStreamReader reads a stream in the charset that it declares.
func NewStreamReader(stream io.Reader) *Reader {
	return &Reader{more: stream}
}

// Offset is where the last token ends.
func (r *Reader) Offset() int {
	return r.bytesBefore + r.at
}

// Line is the line on which the last token ends.
func (r *Reader) Line() int {
	return 1 + r.linesBefore + strings.Count(r.text[:r.at], "\n")
}

// Next returns [io.EOF] after the last token.
func (r *Reader) Next() (*Token, error) {
	if r.closesNow {
		r.token.Kind, r.closesNow = End, false
		return &r.token, nil
	}
	if r.more != nil && len(r.text)-r.at < leastAheadBytes {
		r.moveOn()
	}
	if r.at == len(r.text) && r.more == nil {
		return nil, io.EOF
	}
	if end := r.readPlain(); end > 0 {
		r.at = end
		return &r.token, nil
	}
	return &r.token, r.decode()
}

// moveOn keeps the two bytes before the position, at which decode looks again.
func (r *Reader) moveOn() {
	if r.more == nil || r.moreErr != nil {
		return
	}
	gone := max(r.at-2, 0)
	window := append(make([]byte, 0, windowBytes), r.text[gone:]...)
	for len(window) < cap(window) && r.moreErr == nil {
		var n int
		n, r.moreErr = r.more.Read(window[len(window):cap(window)])
		window = window[:len(window)+n]
	}
	r.bytesBefore, r.linesBefore = r.bytesBefore+gone, r.linesBefore+strings.Count(r.text[:gone], "\n")
	r.text, r.at = event.View(window), r.at-gone
}

// bytewise is the reader as the decoder sees it.
type bytewise Reader

func (b *bytewise) ReadByte() (byte, error) {
	if b.at == len(b.text) {
		(*Reader)(b).moveOn()
	}
	switch {
	case b.at < len(b.text):
		b.at++
		return b.text[b.at-1], nil
	case b.moreErr != nil:
		return 0, b.moreErr
	default:
		return 0, io.EOF
	}
}

func (b *bytewise) Read([]byte) (int, error) {
	return 0, errors.ErrUnsupported // the decoder prefers ReadByte
}

func (r *Reader) decode() error {
	start, declared := r.Offset(), ""
	decoder := xml.NewDecoder((*bytewise)(r))
	decoder.CharsetReader = func(label string, same io.Reader) (io.Reader, error) {
		declared = label
		return same, nil
	}
	token, err := decoder.RawToken()
	r.at = start + int(decoder.InputOffset()) - r.bytesBefore // it may have looked one byte further
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		syntax.Line = r.Line()
	}
	switch token := token.(type) {
	case xml.StartElement:
		r.token, r.closesNow = Token{Kind: Start, Name: token.Name, Attr: token.Attr}, r.text[r.at-2] == '/'
	case xml.EndElement:
		r.token = Token{Kind: End, Name: token.Name}
	case xml.CharData:
		r.token = Token{Kind: Text, Text: event.View(token)} // the decoder is not used again
	case xml.Comment:
		r.token = Token{Kind: Comment, Text: event.View(token)}
	case xml.Directive:
		r.token = Token{Kind: Directive, Text: event.View(token)}
	case xml.ProcInst:
		r.token = Token{Kind: Instruction}
	}
	if err == nil && declared != "" && r.more != nil {
		return r.switchTo(declared)
	}
	return err
}

func (r *Reader) switchTo(label string) (err error) {
	rest := io.Reader(strings.NewReader(r.text[r.at:]))
	if r.moreErr == nil {
		rest = io.MultiReader(rest, r.more)
	} else if r.moreErr != io.EOF { //nolint:errorlint // only EOF itself is a clean end
		return r.moreErr
	}
	r.text, r.moreErr = r.text[:r.at], nil
	r.more, err = charset.NewReaderLabel(label, rest)
	return err
}
