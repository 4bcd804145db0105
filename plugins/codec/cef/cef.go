// Package cef is the codec that reads ArcSight's Common Event Format into Logstash's fields.
package cef

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/cef"
)

const failureTag = "_cefparsefailure"

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:       "cef",
	Summary:    "Makes an event of each line of Common Event Format, with Logstash's field names.",
	Logstash:   fromLogstash,
	FailureTag: failureTag,
	Parses:     true,
}, build)

type settings struct {
	CefECSCompatibility string       `oneof:"disabled,v1,v8" desc:"With v1 or v8, the fields are those of the Elastic Common Schema. The default is NUMASTASH_ECS_COMPATIBILITY."`
	CefDevice           string       `default:"observer" oneof:"observer,host" desc:"Under the Elastic Common Schema, whether the device's fields go below observer or below host."`
	CefDefaultTimezone  timefmt.Zone `default:"UTC" desc:"The time zone to use where neither a time nor its line names one."`
	CefLocale           string       `default:"en-US" desc:"The language of the names of months, such as fr-FR. English is always read too."`
	CefRawDataField     event.Ref    `desc:"A field that keeps the line."`
}

type decoder struct {
	*names
	rawField event.Ref
	clock    *cef.Clock
	// events are shared, since each datagram is an input of its own.
	events sync.Pool
}

func build(s settings, setup *node.Setup) (codec.Format, error) {
	locale, err := timefmt.LoadLocale(s.CefLocale)
	d := &decoder{
		names:    newNames(node.ECS{ECSCompatibility: s.CefECSCompatibility}.UsesECS(setup), s.CefDevice == "host"),
		rawField: s.CefRawDataField,
		clock:    cef.NewClock(timefmt.Context{Zone: s.CefDefaultTimezone.Location, Locale: locale, Now: setup.Now}),
		events:   sync.Pool{New: func() any { return event.New(setup.Limits) }},
	}
	if !d.rawField.IsZero() {
		d.taken[d.rawField.Keys()[0]] = true
	}
	return codec.Format{Split: d.split}, config.Wrong("CEF_LOCALE", err)
}

func (d *decoder) split(in *codec.Input) error {
	e := d.events.Get().(*event.Event)
	defer d.events.Put(e)
	for in.HasRecord() {
		record := in.NextLine(codec.Text)
		switch {
		case record.Failure != "":
		case len(bytes.TrimSpace(record.Data)) == 0:
			continue
		default:
			if record.Err = d.fill(e, event.View(record.Data)); record.Err != nil {
				record.Failure = failureTag
			} else {
				record.Data, record.Form = e.BuildBytes(e.Root().AppendJSON), codec.JSON
			}
		}
		if err := in.Yield(record); err != nil {
			return err
		}
	}
	return in.Failure()
}

var noFields = event.Message{Payload: []byte("{}")}

func (d *decoder) fill(e *event.Event, text string) error {
	var line cef.Line
	if !utf8.ValidString(text) {
		return errors.New("some bytes are not UTF-8: set CHARSET")
	}
	if err := cmp.Or(line.Read(text, e.Limits()), e.Reset(&noFields)); err != nil {
		return err
	}
	var misplaced error
	set := func(field event.Ref, value *event.Value) { misplaced = cmp.Or(misplaced, e.Set(field, value)) }
	if line.Syslog != "" {
		set(d.syslog, e.NewString(line.Syslog))
	}
	for i, field := range d.header {
		set(field, e.NewString(line.Header(e.Arena, i)))
	}
	zones := line.Zones()
	for key, value := range line.Extensions(e.Arena) {
		switch known, isKnown := d.extensions[key]; {
		case !isKnown && d.taken[key]:
			e.Root().Put("extension_"+key, e.NewString(value))
		case !isKnown:
			e.Root().Put(key, e.NewString(value))
		case !known.isTime:
			set(known.field, e.NewString(value))
		case value != "":
			at, err := d.clock.Read(value, zones.Of(key))
			if err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			set(known.field, e.NewTime(at))
		}
	}
	if !d.rawField.IsZero() {
		set(d.rawField, e.NewString(text))
	}
	return misplaced
}

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"device": "cef_device", "default_timezone": "cef_default_timezone", "locale": "cef_locale", "raw_data_field": "cef_raw_data_field"},
	Rewrite: func(d *logstash.Draft) {
		if d.UsesECS() {
			d.Default("cef_ecs_compatibility", "v8")
		}
		d.Choose("delimiter", `\n`, `\r\n`, "\n", "\r\n")
		d.Ignore("it is for writing", "vendor", "product", "version", "signature", "name", "severity", "fields", "reverse_mapping")
	},
}}
