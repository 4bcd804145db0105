package webapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Value is what a placeholder stands for.
type Value struct {
	Text string
	// JSON is written where a body of JSON has the placeholder outside quotes.
	JSON string
}

// Text is a value of no known type. In JSON it is a number if it reads as one, and null if it is empty.
func Text(text string) Value {
	switch {
	case text == "":
		return Value{text, "null"}
	case strings.Trim(text, "0123456789+-.eE") == "" && json.Valid([]byte(text)):
		return Value{text, text}
	default:
		return Value{text, string(event.AppendQuoted(nil, text))}
	}
}

// Lookup finds a placeholder's value in what a request is made of.
type Lookup[T any] func(from T) (Value, error)

// Compiler reads a placeholder, %{…} or #{…}. A secret, ${…}, does not reach it.
type Compiler[T any] func(placeholder string, place Place) (Lookup[T], error)

// Constant is the lookup of a text that every request has.
func Constant[T any](text string) Lookup[T] {
	value := Text(text)
	return func(T) (Value, error) { return value, nil }
}

// Variable returns the container's value for #{name}.
func Variable(placeholder string, setup *node.Setup) (string, error) {
	name := event.VariablePrefix + Name(placeholder)
	if text := setup.Variables().Get(name); text != "" {
		return text, nil
	}
	return "", fmt.Errorf("%s needs %s, and %w", placeholder, name, config.ErrUnset)
}

// Name returns what a placeholder has between its braces.
func Name(placeholder string) string {
	return placeholder[2 : len(placeholder)-1]
}

var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[%#$]\{[^{}"]*\}`) })

type template[T any] struct {
	parts []part[T]
	tail  string
}

// part is a placeholder and the text before it.
type part[T any] struct {
	before, placeholder string
	place               Place
	lookup              Lookup[T]
	secret              Value
}

// newTemplate has placeAfter derive each placeholder's place from the text before it.
func newTemplate[T any](text string, placeAfter func(string) Place, compile Compiler[T], setup *node.Setup) (t template[T], err error) {
	copied := 0
	for _, at := range placeholders().FindAllStringIndex(text, -1) {
		p := part[T]{before: text[copied:at[0]], placeholder: text[at[0]:at[1]], place: placeAfter(text[:at[0]])}
		var wrong error
		if p.placeholder[0] == '$' {
			var secret string
			secret, wrong = setup.Variables().Secret(Name(p.placeholder))
			p.secret = Text(secret)
		} else {
			p.lookup, wrong = compile(p.placeholder, p.place)
		}
		t.parts, copied, err = append(t.parts, p), at[1], errors.Join(err, wrong)
	}
	t.tail = text[copied:]
	return t, err
}

// fill takes the values from a T. Without one, it fills in the secrets alone.
func (t template[T]) fill(from *T) (string, error) {
	var filled strings.Builder
	for _, p := range t.parts {
		value, err := p.secret, error(nil)
		if p.lookup != nil && from != nil {
			if value, err = p.lookup(*from); err != nil {
				return "", err
			}
		}
		escaped, err := p.place.escape(value)
		if err != nil {
			return "", fmt.Errorf("%s %w", p.placeholder, err)
		}
		filled.WriteString(p.before)
		filled.WriteString(escaped)
	}
	return filled.String() + t.tail, nil
}
