package listen

import (
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// SetDefault writes a field unless the event has it, as Logstash's inputs do. A text in the way of a nested field stays.
func SetDefault(e *event.Event, field event.Ref, value *event.Value) {
	if e.Stored(field).Kind() <= event.Null {
		_ = e.Set(field, value)
	}
}

// RequireObject reports whether what a sender gave as JSON was read as an object, and tags the event if it is none.
func RequireObject(e *event.Event, source string) bool {
	if e.FailedSince(0) {
		return false
	}
	if e.IsObject() {
		e.Normalize()
		return true
	}
	e.Fail(event.JSONParseFailure)
	e.SetError(source + ": the message is not a JSON object")
	node.RecordUnparsed(e)
	return false
}
