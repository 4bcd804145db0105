package cef

import (
	"errors"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

var errNotTime = errors.New("is not a time in one of CEF's formats")

// Clock reads the ways in which CEF writes a time.
type Clock struct {
	context         timefmt.Context
	seconds, millis timefmt.Parser
	named           [len(endings)][2]timefmt.Parser // with a year, and without
}

// What follows a time's seconds chooses the layout, so that few are tried.
var endings = [...]string{0: "", hasFraction: ".SSS", hasZone: " zzz", hasFraction | hasZone: ".SSS zzz"}

const hasFraction, hasZone = 1, 2

// NewClock returns a clock for a zone and a language.
func NewClock(context timefmt.Context) *Clock {
	parser := func(format string) timefmt.Parser {
		compiled, _ := timefmt.NewParser(format) // these are all right
		return compiled
	}
	c := &Clock{context: context, seconds: parser("UNIX"), millis: parser("UNIX_MS")}
	for end, layout := range endings {
		c.named[end] = [...]timefmt.Parser{parser("MMM dd yyyy HH:mm:ss" + layout), parser("MMM dd HH:mm:ss" + layout)}
	}
	return c
}

// Read takes a time that names no zone to be in the given one, or if that is nil in the clock's.
func (c *Clock) Read(text string, zone *time.Location) (t time.Time, err error) {
	context := c.context
	if zone != nil {
		context.Zone = zone
	}
	count, _, _ := strings.Cut(text, ".")
	switch colon := strings.IndexByte(text, ':'); {
	case len(text) > len("yyyy-") && IsDigit(text[0]) && text[len("yyyy")] == '-':
		t, err = timefmt.ISO8601(text, context)
	case colon >= 0:
		t, err = c.readNamed(text, text[min(colon+len(":mm:ss"), len(text)):], context)
	case len(count) == 9 || len(count) == 10: // as milliseconds, that would be January 1970
		t, err = c.seconds(text, context)
	case len(count) == 12 || len(count) == 13 || text == "0":
		t, err = c.millis(text, context)
	default: // such as 20260304, which counts nothing
		err = errNotTime
	}
	if errors.Is(err, timefmt.ErrMismatch) {
		err = errNotTime
	}
	return t, err
}

func (c *Clock) readNamed(text, afterSeconds string, context timefmt.Context) (time.Time, error) {
	ending := 0
	if strings.HasPrefix(afterSeconds, ".") {
		ending |= hasFraction
	}
	if strings.Contains(afterSeconds, " ") {
		ending |= hasZone
	}
	parsers := &c.named[ending]
	if t, err := parsers[0](text, context); !errors.Is(err, timefmt.ErrMismatch) {
		return t, err
	}
	return parsers[1](text, context)
}

// Zones are those that a line names for its device and its agent, or nil.
type Zones struct{ device, agent *time.Location }

// Zones returns those that the line names.
func (l *Line) Zones() (z Zones) {
	if !strings.Contains(l.extension, "z=") { // a rare first letter is found fastest
		return z
	}
	var device, agent string
	for rest := l.extension; rest != ""; {
		var key, value string
		key, value, rest = cutPair(rest)
		switch key {
		case "dtz":
			device = value
		case "atz":
			agent = value
		}
	}
	return Zones{knownZone(device), knownZone(agent)}
}

func knownZone(name string) (zone *time.Location) {
	if name != "" {
		zone, _ = timefmt.LoadZone(name) // it is free text, and for any other TIMEZONE holds
	}
	return zone
}

// Of returns the zone of the time under a key, or nil.
func (z Zones) Of(key string) *time.Location {
	switch key {
	case "art", "agentReceiptTime":
		return z.agent
	case "mrt", "managerReceiptTime":
		return nil
	default:
		return z.device
	}
}
