package logstash

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
)

const (
	digits     = "0123456789"
	wordBytes  = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-" + digits
	quotes     = `"'`
	maxNesting = 256
)

// parser keeps the first error and then stands at the end, so its callers need not check.
type parser struct {
	text    string
	lines   []line
	at      int
	depth   int
	escapes bool
	err     error
}

type line struct {
	config.Position
	offset int
}

// newParser joins the files, since Logstash lets a block start in one and end in another.
func newParser(files []File, escapes bool) *parser {
	p := &parser{escapes: escapes}
	var text strings.Builder
	for _, file := range files {
		for i, content := range strings.Split(strings.TrimSuffix(file.Text, "\n"), "\n") {
			p.lines = append(p.lines, line{config.Position{File: file.Name, Line: i + 1}, text.Len()})
			text.WriteString(strings.TrimSuffix(content, "\r") + "\n")
		}
	}
	p.text = text.String()
	return p
}

// position returns where the next token is.
func (p *parser) position() config.Position {
	p.skipSpace()
	return p.lines[sort.Search(len(p.lines), func(i int) bool { return p.lines[i].offset > p.at })-1].Position
}

func (p *parser) failAt(at config.Position, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s: %w", at, fmt.Errorf(format, args...))
	}
	p.at = len(p.text)
}

func (p *parser) expected(what string) {
	if p.ended() {
		what += ", but the configuration ends"
	}
	p.failAt(p.position(), "expected %s", what)
}

func (p *parser) skipSpace() {
	for {
		p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r\n"))
		if !strings.HasPrefix(p.text[p.at:], "#") {
			return
		}
		p.at += strings.IndexByte(p.text[p.at:], '\n')
	}
}

func (p *parser) rest() string {
	p.skipSpace()
	return p.text[p.at:]
}

func (p *parser) ended() bool {
	return p.rest() == ""
}

func (p *parser) startsWith(characters string) bool {
	return !p.ended() && strings.IndexByte(characters, p.text[p.at]) >= 0
}

// take reads the first of the symbols or whole words that comes next, and returns it.
func (p *parser) take(tokens ...string) string {
	for _, token := range tokens {
		if strings.HasPrefix(p.rest(), token) && (!strings.Contains(wordBytes, token[:1]) || p.peekWord() == token) {
			p.at += len(token)
			return token
		}
	}
	return ""
}

func (p *parser) require(token string) {
	if p.take(token) == "" {
		p.expected(token)
	}
}

// until reads the inside of a bracket that has just been opened, one part for each call of read.
func (p *parser) until(closing string, read func()) {
	opened := p.position()
	defer p.nest()()
	for p.take(closing) == "" && p.err == nil {
		if p.ended() {
			p.failAt(opened, "what starts here is not closed by %s", closing)
		} else {
			read()
		}
	}
}

func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > maxNesting {
		p.failAt(p.position(), "this is nested more deeply than the limit of %d; each else if counts", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) peekWord() string {
	rest := p.rest()
	return rest[:len(rest)-len(strings.TrimLeft(rest, wordBytes))]
}

// name reads a word or a string.
func (p *parser) name(what string) string {
	if p.startsWith(quotes) {
		return p.quoted()
	}
	word := p.peekWord()
	p.at += len(word)
	if word == "" {
		p.expected(what)
	}
	return word
}

// number returns "" if none comes next.
func (p *parser) number() string {
	rest := p.rest()
	unsigned := strings.TrimPrefix(rest, "-")
	after := strings.TrimLeft(unsigned, digits)
	if len(after) == len(unsigned) {
		return ""
	}
	if fraction, ok := strings.CutPrefix(after, "."); ok {
		after = strings.TrimLeft(fraction, digits)
	}
	p.at = len(p.text) - len(after)
	return strings.TrimSuffix(rest[:len(rest)-len(after)], ".")
}

// delimited returns what is between the next character and its like. Only that character can be
// hidden by a backslash, even by one that follows another.
func (p *parser) delimited() string {
	at, rest := p.position(), p.rest()
	for i := 1; i < len(rest); i++ {
		if rest[i] == rest[0] && rest[i-1] != '\\' {
			p.at += i + 1
			return p.valid(at, rest[1:i])
		}
	}
	p.failAt(at, "a %c is not closed", rest[0])
	return ""
}

// valid refuses what is not UTF-8. Only a comment may be.
func (p *parser) valid(at config.Position, text string) string {
	if !utf8.ValidString(text) {
		p.failAt(at, "this text is not UTF-8")
	}
	return text
}

func (p *parser) quoted() string {
	text := p.delimited()
	if p.escapes {
		return strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\0`, "\x00").Replace(text)
	}
	return text
}
