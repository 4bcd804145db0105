package event

import "slices"

// Report returns a new, empty event that goes on beside e, for what a filter has to say about many events.
// It has e's event time and nothing else of it: no id, since it would not be made again. And e goes on as it is, with its own id.
func (e *Event) Report() *Event {
	same := *e
	same.marks = slices.Clone(e.marks)
	report := &Event{Arena: e.Arena, in: Message{EventTime: e.in.EventTime}, isReport: true}
	report.SetPayload(e.NewObject())
	e.children = []*Event{&same, report}
	e.derived++
	return report
}

// IsReport reports whether the event, or one that it was derived from, was made by [Event.Report].
func (e *Event) IsReport() bool {
	return e.isReport
}
