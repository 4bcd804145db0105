package database

import (
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Clock returns a time as its database compares it: an [Instant] in UTC, and any other as it is
// written, whatever its zone. The result is in UTC for want of a time without a zone.
func Clock(kind Kind, value any) (clock time.Time, ok bool) {
	switch v := value.(type) {
	case time.Time:
		if kind == Instant {
			return v.UTC(), true
		}
		return wallClock(v), true
	case []byte:
		return Clock(kind, event.View(v))
	case string:
		written, _ := cutOffset(v)
		clock, err := timefmt.ParseISO(written, time.UTC)
		return clock, err == nil
	}
	return clock, false
}

func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func cutOffset(text string) (clock, offset string) {
	const date = len("2006-01-02 ")
	if at := strings.IndexAny(text[min(date, len(text)):], "Zz+- "); at >= 0 {
		return text[:date+at], text[date+at:]
	}
	return text, ""
}

// instantOf takes the first of an hour that comes twice. In one that is skipped, the clock was not yet put forward.
func (d *Database) instantOf(clock time.Time) time.Time {
	if d.zone == time.UTC {
		return clock
	}
	byOffsetAt := func(side time.Duration) time.Time {
		_, offset := clock.Add(side).In(d.zone).Zone()
		return clock.Add(-time.Duration(offset) * time.Second).In(d.zone)
	}
	before, after := byOffsetAt(-24*time.Hour), byOffsetAt(24*time.Hour)
	if !wallClock(before).Equal(clock) && wallClock(after).Equal(clock) {
		return after
	}
	return before
}

// Earliest returns the least reading that a column's clock can show after it has shown one.
// That is the same, except in the hour before clocks are put back.
func (d *Database) Earliest(kind Kind, clock time.Time) time.Time {
	if _, change := d.instantOf(clock).ZoneBounds(); kind == LocalTime && !change.IsZero() && wallClock(change).Before(clock) {
		return wallClock(change)
	}
	return clock
}

// CanHoldTimes reports whether a column's values may be times. SQLite keeps them as text.
func (d *Database) CanHoldTimes(kind Kind) bool {
	return kind.IsTime() || d.dialect == &sqlite && (kind == Text || kind == Untyped)
}
