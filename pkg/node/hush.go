package node

import (
	"regexp"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"
)

// hush keeps a step that conceals, and all steps inside it, from quoting values in their reasons.
// A step before the concealer may fail on a plain value, under any field's name.
func (s *Step) hush(fields []event.Ref) {
	if s == nil {
		return
	}
	s.hushed = append(s.hushed, fields...)
	if composite, ok := s.filter.(Composite); ok {
		for _, inner := range composite.Steps() {
			inner.hush(fields)
		}
	}
}

// A reason that was cut short may lack its last quote.
var quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.?)*(?:"|$)`) })

func unquote(reason string) string {
	return quoted().ReplaceAllLiteralString(reason, `"…"`)
}

// hushedError keeps its cause only for a panic's stack.
type hushedError struct {
	text  string
	cause error
}

func (h hushedError) Error() string { return h.text }
func (h hushedError) Unwrap() error { return h.cause }

// hushReason also takes out the fields' values where they stand unquoted, as in a script's own error.
func (s *Step) hushReason(e *event.Event, err error) error {
	const shortest = 3 // anything shorter is in every sentence
	text := unquote(s.variables.Redact(err.Error()))
	for _, field := range s.hushed {
		if plain := e.Stored(field); plain.Kind() > event.Bool && len(plain.Text()) >= shortest {
			text = strings.ReplaceAll(text, plain.Text(), "…")
		}
	}
	return hushedError{text, err}
}
