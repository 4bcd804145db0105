// Package tokenize is the filter that cuts a text into tokens.
package tokenize

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "tokenize",
	Summary: "Cuts a text into an array of tokens, with a regular expression.",
}, build)

type settings struct {
	Source    event.Ref `default:"message" desc:"The field with the text."`
	Target    event.Ref `default:"tokens" desc:"Where the array goes."`
	Regex     string    `default:"\\s+" desc:"The regular expression, in Ruby's dialect."`
	Mode      string    `default:"separator" oneof:"separator,match" desc:"Whether it matches what lies between the tokens, or the tokens."`
	MinLength int       `default:"1" min:"0" desc:"Tokens with fewer characters are left out."`
	Overwrite bool      `desc:"Whether a TARGET that is there, and is not SOURCE, is replaced. If not, the event passes untouched."`
}

type filter struct {
	settings
	pattern *regex.Regexp
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	s.Overwrite = s.Overwrite || s.Target.Equal(s.Source)
	pattern, err := regex.Compile(s.Regex, regex.Options{Timeout: regex.DefaultTimeout})
	return &filter{s, pattern}, config.Wrong("REGEX", err)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() <= event.Null || !f.Overwrite && e.Stored(f.Target) != nil {
		return node.ErrSkip
	}
	if !source.IsScalar() {
		return fmt.Errorf("%s is %s, not a string", f.Source, source.Kind())
	}
	tokens := e.NewArray()
	err := f.cut(source.Text(), func(token string) {
		if utf8.RuneCountInString(token) >= f.MinLength && !e.Limits().Exceeded(tokens.Len()) {
			tokens.Append(e.NewString(token))
		}
	})
	if err != nil {
		return err
	}
	if e.Limits().Exceeded(tokens.Len()) {
		return e.Limits().TooManyValues()
	}
	return e.Set(f.Target, tokens)
}

func (f *filter) cut(text string, use func(token string)) error {
	matchesTokens, tokenStart := f.Mode == "match", 0
	err := f.pattern.FindAll(text, func(m regex.Match) {
		start, end, _ := m.Span(0)
		if matchesTokens {
			use(text[start:end])
		} else {
			use(text[tokenStart:start])
			tokenStart = end
		}
	})
	if !matchesTokens {
		use(text[tokenStart:])
	}
	return err
}
