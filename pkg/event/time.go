package event

import (
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// lastTimes remembers the last time that was read or written in each way. In a busy log, an event mostly has the time of the one before.
type lastTimes struct {
	parsed, formatted timeText
	layout            *timefmt.Layout // of formatted
	made              time.Time
	madeJSON          string
}

type timeText struct {
	time time.Time
	text []byte
}

func (l *lastTimes) parse(text string) (time.Time, error) {
	if text == "" || text != string(l.parsed.text) {
		t, err := timefmt.ParseISO(text, time.UTC)
		if err != nil {
			return t, err
		}
		l.parsed.time, l.parsed.text = t, append(l.parsed.text[:0], text...)
	}
	return l.parsed.time, nil
}

// format returns a text that lasts until the next call.
func (l *lastTimes) format(layout *timefmt.Layout, t time.Time) []byte {
	if layout != l.layout || !t.Equal(l.formatted.time) || t.Location() != l.formatted.time.Location() {
		l.layout, l.formatted.time, l.formatted.text = layout, t, layout.Append(l.formatted.text[:0], t)
	}
	return l.formatted.text
}

// NewTime returns a time as a string in UTC ISO 8601.
func (a *Arena) NewTime(t time.Time) *Value {
	quoted := a.timeJSON(t)
	return a.newScalar(String, quoted[1:len(quoted)-1], quoted)
}

func (a *Arena) timeJSON(t time.Time) string {
	last := &a.lastTimes
	if last.madeJSON == "" || !t.Equal(last.made) {
		last.made = t.UTC()
		last.madeJSON = a.Build(func(dst []byte) []byte { return append(timefmt.AppendISO(append(dst, '"'), t), '"') })
	}
	return last.madeJSON
}

var timestampField = Path(timestampKey)

// Timestamp returns @timestamp, or the message's event time where the payload has none.
func (e *Event) Timestamp() (time.Time, error) {
	if e.isBareLine() {
		return e.in.EventTime, nil
	}
	stamp := e.Stored(timestampField)
	if stamp.Kind() <= Null {
		return e.in.EventTime, nil
	}
	t, err := e.lastTimes.parse(stamp.Text())
	if err != nil {
		return e.in.EventTime, fmt.Errorf("%s: %w", timestampKey, err)
	}
	return t, nil
}

// Stamp writes the message's event time into @timestamp, unless that has a value.
func (e *Event) Stamp() {
	if e.Stored(timestampField).Kind() <= Null {
		_ = e.Set(timestampField, e.NewTime(e.in.EventTime)) // a field of the event itself can always be set
	}
}

// AppendStamped appends the event's fields as JSON, as they are after [Event.Stamp].
func (e *Event) AppendStamped(dst []byte) []byte {
	if !e.isBareLine() {
		e.Stamp()
		return e.root.AppendJSON(dst)
	}
	dst = append(dst, e.in.Payload[:len(e.in.Payload)-len("}")]...)
	dst = append(dst, `,"`+timestampKey+`":`...)
	return append(append(dst, e.timeJSON(e.in.EventTime)...), '}')
}
