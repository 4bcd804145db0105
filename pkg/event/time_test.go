package event_test

import (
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
		payload := append(buffer, `{"@timestamp":`+c.stamp+`}`...)
		if err := e.Reset(&event.Message{Payload: payload, EventTime: eventTime}); err != nil {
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
