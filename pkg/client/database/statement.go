package database

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Statement is SQL whose named parameters have become the driver's placeholders.
type Statement struct {
	// Parameters holds the name of each placeholder, in order.
	Parameters []string
	// Limit is the word, such as LIMIT, with which the statement or a subquery cuts the result short.
	Limit string

	text    string
	selects int // where the outermost SELECT starts
	// ordered and limited are of the outermost query.
	ordered, limited bool
	writes           bool
}

// Parse finds :name for each of the names, in any letter case. Quoted text, comments and :: casts are left alone.
func (d *Database) Parse(text string, names ...string) (*Statement, error) {
	return d.parse(text, func(token string) (string, error) {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(token, ":"+name) }); i >= 0 {
			return names[i], nil
		}
		return "", nil
	})
}

// parse asks of each token which parameter it is, if any.
func (d *Database) parse(text string, parameter func(token string) (name string, err error)) (*Statement, error) {
	s := &Statement{selects: -1}
	var written strings.Builder
	inner, end, previous := &scope{givesRows: true}, 0, ""
	for text != "" {
		token, isComment := d.token(text)
		if token == "" {
			return nil, fmt.Errorf("the quote or comment at %.20q does not end", text)
		}
		text = text[len(token):]
		name, err := parameter(token)
		switch word := strings.ToUpper(token); {
		case isComment:
		case err != nil:
			return nil, err
		case name != "":
			s.Parameters = append(s.Parameters, name)
			token = d.placeholder(len(s.Parameters))
			inner.hasParameter = true
		case word == "(":
			inner = inner.open(previous)
		case word == ")" && inner.outer != nil:
			s.Limit, inner = cmp.Or(s.Limit, inner.cut()), inner.close()
		case previous == "." || previous == "AS":
		case slices.Contains(d.limitWords, word):
			inner.limit = word
		case slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "MERGE", "INTO", "CREATE"}, word):
			s.writes = true
		case word == "FROM":
			inner.inFrom = true
		case word == "SELECT":
			inner.inFrom = false
			if inner.outer == nil && s.selects < 0 {
				s.selects = written.Len()
			}
		case word == "ORDER" || word == "GROUP":
			inner.inFrom, s.ordered = false, s.ordered || word == "ORDER" && inner.outer == nil
		}
		written.WriteString(token)
		if !isComment && strings.Trim(token, "; \t\r\n") != "" {
			end, previous = written.Len(), strings.ToUpper(token)
		}
	}
	s.Limit, s.limited = cmp.Or(inner.limit, s.Limit), inner.limit != ""
	s.text = written.String()[:end]
	if end == 0 {
		return nil, errors.New("it is empty")
	}
	return s, nil
}

// token returns the start of a text: a comment, quoted text, a word or one byte. It is empty if that has no end.
func (d *dialect) token(text string) (token string, isComment bool) {
	if placeholder := leadingPlaceholder(text); placeholder != "" { // before MySQL's # comment
		return placeholder, false
	}
	switch quoted := d.opaque().FindString(text); {
	case quoted != "":
		return quoted, quoted[0] == '-' || quoted[0] == '#'
	case strings.HasPrefix(text, "/*"):
		return d.blockComment(text), true
	case strings.ContainsAny(text[:1], "'\"`"):
		return "", false
	case strings.HasPrefix(text, "::"):
		return "::", false
	}
	if opening, closing := d.chosenQuotes(text); opening != "" {
		if length := strings.Index(text[len(opening):], closing); length >= 0 {
			return text[:len(opening)+length+len(closing)], false
		}
		return "", false
	}
	if text[0] == ':' {
		return text[:1+wordLength(text[1:], "$")], false
	}
	return text[:max(1, wordLength(text, "$"))], false
}

func wordLength(text, also string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r > 0x7f || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' || strings.ContainsRune(also, r)
	}))
}

// chosenQuotes knows PostgreSQL's $tag$…$tag$ and Oracle's q'[…]'.
func (d *dialect) chosenQuotes(text string) (opening, closing string) {
	if d == &postgres && text[0] == '$' {
		if end := 1 + wordLength(text[1:], ""); strings.HasPrefix(text[end:], "$") {
			return text[:end+1], text[:end+1]
		}
	}
	if end := wordLength(text, ""); d == &oracle && len(text) > end+1 && text[end] == '\'' {
		if prefix := strings.ToLower(text[:end]); prefix == "q" || prefix == "nq" {
			return text[:end+2], strings.NewReplacer("[", "]", "(", ")", "{", "}", "<", ">").Replace(text[end+1:end+2]) + "'"
		}
	}
	return "", ""
}

func (d *dialect) blockComment(text string) string {
	for at, depth := 2, 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], "*/") {
			at, depth = at+1, depth-1
			if depth == 0 {
				return text[:at+1]
			}
		} else if d.nestsComments && strings.HasPrefix(text[at:], "/*") {
			at, depth = at+1, depth+1
		}
	}
	return ""
}

// selectFrom makes the statement a subquery.
func (d *dialect) selectFrom(s *Statement, list string) string {
	before, inner := "", s.text
	if d == &sqlServer { // which takes neither WITH nor a bare ORDER BY in one
		if strings.HasSuffix(strings.TrimSpace(inner[:max(s.selects, 0)]), ")") {
			before, inner = inner[:s.selects], inner[s.selects:]
		}
		if s.ordered && !s.limited {
			inner += " OFFSET 0 ROWS"
		}
	}
	return before + "SELECT " + list + " FROM (" + inner + ") q"
}

// OnlyReads reports whether the statement is a SELECT that, as far as its text shows, changes nothing.
func (s *Statement) OnlyReads() bool {
	return s.IsQuery() && !s.writes
}

// IsQuery reports whether the statement has a SELECT of its own, as a call of a procedure has not.
func (s *Statement) IsQuery() bool {
	return s.selects >= 0
}
