package listen

import "github.com/numastash/numastash/pkg/event"

// SetDefault writes a field unless the event has it, as Logstash's inputs do. A text in the way of a nested field stays.
func SetDefault(e *event.Event, field event.Ref, value *event.Value) {
	if e.Stored(field).Kind() <= event.Null {
		_ = e.Set(field, value)
	}
}
