package node

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

// ErrOutOfReach is wrapped by a [Concealer]'s error if a plain value may be elsewhere than in its field.
var ErrOutOfReach = errors.New("the field may be out of reach")

// harmlessFailures lists the tags of failures that leave every value in its field. Any other
// may be a parser's, so that a new parser is safe without saying so.
func (c Catalog) harmlessFailures() []string {
	tags := []string{event.CharsetFailure, TimestampFailure, addFieldFailure}
	for _, d := range c {
		if d.KeepsFields {
			tags = append(tags, d.FailureTag)
		}
	}
	return tags
}

var (
	failureTag  = regexp.MustCompile(`^_.*(fail|error)`)
	surplusCell = regexp.MustCompile(`^column\d+$`)
)

const unparsedKey = "unparsed"

// PassUnparsed is what a parser returns for text that it could not read, and was told to pass on untagged.
// A [Concealer] further on then still knows that its fields may be in that text.
func PassUnparsed(e *event.Event, reason string) error {
	e.SetError(reason)
	e.Metadata().Put(unparsedKey, e.NewBool(true))
	return ErrSkip
}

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

// outOfReach says why the value of one of the fields may be elsewhere in the event, if it may.
func (s *Step) outOfReach(e *event.Event, fields []event.Ref) error {
	if len(fields) > 0 && isShifted(e) {
		return fmt.Errorf("%w: the row has more cells than its header", ErrOutOfReach)
	}
	for _, field := range fields {
		v := e.Stored(field)
		if isEmpty := v.Kind() <= event.Null || v.Kind() == event.String && v.Text() == ""; isEmpty && s.isUnparsed(e) {
			return fmt.Errorf("%w, in text that was not read: the event has no %s after an earlier failure", ErrOutOfReach, field)
		}
		if v == nil && isEnclosed(e, field) {
			return fmt.Errorf("%w: %s leads into an array or a text; split or parse that first", ErrOutOfReach, field)
		}
	}
	return nil
}

// isUnparsed reports whether a parser may have failed on the event, here or earlier.
func (s *Step) isUnparsed(e *event.Event) bool {
	unexplained := e.Metadata().Field("error") != nil // all that is left if the tag was renamed or removed
	for _, tag := range e.Root().Field("tags").Elements() {
		if slices.Contains(s.harmless, tag.Text()) {
			unexplained = false
		} else if failureTag.MatchString(tag.Text()) {
			return true
		}
	}
	return unexplained || e.Unparsed() || e.Metadata().Field(unparsedKey).IsTrue()
}

// isShifted reports whether the event is a row with surplus cells, any of which may be under another's name.
func isShifted(e *event.Event) bool {
	for _, tag := range e.Root().Field("tags").Elements() {
		if tag.Text() != codec.CSVParseFailure {
			continue
		}
		for name := range e.Root().Fields() {
			if surplusCell.MatchString(name) {
				return true
			}
		}
	}
	return false
}

// isEnclosed reports whether the way to an absent field ends at an array or a text that has the next name inside.
func isEnclosed(e *event.Event, field event.Ref) bool {
	keys := field.Keys()
	for i := len(keys) - 1; i > 0; i-- {
		if end := e.Stored(event.Path(keys[:i]...)); end != nil {
			if _, err := strconv.Atoi(keys[i]); err != nil {
				return end.Kind() != event.Object && hasName(end, keys[i])
			}
			// An index past an array's end names nothing, but one item may have come without its array.
			return end.Kind() != event.Array && hasName(end, keys[len(keys)-1])
		}
	}
	return false
}

// hasName reports whether a value has a field of that name at any depth, in JSON that is still text too.
func hasName(v *event.Value, name string) bool {
	switch v.Kind() {
	case event.String:
		return strings.Contains(v.Text(), `"`+name+`"`)
	case event.Array:
		for _, element := range v.Elements() {
			if hasName(element, name) {
				return true
			}
		}
	case event.Object:
		for key, inner := range v.Fields() {
			if key == name || hasName(inner, name) {
				return true
			}
		}
	default:
	}
	return false
}

// isInMessage reports whether a concealed field is absent, but the message has its name as JSON would.
func (s *Step) isInMessage(e *event.Event) bool {
	message := e.Root().Field("message")
	return message.Kind() == event.String && slices.ContainsFunc(s.concealed, func(field event.Ref) bool {
		if e.Stored(field) != nil {
			return false
		}
		keys := field.Keys()
		return hasName(message, keys[len(keys)-1])
	})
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
