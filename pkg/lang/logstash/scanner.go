package logstash

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	digits     = "0123456789"
	wordBytes  = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-" + digits
	quotes     = `"'`
	maxNesting = 256
)

// scanner keeps the first error and then stands at the end, so its callers need not check.
type scanner struct {
	text    string
	lines   []line
	at      int
	depth   int
	escapes bool
	err     error
}

type line struct {
	Position
	offset int
}

// newScanner joins the files, since Logstash lets a block start in one and end in another.
func newScanner(files []File, escapes bool) *scanner {
	s := &scanner{escapes: escapes}
	var text strings.Builder
	for _, file := range files {
		for i, content := range strings.Split(strings.TrimSuffix(file.Text, "\n"), "\n") {
			s.lines = append(s.lines, line{Position{File: file.Name, Line: i + 1}, text.Len()})
			text.WriteString(strings.TrimSuffix(content, "\r") + "\n")
		}
	}
	s.text = text.String()
	return s
}

// position returns where the next token is.
func (s *scanner) position() Position {
	s.skipSpace()
	return s.lines[sort.Search(len(s.lines), func(i int) bool { return s.lines[i].offset > s.at })-1].Position
}

func (s *scanner) failAt(at Position, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("%s: %w", at, fmt.Errorf(format, args...))
	}
	s.at = len(s.text)
}

func (s *scanner) expected(what string) {
	if s.ended() {
		what += ", but the configuration ends"
	}
	s.failAt(s.position(), "expected %s", what)
}

func (s *scanner) skipSpace() {
	for {
		s.at = len(s.text) - len(strings.TrimLeft(s.text[s.at:], " \t\r\n"))
		if !strings.HasPrefix(s.text[s.at:], "#") {
			return
		}
		s.at += strings.IndexByte(s.text[s.at:], '\n')
	}
}

func (s *scanner) rest() string {
	s.skipSpace()
	return s.text[s.at:]
}

func (s *scanner) ended() bool {
	return s.rest() == ""
}

func (s *scanner) startsWith(characters string) bool {
	return !s.ended() && strings.IndexByte(characters, s.text[s.at]) >= 0
}

// take reads the first of the symbols or whole words that comes next, and returns it.
func (s *scanner) take(tokens ...string) string {
	for _, token := range tokens {
		if strings.HasPrefix(s.rest(), token) && (!strings.Contains(wordBytes, token[:1]) || s.peekWord() == token) {
			s.at += len(token)
			return token
		}
	}
	return ""
}

func (s *scanner) require(token string) {
	if s.take(token) == "" {
		s.expected(token)
	}
}

// until reads the inside of a bracket that has just been opened, one part for each call of read.
func (s *scanner) until(closing string, read func()) {
	opened := s.position()
	defer s.nest()()
	for s.take(closing) == "" && s.err == nil {
		if s.ended() {
			s.failAt(opened, "what starts here is not closed by %s", closing)
		} else {
			read()
		}
	}
}

func (s *scanner) nest() (leave func()) {
	s.depth++
	if s.depth > maxNesting {
		s.failAt(s.position(), "this is nested more deeply than the limit of %d; each else if counts", maxNesting)
	}
	return func() { s.depth-- }
}

func (s *scanner) peekWord() string {
	rest := s.rest()
	return rest[:len(rest)-len(strings.TrimLeft(rest, wordBytes))]
}

// name reads a word or a string.
func (s *scanner) name(what string) string {
	if s.startsWith(quotes) {
		return s.quoted()
	}
	word := s.peekWord()
	s.at += len(word)
	if word == "" {
		s.expected(what)
	}
	return word
}

// number returns "" if none comes next.
func (s *scanner) number() string {
	rest := s.rest()
	unsigned := strings.TrimPrefix(rest, "-")
	after := strings.TrimLeft(unsigned, digits)
	if len(after) == len(unsigned) {
		return ""
	}
	if fraction, ok := strings.CutPrefix(after, "."); ok {
		after = strings.TrimLeft(fraction, digits)
	}
	s.at = len(s.text) - len(after)
	return strings.TrimSuffix(rest[:len(rest)-len(after)], ".")
}

// delimited returns what is between the next character and its like. Only that character can be
// hidden by a backslash, even by one that follows another.
func (s *scanner) delimited() string {
	at, rest := s.position(), s.rest()
	for i := 1; i < len(rest); i++ {
		if rest[i] == rest[0] && rest[i-1] != '\\' {
			s.at += i + 1
			return s.valid(at, rest[1:i])
		}
	}
	s.failAt(at, "a %c is not closed", rest[0])
	return ""
}

// valid refuses what is not UTF-8. Only a comment may be.
func (s *scanner) valid(at Position, text string) string {
	if !utf8.ValidString(text) {
		s.failAt(at, "this text is not UTF-8")
	}
	return text
}

func (s *scanner) quoted() string {
	text := s.delimited()
	if s.escapes {
		return strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\0`, "\x00").Replace(text)
	}
	return text
}
