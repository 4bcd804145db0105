package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/masking"
)

func (s *Step) makesLetters() bool {
	return s.common.OnFailure == "dead_letter"
}

// MakesLetters reports whether the filter, or a step inside it, makes dead letters.
func (m *Mapper) MakesLetters() bool {
	return slices.ContainsFunc(m.step.all(), (*Step).makesLetters)
}

// TakesLetters reports whether the vertex passes on the dead letters of earlier ones, sealed if it masks.
func (m *Mapper) TakesLetters() bool {
	return m.takesLetters
}

// MakesLetters reports whether the reducer's failures are dead letters.
func (r *Reduction) MakesLetters() bool {
	return r.step.makesLetters()
}

// letterMessage returns the message that carries a letter about in. Its id is its own, since one event may fail in several vertices.
func letterMessage(in *event.Message, failure letter.Failure, line []byte) event.Message {
	return event.Message{
		Payload: line, Keys: in.Keys, Headers: in.Headers, EventTime: in.EventTime, Metadata: in.Metadata, Foreign: in.Foreign,
		ID:   in.ID.ExtendBy([]byte("dead letter of " + failure.Vertex)),
		Tags: append(slices.Compact(slices.Clone(failure.Tags)), event.FailureLabel),
	}
}

// newLetter returns a message's dead letter. It overwrites scratch.
func newLetter(scratch *event.Event, in *event.Message, failure letter.Failure) event.Message {
	return letterMessage(in, failure, (&letter.Letter{Failure: failure, Message: *in}).Encode(scratch))
}

// failure names the step apart from the reason.
func (s *stopped) failure(vertex, reason string) letter.Failure {
	return letter.Failure{Vertex: vertex, Step: s.step, Error: strings.TrimPrefix(reason, s.step+": "), Tags: s.tags, IsReport: s.isReport}
}

// appendLetter sends a stopped input on as a dead letter.
func (m *Mapper) appendLetter(ctx context.Context, e *event.Event, in *event.Message, stop *stopped, out []event.Message) []event.Message {
	m.step.note("the event becomes a dead letter")
	return m.sendLetter(ctx, in, newLetter(e, in, stop.failure(m.vertexName, stop.reason)), stop.failure(m.vertexName, stop.publicReason), out)
}

// passLetter sends on the letter of an earlier vertex, which has come here to be sealed.
func (m *Mapper) passLetter(ctx context.Context, in *event.Message, earlier *letter.Letter, out []event.Message) []event.Message {
	m.step.note("the event is a dead letter already")
	public := earlier.Failure
	public.Error = sealedReason
	plain := letterMessage(in, public, in.Payload)
	if earlier.Message.Payload == nil { // it is sealed already
		return append(out, plain)
	}
	return m.sendLetter(ctx, in, plain, public, out)
}

// sendLetter seals the whole letter if the vertex masks. Only the public failure is then left to read.
func (m *Mapper) sendLetter(ctx context.Context, in *event.Message, plain event.Message, public letter.Failure, out []event.Message) []event.Message {
	sent := plain
	if m.step.masks {
		key := m.sealKey(ctx)
		if key == nil {
			return out
		}
		bare := event.Message{Headers: in.Headers, EventTime: in.EventTime, ID: m.withBlindID(ctx, in).ID}
		sent = letterMessage(&bare, public, public.Around(masking.Seal(key, masking.Contents{Payload: plain.Payload})))
	}
	if m.setsEventTime {
		sent.EventTime = m.times.standIn(sent.EventTime)
	}
	return m.step.fitLast(append(out, sent), m.messageLimit)
}

// stopOfOutputs finds the failures that show only once an event's outputs are made. It returns nil if there is none.
func (m *Mapper) stopOfOutputs(outputs []event.Message) *stopped {
	for i := range outputs {
		if slices.Contains(outputs[i].Tags, parts.Tag) && parts.Is(outputs[i].Payload) {
			reason := fmt.Sprintf("its output is larger than the limit of %d bytes (NUMASTASH_MAX_MESSAGE_BYTES)", m.messageLimit)
			return &stopped{step: m.step.id, tags: []string{parts.Tag}, reason: reason, publicReason: reason}
		}
		for _, tag := range outputs[i].Tags {
			if m.setsEventTime && (tag == TimestampFailure || tag == FutureFailure) {
				return &stopped{step: m.step.id, tags: []string{tag}, reason: outputs[i].Reason(), publicReason: sealedReason}
			}
		}
	}
	return nil
}

// tolerate takes the tag _failure from an output that is no letter, so that it takes the way of all sound events.
func tolerate(m *event.Message) {
	m.Tags = slices.DeleteFunc(m.Tags, func(tag string) bool { return tag == event.FailureLabel })
}
