package edit

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

// Substitution replaces a pattern's matches, as Ruby's gsub does. Both the pattern and the
// replacement are templates, and what an event puts into them stays text.
type Substitution struct {
	pattern, replacement event.Template
	written              *regex.Regexp

	mu     sync.Mutex
	filled map[string]*regex.Regexp
}

// Bounds on the patterns that events fill.
const (
	maxFilledPatterns = 128
	maxFilledBytes    = 16 << 10
)

var (
	// A lone backslash before a placeholder would make an escape of the event's first character.
	closeEscapes      = strings.NewReplacer(`\\`, `\\`, `\%{`, `\\%{`)
	escapeReplacement = strings.NewReplacer(`\`, `\\`).Replace
)

// NewSubstitution compiles a pattern and its replacement.
func NewSubstitution(pattern, replacement string) (*Substitution, error) {
	s := &Substitution{filled: map[string]*regex.Regexp{}}
	var badPattern, badTemplate, badReplacement error
	if s.written, badPattern = compile(pattern); badPattern == nil {
		badPattern = s.written.CheckReplacement(replacement)
	}
	s.pattern, badTemplate = event.ParseTemplate(closeEscapes.Replace(pattern))
	s.replacement, badReplacement = event.ParseTemplate(closeEscapes.Replace(replacement))
	return s, errors.Join(badPattern, badTemplate, badReplacement)
}

func compile(pattern string) (*regex.Regexp, error) {
	return regex.Compile(pattern, regex.Options{Timeout: regex.DefaultTimeout})
}

// Substitute changes a string, or the strings in an array.
func Substitute(e *event.Event, field event.Ref, s *Substitution) error {
	if e.Get(field).Kind() < event.String {
		return nil
	}
	pattern, err := s.patternFor(e)
	if pattern == nil {
		return err
	}
	replacement := s.replacement.RenderEscaped(e, escapeReplacement)
	return eachText(e, field, func(text string) (string, error) { return pattern.ReplaceAll(text, replacement) })
}

// patternFor returns nil for a pattern that empty fields have left empty, and that would match everywhere.
func (s *Substitution) patternFor(e *event.Event) (*regex.Regexp, error) {
	if s.pattern.IsConstant() {
		return s.written, nil
	}
	text := s.pattern.RenderEscaped(e, regex.Quote)
	if text == "" {
		return nil, nil
	}
	if len(text) > maxFilledBytes {
		return nil, fmt.Errorf("the event makes the pattern longer than the limit of %d bytes", maxFilledBytes)
	}
	s.mu.Lock()
	pattern := s.filled[text]
	s.mu.Unlock()
	if pattern != nil {
		return pattern, nil
	}
	text = strings.Clone(text) // or it would keep the arena's whole chunk
	pattern, err := compile(text)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.filled) >= maxFilledPatterns {
		clear(s.filled)
	}
	s.filled[text] = pattern
	return pattern, nil
}
