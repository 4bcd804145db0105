package edit

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

// Pattern is a regular expression that may have placeholders. What an event puts into them stays text, unless a [Substitution] says otherwise.
type Pattern struct {
	template event.Template
	written  *regex.Regexp
	quote    func(string) string

	mu     sync.Mutex
	filled map[string]*regex.Regexp
}

// Bounds on the patterns that events fill.
const (
	maxFilledPatterns = 128
	maxFilledBytes    = 16 << 10
)

// A lone backslash before a placeholder would make an escape of the event's first character.
var closeEscapes = strings.NewReplacer(`\\`, `\\`, `\%{`, `\\%{`)

// NewPattern compiles a pattern. Unless it is a template, %{ has no meaning of its own in it.
func NewPattern(text string, isTemplate bool) (*Pattern, error) {
	p := &Pattern{quote: regex.Quote, filled: map[string]*regex.Regexp{}}
	var badPattern, badTemplate error
	p.written, badPattern = compile(text)
	if isTemplate {
		p.template, badTemplate = event.ParseTemplate(closeEscapes.Replace(text))
	}
	return p, errors.Join(badPattern, badTemplate)
}

func compile(pattern string) (*regex.Regexp, error) {
	return regex.Compile(pattern, regex.Options{Timeout: regex.DefaultTimeout})
}

// Matches reports whether the pattern matches anywhere in a text.
func (p *Pattern) Matches(e *event.Event, text string) (bool, error) {
	pattern, err := p.filledBy(e)
	if pattern == nil {
		return false, err
	}
	return pattern.MatchString(text)
}

// filledBy returns nil for a pattern that empty fields have left empty, and that would match everywhere.
func (p *Pattern) filledBy(e *event.Event) (*regex.Regexp, error) {
	if p.template.IsConstant() {
		return p.written, nil
	}
	text := p.template.RenderEscaped(e, p.quote)
	if text == "" {
		return nil, nil
	}
	if len(text) > maxFilledBytes {
		return nil, fmt.Errorf("the event makes the pattern longer than the limit of %d bytes", maxFilledBytes)
	}
	p.mu.Lock()
	pattern := p.filled[text]
	p.mu.Unlock()
	if pattern != nil {
		return pattern, nil
	}
	text = strings.Clone(text) // or it would keep the arena's whole chunk
	pattern, err := compile(text)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.filled) >= maxFilledPatterns {
		clear(p.filled)
	}
	p.filled[text] = pattern
	return pattern, nil
}
