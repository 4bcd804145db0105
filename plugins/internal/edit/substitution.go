package edit

import (
	"errors"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Substitution replaces a pattern's matches, as Ruby's gsub does. Both the pattern and the
// replacement are templates.
type Substitution struct {
	pattern     *Pattern
	replacement event.Template
	quote       func(string) string
}

var escapeReplacement = strings.NewReplacer(`\`, `\\`).Replace

// NewSubstitution compiles a pattern and its replacement. With quotes, what an event puts into them stays text.
func NewSubstitution(pattern, replacement string, quotes bool) (*Substitution, error) {
	compiled, badPattern := NewPattern(pattern, true)
	if badPattern == nil {
		badPattern = compiled.written.CheckReplacement(replacement)
	}
	template, badReplacement := event.ParseTemplate(closeEscapes.Replace(replacement))
	s := &Substitution{compiled, template, escapeReplacement}
	if !quotes {
		s.quote = func(text string) string { return text }
		compiled.quote = s.quote
	}
	return s, errors.Join(badPattern, badReplacement)
}

// Substitute changes a string, or the strings in an array.
func Substitute(e *event.Event, field event.Ref, s *Substitution) error {
	if e.Get(field).Kind() < event.String {
		return nil
	}
	pattern, err := s.pattern.filledBy(e)
	if pattern == nil {
		return err
	}
	replacement := s.replacement.RenderEscaped(e, s.quote)
	return eachText(e, field, func(text string) (string, error) { return pattern.ReplaceAll(text, replacement) })
}
