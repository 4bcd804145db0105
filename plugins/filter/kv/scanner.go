package kv

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type grammar struct {
	fields, values    separator
	lenient, brackets bool
}

const (
	openers    = `"'([<`
	closers    = `"')]>`
	quoteCount = 2 // the rest are brackets
)

// scanner reads one text's pairs, in linear time.
type scanner struct {
	*grammar
	text               string
	at                 int
	fieldEnds, keyEnds places
	closes             [len(closers)]int // where each was last found, so that an open quote is searched once
}

func (g *grammar) scan(text string) (scanner, error) {
	text = strings.TrimRight(text, "\r\n")
	fieldEnds, fieldErr := g.fields.in(text)
	keyEnds, keyErr := g.values.in(text)
	return scanner{grammar: g, text: text, fieldEnds: fieldEnds, keyEnds: keyEnds}, cmp.Or(fieldErr, keyErr)
}

func (s *scanner) next() (key, value string, ok bool) {
	for s.at < len(s.text) {
		start := s.at
		for !s.endsField(s.at) && s.keyEnds.at(s.text, s.at) == 0 {
			s.at = s.after(s.at)
		}
		key = s.text[start:s.at]
		if s.lenient {
			key = strings.TrimRight(key, " ")
		}
		if key == "" {
			s.at = max(s.after(s.at), s.at+s.fieldEnds.at(s.text, s.at), s.at+s.keyEnds.at(s.text, s.at))
		} else if s.takeValueSplit() {
			value = s.value()
			s.at += s.fieldEnds.at(s.text, s.at)
			return key, value, true
		}
	}
	return "", "", false
}

// after steps over a character, and over the one that it escapes.
func (s *scanner) after(i int) int {
	if i+1 < len(s.text) && s.text[i] == '\\' {
		i++
	}
	_, size := utf8.DecodeRuneInString(s.text[i:])
	return i + size
}

// With a pattern, a line's end ends a field too, as in Logstash.
func (s *scanner) endsField(i int) bool {
	return i == len(s.text) || s.fieldEnds.at(s.text, i) > 0 || s.fields.pattern != nil && s.text[i] == '\n'
}

func (s *scanner) isPadding(i int) bool {
	return s.lenient && i < len(s.text) && s.text[i] == ' '
}

func (s *scanner) takeValueSplit() bool {
	end := s.at
	for s.keyEnds.at(s.text, end) == 0 {
		if !s.isPadding(end) {
			return false
		}
		end++
	}
	followsKey := end == s.at
	afterSplit := end + s.keyEnds.at(s.text, end)
	for s.at = afterSplit; s.isPadding(s.at) && s.fieldEnds.at(s.text, s.at) <= 1; {
		s.at++
	}
	if followsKey && s.at > afterSplit && s.text[end:afterSplit] == "=" && s.endsField(s.at-1) && startsWithPair(s.text[s.at:]) {
		s.at-- // the value is empty, as in OUT= MAC=aa:bb
	}
	return true
}

func startsWithPair(text string) bool {
	afterName := strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-@", r)
	})
	return len(afterName) < len(text) && strings.HasPrefix(afterName, "=")
}

func (s *scanner) value() string {
	start, kind := s.at, -1
	if start < len(s.text) {
		kind = strings.IndexByte(openers, s.text[start])
	}
	isQuoted := kind >= 0 && (kind < quoteCount || s.brackets)
	if isQuoted {
		if end := s.closing(kind); end < len(s.text) && s.endsField(end+1) {
			s.at = end + 1
			return s.text[start+1 : end]
		}
	}
	for !s.endsField(s.at) {
		s.at = s.after(s.at)
	}
	value := s.text[start:s.at]
	if isQuoted && len(value) > 2 && value[len(value)-2] == '\\' && value[len(value)-1] == closers[kind] { // "C:\"
		return value[1 : len(value)-1]
	}
	return value
}

func (s *scanner) closing(kind int) int {
	if end := &s.closes[kind]; *end <= s.at {
		for *end = s.at + 1; *end < len(s.text) && s.text[*end] != closers[kind]; {
			*end = s.after(*end)
		}
	}
	return s.closes[kind]
}
