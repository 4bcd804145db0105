package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/tool/diff"
)

// steps tells what each filter and each step of a chain does.
type steps struct {
	*page
	open, begun int
	// seen is how each event looked when it was last told of.
	seen map[*event.Event]look
}

type look struct {
	fields *event.Value // with @metadata
	keys   []string
}

func lookAt(e *event.Event) look {
	arena := event.NewArena(e.Limits())
	payload, err := e.Payload()
	if err != nil {
		payload = e.Root()
	}
	l := look{fields: arena.Adopt(payload), keys: e.Keys()}
	metadata := arena.Adopt(e.Metadata())
	metadata.Delete("error") // the step's note tells of a failure
	metadata.Delete("unparsed")
	if metadata.Len() > 0 && l.fields.Kind() == event.Object {
		l.fields.Put("@metadata", metadata)
	}
	return l
}

func (s *steps) Step(id string, e *event.Event) (done func()) {
	isOutermost, linesBefore := s.open == 0, s.lines
	if s.open++; isOutermost {
		s.seen = map[*event.Event]look{}
	} else {
		s.line("%s", id)
		s.depth, linesBefore = s.depth+1, s.lines
	}
	s.begun++
	before, number := lookAt(e), s.begun
	s.seen[e] = before
	return func() {
		s.tellOutputs(e, before, s.begun > number)
		if s.lines == linesBefore {
			s.line("no change")
		}
		if s.open--; !isOutermost {
			s.depth--
		}
	}
}

func (s *steps) Note(text string) {
	s.line("%s", text)
}

// tellOutputs leaves out what the steps inside this one have told.
func (s *steps) tellOutputs(e *event.Event, before look, hadSteps bool) {
	outputs := slices.Collect(e.Outputs)
	if len(outputs) == 0 && !hadSteps {
		s.line("dropped")
	}
	for i, out := range outputs {
		earlier, isKnown := s.seen[out]
		if s.seen[out] = lookAt(out); isKnown {
			s.tellChanges(earlier, s.seen[out])
			continue
		}
		s.line("event %d of %d", i+1, len(outputs))
		s.depth++
		s.tellChanges(before, s.seen[out])
		s.depth--
	}
}

func (s *steps) tellChanges(before, after look) {
	for _, change := range diff.Between(before.fields, after.fields) {
		switch field := cmp.Or(change.Field, "the payload"); {
		case change.Before == "":
			s.line("+ %s: %s", field, change.After)
		case change.After == "":
			s.line("- %s", field)
		default:
			s.line("~ %s: %s → %s", field, change.Before, change.After)
		}
	}
	if !slices.Equal(before.keys, after.keys) {
		s.line("keys: %s", strings.Join(after.keys, ", "))
	}
}
