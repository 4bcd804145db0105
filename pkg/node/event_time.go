package node

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

// The failure tags that concern an event's time.
const (
	// TimestampFailure tags an event whose @timestamp is not a time.
	TimestampFailure = "_timestampparsefailure"
	// FutureFailure tags an event that is dated too far ahead.
	FutureFailure = "_futuretimefailure"
	// Late tags an event that came after the watermark had passed its time.
	Late = "_late"
)

// timeGuard keeps wrong event times from moving the watermark, which would make all later events late.
type timeGuard struct {
	now           func() time.Time
	maxFuture     time.Duration
	lastGood      atomic.Int64 // in seconds since 1970
	trustsReading atomic.Bool  // a sound event has come without a time of its own
	lag           atomic.Int64 // how many seconds the last good event time was before its time of reading
}

func (s *Setup) newTimeGuard() *timeGuard {
	return &timeGuard{now: s.Now, maxFuture: s.general.MaxFuture}
}

// check refuses a time that lies too far ahead.
func (g *timeGuard) check(at time.Time) error {
	if at.Unix() == g.lastGood.Load() {
		return nil
	}
	if time.Until(at) > g.maxFuture && at.Sub(g.now()) > g.maxFuture { // a test's clock may stand in the past
		return fmt.Errorf("%s is more than %s ahead of the present (NUMASTASH_MAX_FUTURE)", at.UTC().Format(time.RFC3339), g.maxFuture)
	}
	g.lastGood.Store(at.Unix())
	return nil
}

// standIn returns the event time for an event without a good one. Its time of reading would make a backlog late, unless that is all that its neighbours have too.
func (g *timeGuard) standIn(read time.Time) time.Time {
	last := g.lastGood.Load()
	if last >= read.Unix() || last == 0 && g.trustsReading.Load() {
		return read
	}
	return time.Unix(last, 0).UTC()
}

// standInForFuture is 1970 before the first good time. No window counts such an event, so its time need only be harmless.
func (g *timeGuard) standInForFuture(read time.Time) time.Time {
	return time.Unix(min(g.lastGood.Load(), read.Unix()), 0).UTC()
}

func (g *timeGuard) trustReading() {
	if !g.trustsReading.Load() {
		g.trustsReading.Store(true)
	}
}

func (g *timeGuard) setLag(seconds int64) {
	if g.lag.Load() != seconds { // a write for each event would slow the other cores
		g.lag.Store(seconds)
	}
}

var timestampField = event.Path("@timestamp")

// setEventTime makes @timestamp the event time, as a transformer does.
func (m *Mapper) setEventTime(e *event.Event) {
	if e.Stored(timestampField).Kind() <= event.Null {
		if e.FailedSince(0) {
			e.SetEventTime(m.times.standIn(e.EventTime()))
		} else {
			m.times.setLag(0)
			m.times.trustReading()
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
