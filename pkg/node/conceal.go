package node

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/event"
)

// reachedKey is the context's key to the fields whose concealers have seen the event.
type reachedKey struct{}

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
	reached, _ := ctx.Value(reachedKey{}).(*[]event.Ref)
	unreachable := s.outOfReach(e, s.concealed)
	if _, isConcealer := s.filter.(Concealer); isConcealer {
		if earlier := e.Metadata().Field("error"); earlier.Kind() == event.String {
			e.SetError(unquote(earlier.Text()))
		}
		if reached != nil {
			*reached = append(*reached, s.concealed...)
		}
		if unreachable == nil && s.isInMessage(e) {
			return fmt.Errorf("%w, in JSON that was not read", ErrOutOfReach)
		} else if unreachable != nil {
			return unreachable
		}
	}
	if unreachable == nil {
		return s.filter.Apply(ctx, e)
	}
	// For want of its fields, such an event may fail the condition that would have led it to the concealer.
	if reached == nil {
		reached = new([]event.Ref)
	}
	earlier := len(*reached)
	err := s.filter.Apply(context.WithValue(ctx, reachedKey{}, reached), e)
	missed := slices.DeleteFunc(slices.Clone(s.concealed), func(field event.Ref) bool {
		return slices.ContainsFunc((*reached)[earlier:], field.Equal)
	})
	for out := range e.Outputs {
		if unreachable := s.outOfReach(out, missed); unreachable != nil {
			return unreachable
		}
	}
	return err
}

// conceal takes the plain values out of an event that the filter has failed on, and returns the reason to give.
func (s *Step) conceal(e *event.Event, reason error) error {
	// Steps that did not run may be the ones that would have made the fields.
	if _, isComposite := s.filter.(Composite); isComposite || errors.Is(reason, ErrOutOfReach) {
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
