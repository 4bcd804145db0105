package node

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

var errUnread = errors.New("the field may be inside JSON that was not read")

func concealedBy(filter Filter) (fields []event.Ref) {
	if concealer, ok := filter.(Concealer); ok {
		fields = slices.Clone(concealer.Conceals())
	}
	if composite, ok := filter.(Composite); ok {
		for _, inner := range composite.Steps() {
			if inner != nil {
				fields = append(fields, inner.concealed...)
			}
		}
	}
	return fields
}

// holdsUnread reports whether a field may be absent only because the JSON around it is still text.
func holdsUnread(e *event.Event, fields []event.Ref) bool {
	return slices.ContainsFunc(fields, func(field event.Ref) bool {
		if e.Stored(field) != nil {
			return false
		}
		for _, tag := range e.Root().Field("tags").Elements() {
			if tag.Text() == event.JSONParseFailure {
				return true
			}
		}
		message, keys := e.Root().Field("message"), field.Keys()
		return e.Unparsed() || message.Kind() == event.String && strings.Contains(message.Text(), `"`+keys[len(keys)-1]+`"`)
	})
}

// conceal takes the plain values out of an event that the filter has failed on, and returns the reason to give.
func (s *Step) conceal(e *event.Event, reason error) error {
	// Steps that did not run may be the ones that would have made the fields.
	if _, isComposite := s.filter.(Composite); isComposite || errors.Is(reason, errUnread) {
		return s.withhold(e, reason)
	}
	if len(s.concealed) == 0 {
		return reason
	}
	removeAll(e, s.concealed)
	return fmt.Errorf("the value is withheld: %w", reason)
}

// withhold is conceal for an event in which the plain values may be anywhere.
func (s *Step) withhold(e *event.Event, reason error) error {
	if len(s.concealed) == 0 {
		return reason
	}
	e.SetPayload(e.NewObject())
	removeAll(e, s.concealed) // from @metadata
	return fmt.Errorf("the payload is withheld: %w", reason)
}

// removeConcealed does the part of REMOVE_FIELD that a failure must not skip.
func (s *Step) removeConcealed(e *event.Event) {
	if len(s.concealed) == 0 {
		return
	}
	for i := range s.common.RemoveField {
		if field, err := s.common.RemoveField[i].Ref(e); err == nil && slices.ContainsFunc(s.concealed, field.Equal) {
			e.Remove(field)
		}
	}
}

func removeAll(e *event.Event, fields []event.Ref) {
	for _, field := range fields {
		if keys := field.Keys(); len(keys) > 1 && e.Stored(event.Path(keys[:len(keys)-1]...)).Kind() == event.Array && e.Stored(field) != nil {
			_ = e.Set(field, e.NewNull()) // it is there; a removal would move the elements that other fields name
		} else {
			e.Remove(field)
		}
	}
}
