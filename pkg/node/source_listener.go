package node

import (
	"context"
	"fmt"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

func (f *Feed) listens() bool {
	return f.slots != nil
}

// Ports are those at which the source listens, as in 514/UDP.
func (f *Feed) Ports() []string {
	return f.traits.Listener.Ports
}

// CannotResend reports whether senders never learn what has become of their events.
func (f *Feed) CannotResend() bool {
	return f.traits.Listener.CannotResend
}

// AnswersSenders reports whether senders wait for the acknowledgement of their events.
func (f *Feed) AnswersSenders() bool {
	return f.listens() && !f.traits.Listener.CannotResend
}

// warnOfAbandoned reports the events of a closed listener that nobody will send again.
func (f *Feed) warnOfAbandoned() {
	f.ackMutex.Lock()
	defer f.ackMutex.Unlock()
	waiting := 0
	for _, c := range f.unacked {
		waiting += c.waiting
	}
	if waiting > 0 && f.traits.Listener.CannotResend {
		f.output.CountLost(waiting, "the source ended before the pipeline had all its events")
	}
}

// CountLost logs and counts messages that are gone before they could be sent. Any goroutine may call it.
func (o *Output) CountLost(count int, what string) {
	o.counters.add(Tally{Dropped: count})
	o.WarnOfLoss(what, fmt.Errorf("%d are lost", count))
}

// Warn logs a sender's fault, without letting a flood of them fill the log. Any goroutine may call it.
func (o *Output) Warn(what string, reason error) {
	o.warn(what, reason)
}

// Decoder is the source's codec.
func (o *Output) Decoder() codec.Decoder {
	return o.decoder
}

// Confirm returns nil once all that was sent or queued is acknowledged: the moment to answer a sender.
// That may still happen after the source was stopped.
func (o *Output) Confirm(ctx context.Context) error {
	acked := make(chan struct{})
	if err := o.AfterAck(func() { close(acked) }); err != nil {
		return err
	}
	select {
	case <-acked:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-o.feed.closed:
		return errClosed
	}
}

// Closed ends the wait for a callback of [Output.AfterAck]: once it is closed, none will come.
func (o *Output) Closed() <-chan struct{} {
	return o.feed.closed
}

// slot is what one of a listener's connections needs to make events.
type slot struct {
	event  *event.Event
	memory *sourceMemory // nil unless it is used again
}

// takeSlot lets only a few of a listener's connections make events at once. The others hold just the bytes that they have read.
func (o *Output) takeSlot() {
	if o.feed.listens() {
		taken := <-o.feed.slots // whoever has one lets go when the source is closed
		o.event, o.memory, o.hasSlot = taken.event, taken.memory, true
	}
}

func (o *Output) releaseSlot() {
	if o.hasSlot {
		o.feed.slots <- slot{o.event, o.memory}
		o.memory, o.hasSlot = nil, false
	}
}
