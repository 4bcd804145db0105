package cef

import (
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/cef"
)

// strategy says which fields a record has. Each has those of the ones before it.
type strategy uint8

const (
	headersOnly strategy = iota
	headersAndExtensions
	customAsStrings
	customInferred
	allAsText // for a schema to choose from
)

var strategyNames = [...]string{"headers-only", "headers-and-extensions", "custom-extensions-as-strings", "custom-extensions-inferred"}

const syslogName = "syslog"

// reading is the work on one line.
type reading struct {
	*filter
	arena *event.Arena
	line  cef.Line
	zones cef.Zones
	// misfit reports the first value that is not of its type, and so stays text.
	misfit error
}

func (r *reading) record(s strategy) *event.Value {
	record := r.arena.NewObject()
	if r.line.Syslog != "" && s >= customAsStrings {
		record.Put(syslogName, r.arena.NewString(r.line.Syslog))
	}
	for i, name := range cef.HeaderNames {
		text := r.line.Header(r.arena, i)
		var v *event.Value
		if (i == 0 || i == len(cef.HeaderNames)-1) && s != allAsText && text != "" && cef.IsDigit(text[0]) {
			v, _ = readInteger(r.arena, text) // a severity may be a word
		}
		if v == nil {
			v = r.arena.NewString(text)
		}
		record.Put(name, v)
	}
	if s > headersOnly {
		r.zones = r.line.Zones()
		r.addExtensions(record, s)
	}
	return record
}

func (r *reading) addExtensions(record *event.Value, s strategy) {
	for key, text := range r.line.Extensions(r.arena) {
		k := kindOf(key)
		if k == kindCustom && s == headersAndExtensions {
			continue
		}
		v := r.value(key, text, k, s)
		if key == r.rawKey || k == kindCustom && (key == syslogName || key == "tags" || slices.Contains(cef.HeaderNames[:], key)) {
			key = r.arena.Build(func(dst []byte) []byte { return append(append(dst, "extension_"...), key...) })
		}
		switch earlier := record.Field(key); {
		case earlier == nil:
			record.Put(key, v)
		case earlier.Kind() == event.Array:
			earlier.Append(v)
		case earlier.Text() != v.Text():
			record.Put(key, r.arena.NewArray(earlier, v))
		}
	}
}

func (r *reading) value(key, text string, k kind, s strategy) *event.Value {
	switch {
	case text == "" && r.AcceptEmptyExtensions:
		return r.arena.NewNull()
	case s == allAsText:
		return r.arena.NewString(text)
	case k == kindCustom && s == customInferred && text != "":
		return infer(r.arena, text)
	}
	v, err := r.typed(key, text, k)
	if err == nil {
		return v
	}
	if r.misfit == nil {
		r.misfit = fmt.Errorf("%.60s: %w", key, err)
	}
	return r.arena.NewString(text)
}

var errEmpty = errors.New("is empty, and ACCEPT_EMPTY_EXTENSIONS is false")

func (r *reading) typed(key, text string, k kind) (*event.Value, error) {
	if text == "" {
		return nil, errEmpty
	}
	switch k {
	case kindInteger:
		return readInteger(r.arena, text)
	case kindDecimal:
		return readDecimal(r.arena, text)
	case kindAddress:
		return readAddress(r.arena, text)
	case kindMAC:
		return readMAC(r.arena, text)
	case kindTime:
		t, err := r.clock.Read(text, r.zones.Of(key))
		return r.arena.NewTime(t), err
	default:
		return r.arena.NewString(text), nil
	}
}
