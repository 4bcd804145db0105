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

// The parts of a message, in the order of their fields.
const (
	partBody = iota
	partOriginal
	partTimestamp
	partHost
	partSenderBesideHost
	partProgram
	partPID
	partOtherPID
	partVersion
	partID
	partStructuredData
	partPriority
	partFacility
	partFacilityLabelBesideCode
	partSeverity
	partSeverityLabelBesideCode
	partFacilityLabel
	partSeverityLabel
	partTime
	partSender
	partServiceType
	partCount
)

type parts = [partCount]event.Scalar

// A part without a name is left out.
var (
	legacyNames = [partCount]string{
		partTimestamp: "timestamp", partHost: "logsource", partProgram: "program", partOtherPID: "pid", partID: "msgid", partStructuredData: "structured_data",
		partPriority: "priority", partFacility: "facility", partSeverity: "severity", partFacilityLabel: "facility_label", partSeverityLabel: "severity_label",
		partTime: "@timestamp", partSender: "host",
	}
	ecsNames = [partCount]string{
		partOriginal: "[event][original]", partHost: "[host][hostname]", partSenderBesideHost: "[host][ip]",
		partProgram: "[process][name]", partPID: "[process][pid]", partOtherPID: "[log][syslog][procid]",
		partVersion: "[log][syslog][version]", partID: "[log][syslog][msgid]", partStructuredData: "[log][syslog][structured_data]", partPriority: "[log][syslog][priority]",
		partFacility: "[log][syslog][facility][code]", partFacilityLabelBesideCode: "[log][syslog][facility][name]",
		partSeverity: "[log][syslog][severity][code]", partSeverityLabelBesideCode: "[log][syslog][severity][name]",
		partTime: "@timestamp", partServiceType: "[service][type]",
	}
)

// numbers spares each event the formatting of three.
var numbers = func() (texts [maxPriority + 1]string) {
	for n := range texts {
		texts[n] = strconv.Itoa(n)
	}
	return texts
}()

// Reader writes the fields of messages. One goroutine at a time may use it, and a copy is another.
type Reader struct {
	// Priority is for a message without one, unless it is negative. Sender and ServiceType are written unless they are empty.
	Priority            int
	Sender, ServiceType string

	fields                 []event.Ref
	layout                 *event.Layout
	facilities, severities []event.Scalar
	clock                  clock
}

// NewReader returns a reader of the messages in a field.
func (s *Settings) NewReader(field event.Ref, setup *node.Setup) (Reader, error) {
	locale, err := timefmt.LoadLocale(s.Locale)
	r := Reader{Priority: -1, fields: []event.Ref{field}, clock: clock{context: timefmt.Context{Zone: s.Timezone.Location, Locale: locale, Now: setup.Now}}}
	names := legacyNames
	if s.UsesECS(setup) {
		names = ecsNames
	}
	for _, name := range names[1:] {
		named, _ := event.ParseRef(name) // no name gives the zero field
		r.fields = append(r.fields, named)
	}
	r.layout = event.NewLayout(r.fields...)
	if s.UseLabels {
		r.facilities, r.severities = labelsOf(s.FacilityLabels, facilityLabels), labelsOf(s.SeverityLabels, severityLabels)
	}
	return r, config.Wrong("LOCALE", err)
}

// labelsOf spares each event the quoting of two.
func labelsOf(given, standard []string) (labels []event.Scalar) {
	if given == nil {
		given = standard
	}
	for _, text := range given {
		labels = append(labels, event.QuotedScalar(text))
	}
	return labels
}

// ErrNotSyslog is the error for a text that has neither a priority nor a time. The event is then unchanged.
var ErrNotSyslog = errors.New("this is no syslog message: it starts with neither a priority nor a time")

// Read puts a message's body in its place, and its other parts beside it.
func (r *Reader) Read(e *event.Event) error {
	text := e.Get(r.fields[partBody])
	var m message
	if text.Kind() != event.String || !m.parse(text.Text()) {
		return ErrNotSyslog
	}
	var p parts
	p[partBody].Text, p[partOriginal].Text, p[partTimestamp].Text = m.body, text.Text(), m.timestamp.text
	p[partHost].Text, p[partProgram].Text, p[partID].Text = m.host, m.program, m.id
	if m.body == "" {
		p[partBody] = event.Scalar{Text: `""`, IsJSON: true}
	}
	if isNumber := m.pid != "" && m.pid[0] != '0' && countDigits(m.pid) == len(m.pid); isNumber && !r.fields[partPID].IsZero() {
		p[partPID] = event.Scalar{Text: m.pid, IsJSON: true}
	} else {
		p[partOtherPID].Text = m.pid
	}
	if m.isRFC5424 {
		p[partVersion].Text = "1"
	}
	if m.elements != nil {
		p[partStructuredData] = event.Scalar{Text: structuredData(e, m.elements).Text(), IsJSON: true}
	}
	return r.write(e, &p, m.priority, &m.timestamp)
}

// Complete is for an event that was not parsed, or whose fields a pattern has captured. It reads its priority and its time, if it has them.
func (r *Reader) Complete(e *event.Event) error {
	priority, err := strconv.Atoi(e.Get(r.fields[partPriority]).Text())
	if err != nil || priority > maxPriority {
		priority = -1
	}
	captured := event.Path("timestamp")
	stamp, _ := cutTimestamp(cmp.Or(e.Get(event.Path("timestamp8601")).Text(), e.Get(captured).Text()))
	if r.fields[partTimestamp].IsZero() && stamp.text != "" {
		e.Remove(captured)
	}
	return r.write(e, &parts{}, priority, &stamp)
}

func (r *Reader) write(e *event.Event, p *parts, priority int, stamp *timestamp) (err error) {
	if priority < 0 {
		priority = r.Priority
	}
	if priority >= 0 {
		facility, severity := priority/8, priority%8
		p[partPriority], p[partFacility], p[partSeverity] = number(priority), number(facility), number(severity)
		p[partFacilityLabel], p[partSeverityLabel] = label(r.facilities, facility), label(r.severities, severity)
		p[partFacilityLabelBesideCode], p[partSeverityLabelBesideCode] = p[partFacilityLabel], p[partSeverityLabel]
	}
	if stamp.text != "" {
		p[partTime].Text, err = r.clock.format(e.Arena, stamp)
	}
	p[partSender], p[partServiceType] = event.Scalar{Text: r.Sender, IsDefault: true}, event.Scalar{Text: r.ServiceType, IsDefault: true}
	p[partSenderBesideHost] = p[partSender]
	return cmp.Or(r.layout.Set(e, p[:]), err)
}

func number(n int) event.Scalar {
	return event.Scalar{Text: numbers[n], IsJSON: true}
}

func label(labels []event.Scalar, n int) event.Scalar {
	if n < len(labels) {
		return labels[n]
	}
	return event.Scalar{}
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
