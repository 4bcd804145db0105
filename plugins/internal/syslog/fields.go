package syslog

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// Settings are those that the source and the filter share.
type Settings struct {
	node.ECS
	Timezone       timefmt.Zone        `default:"UTC" desc:"The zone of a time that gives none, as those of RFC 3164 do."`
	Locale         string              `default:"en" desc:"The language of the names of months. English is always read too."`
	UseLabels      bool                `default:"true" desc:"Whether to add the names of the facility and the severity to their numbers."`
	FacilityLabels config.List[string] `desc:"The names of the facilities, from 0 on, in place of Logstash's."`
	SeverityLabels config.List[string] `desc:"The names of the severities, from 0 on, in place of Logstash's."`
}

var (
	facilityLabels = []string{
		"kernel", "user-level", "mail", "system", "security/authorization", "syslogd", "line printer", "network news",
		"UUCP", "clock", "security/authorization", "FTP", "NTP", "log audit", "log alert", "clock",
		"local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7",
	}
	severityLabels = []string{"Emergency", "Alert", "Critical", "Error", "Warning", "Notice", "Informational", "Debug"}
)

// names says where each part of a message goes. One without a name is left out.
type names struct {
	priority, facility, severity, facilityLabel, severityLabel event.Ref
	timestamp, host, program, pid, otherPID                    event.Ref
	version, id, structuredData, original                      event.Ref
}

var legacyNames = names{
	priority: event.Path("priority"), facility: event.Path("facility"), severity: event.Path("severity"),
	facilityLabel: event.Path("facility_label"), severityLabel: event.Path("severity_label"),
	timestamp: event.Path("timestamp"), host: event.Path("logsource"), program: event.Path("program"), otherPID: event.Path("pid"),
	id: event.Path("msgid"), structuredData: event.Path("structured_data"),
}

var ecsNames = names{
	priority: event.Path("log", "syslog", "priority"),
	facility: event.Path("log", "syslog", "facility", "code"), facilityLabel: event.Path("log", "syslog", "facility", "name"),
	severity: event.Path("log", "syslog", "severity", "code"), severityLabel: event.Path("log", "syslog", "severity", "name"),
	host: event.Path("host", "hostname"), program: event.Path("process", "name"),
	pid: event.Path("process", "pid"), otherPID: event.Path("log", "syslog", "procid"),
	version: event.Path("log", "syslog", "version"), id: event.Path("log", "syslog", "msgid"),
	structuredData: event.Path("log", "syslog", "structured_data"), original: event.Path("event", "original"),
}

var (
	timestampField = event.Path("@timestamp")
	// numbers spares each event the formatting of three.
	numbers = func() (values [maxPriority + 1]*event.Value) {
		arena := event.NewArena(event.DefaultLimits)
		for n := range values {
			values[n] = arena.NewInt(int64(n))
		}
		return values
	}()
)

// Reader writes the fields of messages. One goroutine at a time may use it, and a copy is another.
type Reader struct {
	*names
	facilities, severities []string
	clock                  clock
}

// NewReader returns a reader for the settings.
func (s *Settings) NewReader(setup *node.Setup) (Reader, error) {
	locale, err := timefmt.LoadLocale(s.Locale)
	r := Reader{names: &legacyNames, clock: clock{context: timefmt.Context{Zone: s.Timezone.Location, Locale: locale, Now: setup.Now}}}
	if s.UsesECS(setup) {
		r.names = &ecsNames
	}
	if s.UseLabels {
		r.facilities, r.severities = orElse(s.FacilityLabels, facilityLabels), orElse(s.SeverityLabels, severityLabels)
	}
	return r, config.Wrong("LOCALE", err)
}

func orElse(given, standard []string) []string {
	if given == nil {
		return standard
	}
	return given
}

// ErrNotSyslog is the error for a text that has neither a priority nor a time. The event is then unchanged.
var ErrNotSyslog = errors.New("this is no syslog message: it starts with neither a priority nor a time")

// Read puts the body of the message in a field in that field's place, and its other parts beside it.
// A message without a priority gets the one given, unless that is negative.
func (r *Reader) Read(e *event.Event, field event.Ref, priority int) error {
	text := e.Get(field)
	m, isSyslog := parse(text.Text())
	if text.Kind() != event.String || !isSyslog {
		return ErrNotSyslog
	}
	w := writer{e: e}
	w.set(field, e.NewString(m.body))
	w.set(r.original, text)
	w.setText(r.timestamp, m.timestamp.text)
	w.setText(r.host, m.host)
	w.setText(r.program, m.program)
	if pid, err := strconv.ParseUint(m.pid, 10, 32); err == nil && !r.pid.IsZero() {
		w.set(r.pid, e.NewInt(int64(pid)))
	} else {
		w.setText(r.otherPID, m.pid)
	}
	if m.isRFC5424 {
		w.setText(r.version, "1")
		w.setText(r.id, m.id)
	}
	if m.elements != nil {
		w.set(r.structuredData, structuredData(e, m.elements))
	}
	if m.priority >= 0 {
		priority = m.priority
	}
	return cmp.Or(w.err, r.SetPriority(e, priority), r.setTime(e, &m.timestamp))
}

// Complete is for an event whose fields a pattern has captured. It reads their priority and their time.
func (r *Reader) Complete(e *event.Event, priority int) error {
	if own, err := strconv.Atoi(e.Get(r.priority).Text()); err == nil && own >= 0 && own <= maxPriority {
		priority = own
	}
	stamp, _ := cutTimestamp(cmp.Or(e.Get(event.Path("timestamp8601")).Text(), e.Get(legacyNames.timestamp).Text()))
	if r.timestamp.IsZero() && stamp.text != "" {
		e.Remove(legacyNames.timestamp)
	}
	return cmp.Or(r.SetPriority(e, priority), r.setTime(e, &stamp))
}

func (r *Reader) setTime(e *event.Event, stamp *timestamp) error {
	if stamp.text == "" {
		return nil
	}
	at, err := r.clock.timeOf(stamp)
	if err != nil {
		return err
	}
	return e.Set(timestampField, e.NewTime(at))
}

// SetPriority writes a priority, its facility and its severity, unless it is negative.
func (r *Reader) SetPriority(e *event.Event, priority int) error {
	if priority < 0 {
		return nil
	}
	w, facility, severity := writer{e: e}, priority/8, priority%8
	w.set(r.priority, numbers[priority])
	w.set(r.facility, numbers[facility])
	w.set(r.severity, numbers[severity])
	if facility < len(r.facilities) {
		w.setText(r.facilityLabel, r.facilities[facility])
	}
	if severity < len(r.severities) {
		w.setText(r.severityLabel, r.severities[severity])
	}
	return w.err
}

// structuredData makes an array of a parameter that comes twice.
func structuredData(e *event.Event, elements []element) *event.Value {
	all := e.NewObject()
	for _, element := range elements {
		if all.Field(element.id) == nil {
			all.Put(element.id, e.NewObject())
		}
		object := all.Field(element.id)
		for _, parameter := range element.parameters {
			name, value := parameter[0], e.NewString(parameter[1])
			switch earlier := object.Field(name); earlier.Kind() {
			case event.Absent:
				object.Put(name, value)
			case event.Array:
				earlier.Append(value)
			default:
				object.Put(name, e.NewArray(earlier, value))
			}
		}
	}
	return all
}

// writer keeps the first error.
type writer struct {
	e   *event.Event
	err error
}

func (w *writer) set(field event.Ref, value *event.Value) {
	if field.IsZero() {
		return
	}
	if err := w.e.Set(field, value); w.err == nil {
		w.err = err
	}
}

func (w *writer) setText(field event.Ref, text string) {
	if text != "" {
		w.set(field, w.e.NewString(text))
	}
}
