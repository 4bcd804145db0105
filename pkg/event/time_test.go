package event_test

import (
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

func TestAnEventNeverGetsTheTimeOfTheOneBefore(t *testing.T) {
	template, _ := event.ParseTemplate("%{+dd} %{+HH} %{+dd}")
	e, buffer := event.New(event.DefaultLimits), make([]byte, 0, 100)
	for _, c := range []struct{ stamp, want string }{
		{`""`, ""},
		{`"2026-03-01T01:00:00Z"`, "01 01 01"},
		{`"2026-03-01T01:00:00Z"`, "01 01 01"},
		{`"2026-03-02T03:00:00Z"`, "02 03 02"},
		{`"2026-03-32T03:00:00Z"`, ""},
		{`"2026-03-32T03:00:00Z"`, ""},
		{`""`, ""},
		{`null`, "05 00 05"},
		{`"2026-03-02T03:00:00+04:00"`, "01 23 01"},
	} {
		// A source writes over its memory too.
		buffer = append(buffer[:0], `{"@timestamp":`+c.stamp+`}`...)
		if err := e.Reset(&event.Message{Payload: buffer, EventTime: eventTime}); err != nil {
			t.Fatal(err)
		}
		if got, err := template.Resolve(e, nil); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s gives %q, %v; want %q", c.stamp, got, err, c.want)
		}
	}
}

func TestOneInstantIsWrittenInEachOfItsZones(t *testing.T) {
	template, _ := event.ParseTemplate("%{+HH}")
	e := load(t, "{}")
	for _, at := range []time.Time{eventTime, eventTime.UTC(), eventTime, eventTime.Add(time.Hour)} {
		if got, err := template.ResolveAt(e, nil, at); got != at.Format("15") || err != nil {
			t.Errorf("%v gives %q, %v", at, got, err)
		}
	}
}

func TestALineIsStampedAsItsJSONIs(t *testing.T) {
	const stamp = `"@timestamp":"2026-03-05T00:06:07.000Z"}`
	for line, want := range map[string]string{"a": `{"message":"a",` + stamp, `"é"}`: `{"message":"\"é\"}",` + stamp, "": `{"message":"",` + stamp} {
		wrapped := event.Message{Payload: []byte(line), EventTime: eventTime}
		event.NewArena(event.DefaultLimits).WrapText(&wrapped, nil)
		for _, m := range []event.Message{wrapped, {Payload: wrapped.Payload, EventTime: eventTime}} {
			e := loadMessage(t, m)
			if at, err := e.Timestamp(); !at.Equal(eventTime) || err != nil {
				t.Errorf("%q has the time %v, %v", line, at, err)
			}
			if got := string(e.AppendStamped(nil)); got != want {
				t.Errorf("%q gives %s, want %s", line, got, want)
			}
			_ = e.Set(event.Path("@timestamp"), e.NewString("own"))
			if got := string(e.AppendStamped(nil)); got != strings.Replace(want, "2026-03-05T00:06:07.000Z", "own", 1) {
				t.Errorf("%q with its own time gives %s", line, got)
			}
		}
	}
}
