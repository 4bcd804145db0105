package node

import (
	"context"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

// stopped is the error with which a step ends all work on an input. That input then leaves the vertex as it entered, sealed or as a dead letter.
type stopped struct {
	step         string
	tags         []string
	reason       string
	publicReason string // without the event's data
	wantsLetter  bool
	isReport     bool
}

const sealedReason = "the reason is sealed with the event"

func (s *stopped) Error() string { return s.publicReason }

func (s *Step) drops() bool {
	return s.common.OnFailure == "drop"
}

// prepareStops gives ON_FAILURE=stop or dead_letter to the steps inside this one that do not say otherwise. What is not marked is no failure to stop for.
func (s *Step) prepareStops() {
	if s.common.OnFailure != "stop" && !s.makesLetters() {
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
	return &stopped{step: s.id, tags: e.FailureTags(), reason: reason, publicReason: s.id + ": " + sealedReason, wantsLetter: s.makesLetters()}
}

// stopOfSource is [Step.stop] for an event that its source has tagged as a failure.
func stopOfSource(e *event.Event) *stopped {
	tags := e.FailureTags()
	return &stopped{tags: tags, reason: e.Metadata().Field("error").Text(), publicReason: sealedReason, isReport: slices.Contains(tags, event.SourceFailure)}
}

// leaveStopped appends what a stopped input leaves as. A part makes no letter, since its event may be one.
func (m *Mapper) leaveStopped(ctx context.Context, e *event.Event, in *event.Message, stop *stopped, out []event.Message) []event.Message {
	switch {
	case (stop.wantsLetter || m.step.makesLetters()) && !parts.Is(in.Payload):
		return m.appendLetter(ctx, e, in, stop, out)
	case m.step.masks:
		m.step.note("the event goes on as it entered the vertex, sealed")
		m.seal(ctx, e, in, stop)
	default:
		m.restore(e, in, stop)
	}
	return m.collect(e, out)
}

// restore makes e the event that entered, with the failure's tags and reason.
func (m *Mapper) restore(e *event.Event, in *event.Message, stop *stopped) {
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
