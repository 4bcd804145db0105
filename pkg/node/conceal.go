package node

import (
	"context"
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

func (s *Step) applyConcealing(ctx context.Context, e *event.Event) error {
	mayHide := s.isUnparsed(e)
	if _, isConcealer := s.filter.(Concealer); isConcealer && (mayHide || s.isInMessage(e)) {
		return errUnread
	}
	err := s.filter.Apply(ctx, e)
	// For want of its fields, such an event fails the condition that would have led it to the concealer.
	for out := range e.Outputs {
		if mayHide && s.isUnparsed(out) {
			return errUnread
		}
	}
	return err
}

// isUnparsed reports whether a concealed field is absent from an event that could not be read as JSON, here or earlier.
func (s *Step) isUnparsed(e *event.Event) bool {
	failed := e.Unparsed()
	for _, tag := range e.Root().Field("tags").Elements() {
		failed = failed || tag.Text() == event.JSONParseFailure
	}
	return failed && slices.ContainsFunc(s.concealed, func(field event.Ref) bool { return e.Stored(field) == nil })
}

// isInMessage reports whether a concealed field is absent, but the message has its name as JSON would.
func (s *Step) isInMessage(e *event.Event) bool {
	message := e.Root().Field("message")
	return message.Kind() == event.String && slices.ContainsFunc(s.concealed, func(field event.Ref) bool {
		if e.Stored(field) != nil {
			return false
		}
		keys := field.Keys()
		return strings.Contains(message.Text(), `"`+keys[len(keys)-1]+`"`)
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
