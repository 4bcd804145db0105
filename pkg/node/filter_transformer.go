package node

import (
	"time"

	"github.com/numastash/numastash/pkg/event"
)

var timestampField = event.Path("@timestamp")

// setEventTime makes @timestamp the event time, as a transformer does.
func (m *Mapper) setEventTime(e *event.Event) {
	if e.Stored(timestampField).Kind() <= event.Null {
		if e.FailedSince(0) {
			e.SetEventTime(m.times.standIn(e.EventTime()))
		} else {
			m.times.setLag(0)
		}
		return
	}
	tag, standIn := TimestampFailure, m.times.standIn
	at, err := e.Timestamp()
	if err == nil {
		tag, standIn = FutureFailure, m.times.standInForFuture
		err = m.times.check(at)
	}
	if err != nil {
		at = standIn(e.EventTime())
		e.Fail(tag)
		e.SetError(m.step.id + ": " + m.step.reason(err))
		m.step.warn("an event's @timestamp is not its event time", err)
	} else {
		m.times.setLag(max(0, e.EventTime().Unix()-at.Unix()))
	}
	e.SetEventTime(at)
}

// TimeOfDrop returns the event time for a message that a transformer drops, which moves Numaflow's watermark all the same.
// It is as far behind the time of reading as its neighbours were, so the watermark neither leaps to the present nor stands still.
func (m *Mapper) TimeOfDrop(read time.Time) time.Time {
	return time.Unix(read.Unix()-m.times.lag.Load(), 0)
}
