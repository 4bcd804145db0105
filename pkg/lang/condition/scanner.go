package condition

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner keeps the first error and then stands at the end, so its callers need not check.
type scanner struct {
	text string
	at   int
	err  error
}

func (s *scanner) rest() string {
	return s.text[s.at:]
}

func (s *scanner) failAt(offset int, format string, args ...any) {
	if s.err == nil {
		before := s.text[:offset]
		place := fmt.Sprintf("column %d", utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1)
		if breaks := strings.Count(before, "\n"); breaks > 0 {
			place = fmt.Sprintf("line %d, %s", breaks+1, place)
		}
		s.err = fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
	}
	s.at = len(s.text)
}

func (s *scanner) expected(what string) {
	if s.rest() == "" {
		s.failAt(len(strings.TrimRightFunc(s.text, unicode.IsSpace)), "expected %s, but the condition ends", what)
	} else {
		s.failAt(s.at, "expected %s, not %.20q", what, s.rest())
	}
}

// skipSpace returns where the next token starts.
func (s *scanner) skipSpace() int {
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), unicode.IsSpace))
	return s.at
}

// take reads the first of the symbols or words that comes next, words in any letter case.
func (s *scanner) take(tokens ...string) bool {
	s.skipSpace()
	for _, token := range tokens {
		isWord := isNameRune(rune(token[0]))
		if isWord && strings.EqualFold(s.peekName(), token) {
			s.name()
			return true
		}
		if !isWord && s.takeAdjacent(token) {
			return true
		}
	}
	return false
}

func (s *scanner) takeAdjacent(symbol string) bool {
	found := strings.HasPrefix(s.rest(), symbol)
	if found {
		s.at += len(symbol)
	}
	return found
}

func (s *scanner) require(token string) {
	if !s.take(token) {
		s.expected(token)
	}
}

func (s *scanner) startsWith(characters string) bool {
	return s.rest() != "" && strings.IndexByte(characters, s.text[s.at]) >= 0
}

func isNameRune(r rune) bool {
	return r == '_' || r == '@' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (s *scanner) peekName() string {
	return strings.TrimSuffix(s.rest(), strings.TrimLeftFunc(s.rest(), isNameRune))
}

func (s *scanner) name() string {
	name := s.peekName()
	s.at += len(name)
	return name
}

// delimited reads up to the next of the character that it stands on, and returns what is
// between them as written. A backslash hides the character after it.
func (s *scanner) delimited() string {
	start := s.at
	for i := start + 1; i < len(s.text); i++ {
		switch s.text[i] {
		case '\\':
			i++
		case s.text[start]:
			s.at = i + 1
			return s.text[start+1 : i]
		}
	}
	s.failAt(start, "this %c is not closed", s.text[start])
	return ""
}

var singleQuoted = strings.NewReplacer(`\\`, `\`, `\'`, `'`)

// quoted reads a string. An unknown escape keeps its backslash, so "\d" and "\\d" are one pattern.
func (s *scanner) quoted() string {
	if s.startsWith("'") {
		return singleQuoted.Replace(s.delimited())
	}
	var text strings.Builder
	for raw := s.delimited(); raw != ""; {
		if len(raw) > 1 && raw[0] == '\\' && strings.IndexByte(`\"nrtu`, raw[1]) >= 0 {
			if r, _, rest, err := strconv.UnquoteChar(raw, '"'); err == nil {
				text.WriteRune(r)
				raw = rest
				continue
			}
		}
		text.WriteByte(raw[0])
		raw = raw[1:]
	}
	return text.String()
}
