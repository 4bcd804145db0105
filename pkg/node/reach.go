package node

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
