package node

import (
	"context"
	"slices"

	"github.com/numastash/numastash/pkg/event"
)

// stopped is the error with which a step ends all work on an input. That input then leaves the vertex as it entered, or sealed.
type stopped struct {
	tags         []string
	reason       string
	publicReason string // without the event's data
}

func (s *stopped) Error() string { return s.publicReason }

func (s *Step) drops() bool {
	return s.common.OnFailure == "drop"
}

// prepareStops gives ON_FAILURE=stop to the steps inside this one that do not say otherwise. What is not marked is no failure to stop for.
func (s *Step) prepareStops() {
	if s.common.OnFailure != "stop" {
		return
	}
	for _, step := range s.all() {
		if step == s || !step.hasOwnOnFailure {
			step.stops = len(step.failureTags()) > 0
		}
	}
}

// stop takes the failure tags and the reason from an event that has them.
func (s *Step) stop(e *event.Event) *stopped {
	reason := e.Metadata().Field("error").Text()
	return &stopped{tags: e.FailureTags(), reason: reason, publicReason: s.id + ": the reason is sealed with the event"}
}

// restore makes e the event that a stopped input leaves as.
func (m *Mapper) restore(ctx context.Context, e *event.Event, in *event.Message, stop *stopped) {
	if m.step.masks {
		m.step.note("the event goes on as it entered the vertex, sealed")
		m.seal(ctx, e, in, stop)
		return
	}
	m.step.note("the event goes on as it entered the vertex")
	isUnparsed := slices.ContainsFunc(slices.Collect(e.Outputs), m.step.isUnparsed)
	_ = e.Reset(in) // what is nested too deeply goes on as text
	e.SetError(stop.reason)
	m.step.tag(e, stop.tags)
	if isUnparsed {
		RecordUnparsed(e)
	}
}

func (s *Step) note(text string) {
	if s.tracer != nil {
		s.tracer.Note(text)
	}
}
