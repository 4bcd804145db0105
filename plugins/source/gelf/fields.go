package gelf

import (
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

type fieldSettings struct {
	Remap                  bool `default:"true" desc:"Whether full_message, or else short_message, becomes message."`
	StripLeadingUnderscore bool `default:"true" desc:"Whether an additional field such as _user becomes user."`
}

var unixTime, _ = timefmt.NewParser("UNIX")

func (s *fieldSettings) enrich(e *event.Event, from listen.Sender) {
	isObject := listen.RequireObject(e, "gelf")
	fields := e.Root()
	fields.Put("source_host", e.NewString(from.IP))
	if !isObject {
		return
	}
	if at := timeOf(e, fields.Field("timestamp")); at != nil {
		fields.Delete("timestamp")
		fields.Put("@timestamp", at)
	}
	if s.Remap {
		remap(fields)
	}
	if s.StripLeadingUnderscore {
		e.SetPayload(withoutUnderscores(e, fields))
	}
}

// timeOf returns nil for what is no count of seconds.
func timeOf(e *event.Event, seconds *event.Value) *event.Value {
	if seconds.Kind() != event.Number {
		return nil
	}
	at, err := unixTime(plainDigits(seconds.Text()), timefmt.Context{Zone: time.UTC})
	if err != nil {
		return nil
	}
	return e.NewTime(at.Round(time.Microsecond)) // further digits are a float's noise
}

// plainDigits rewrites 1.7E9, as Java writes a time.
func plainDigits(number string) string {
	if !strings.ContainsAny(number, "eE") {
		return number
	}
	value, _ := strconv.ParseFloat(number, 64) // it is JSON's
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func remap(fields *event.Value) {
	full, short := fields.Field("full_message"), fields.Field("short_message")
	switch {
	case hasText(full):
		fields.Put("message", fields.Delete("full_message"))
		if short.Text() == full.Text() {
			fields.Delete("short_message")
		}
	case hasText(short):
		fields.Put("message", fields.Delete("short_message"))
	}
}

func hasText(v *event.Value) bool {
	return v.Kind() > event.Null && v.Text() != ""
}

// withoutUnderscores lets an additional field take the place of a standard one of its name, as Logstash does.
func withoutUnderscores(e *event.Event, fields *event.Value) *event.Value {
	renamed := e.NewObject()
	for name, value := range fields.Fields() {
		if bare, isAdditional := strings.CutPrefix(name, "_"); isAdditional && bare != "" {
			renamed.Put(bare, value)
		} else if renamed.Field(name) == nil {
			renamed.Put(name, value)
		}
	}
	return renamed
}
