package node

import (
	"github.com/numastash/numastash/pkg/event"
)

// Delivery is one batch on its way into a sink.
type Delivery struct {
	// RetriesRejected says that a rejected event comes again, as under ON_REJECT=block.
	RetriesRejected bool

	messages []event.Message
	event    *event.Event
	refusals []refusal
	*reporter
}

type refusal struct {
	err   error
	final bool
}

func (r refusal) isSet() bool {
	return r.err != nil
}

// Len returns the number of events.
func (d *Delivery) Len() int {
	return len(d.messages)
}

// PayloadBytes returns the size of all payloads, for a sink that makes room for them at once.
func (d *Delivery) PayloadBytes() int {
	return event.PayloadBytes(d.messages)
}

// Events yields each message as an event, which is valid until the next. An object that is past
// the limits comes as text, so that it can be stored whole: see [event.Event.CheckField].
func (d *Delivery) Events(yield func(int, *event.Event) bool) {
	for i := range d.messages {
		_ = d.event.Reset(&d.messages[i]) // the event keeps the error
		if !yield(i, d.event) {
			return
		}
	}
}

// Parsed is [Delivery.Events] for a sink that stores fields. It rejects the objects that are past the limits.
func (d *Delivery) Parsed(yield func(int, *event.Event) bool) {
	for i := range d.messages {
		if err := d.event.Reset(&d.messages[i]); err != nil {
			d.Reject(i, err)
		} else if !yield(i, d.event) {
			return
		}
	}
}

// Reject marks an event that the destination will never take.
func (d *Delivery) Reject(i int, reason error) {
	d.refusals[i] = refusal{reason, true}
}

// Retry marks an event that is not stored yet.
func (d *Delivery) Retry(i int, reason error) {
	d.refusals[i] = refusal{reason, false}
}
