package syslog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

type formatSettings struct {
	RFC            string         `default:"rfc3164" oneof:"rfc3164,rfc5424" desc:"The format of the header. Only rfc5424 has the year, milliseconds and a zone; both are in UTC."`
	Facility       event.Template `default:"user-level" desc:"The facility's name or number."`
	Severity       event.Template `default:"notice" desc:"The severity's name or number."`
	Priority       event.Template `desc:"The priority, which is facility and severity in one number. Where it has a value, it replaces FACILITY and SEVERITY."`
	Sourcehost     event.Template `default:"%{host}" desc:"The host that the message is from."`
	Appname        event.Template `default:"numastash" desc:"The program."`
	Procid         event.Template `desc:"Its process id."`
	Msgid          event.Template `desc:"The type of the message, for rfc5424."`
	StructuredData event.Template `desc:"The elements in brackets, for rfc5424. What fills a placeholder is escaped."`
	Message        event.Template `desc:"The text. The default is the message field, else the event's JSON."`
	Codec          string         `desc:"An [encoder](README.md#encoders) that makes the text, in place of MESSAGE."`
}

type format struct {
	*formatSettings
	encoder    *codec.Encoder
	keepsLines bool
	text       []byte
}

func newFormat(s *formatSettings, keepsLines bool, setup *node.Setup) (*format, error) {
	f := &format{formatSettings: s, keepsLines: keepsLines, encoder: codec.TextFormat{Format: s.Message}.Encoder("")}
	var errs []error
	if s.Codec != "" {
		var err error
		f.encoder, err = setup.Encoder(codec.Encoding{Codec: s.Codec}, codec.ToMessages)
		errs = append(errs, err)
		if setup.Given("MESSAGE") {
			errs = append(errs, config.Wrongf("MESSAGE", "is not used beside CODEC"))
		}
	}
	for _, option := range []string{"MSGID", "STRUCTURED_DATA"} {
		if s.RFC != "rfc5424" && setup.Given(option) {
			errs = append(errs, config.Wrongf(option, "needs RFC=rfc5424"))
		}
	}
	if elements := s.StructuredData.String(); elements != "" && (elements[0] != '[' || !strings.HasSuffix(elements, "]")) {
		errs = append(errs, config.Wrongf("STRUCTURED_DATA", `must be elements such as [origin@1 user="%%{user}"]`))
	}
	blank := event.New(event.DefaultLimits)
	blank.ResetText(&event.Message{})
	_, err := f.priority(blank)
	return f, errors.Join(append(errs, err)...)
}

// Each has the names of syslog.conf, and those of Logstash's syslog input and output.
var (
	facilities = [][]string{
		{"kern", "kernel"}, {"user", "user-level"}, {"mail"}, {"daemon", "system"}, {"auth", "security/authorization"}, {"syslog", "syslogd"},
		{"lpr", "line printer"}, {"news", "network news"}, {"uucp"}, {"cron", "clock"}, {"authpriv"}, {"ftp"}, {"ntp"}, {"log audit"}, {"log alert"}, {},
		{"local0"}, {"local1"}, {"local2"}, {"local3"}, {"local4"}, {"local5"}, {"local6"}, {"local7"},
	}
	severities = [][]string{
		{"emerg", "emergency"}, {"alert"}, {"crit", "critical", "fatal"}, {"err", "error"}, {"warning", "warn"}, {"notice"}, {"info", "informational"}, {"debug", "trace"},
	}
	priorities = make([][]string, 8*len(facilities))
)

// code returns otherwise for an event that has no value for the template.
func code(e *event.Event, option string, template event.Template, names [][]string, otherwise int) (int, error) {
	text := strings.ToLower(valueOf(e, template))
	if text == "" {
		return otherwise, nil
	}
	number := slices.IndexFunc(names, func(own []string) bool { return slices.Contains(own, text) })
	if number < 0 && strings.Trim(text, "0123456789") == "" {
		number, _ = strconv.Atoi(text) // too many digits give the largest
	}
	if number < 0 || number >= len(names) {
		return 0, config.Wrong(option, fmt.Errorf("%.40q is none of syslog's", text))
	}
	return number, nil
}

func (f *format) priority(e *event.Event) (int, error) {
	const user, notice = 1, 5
	if priority, err := code(e, "PRIORITY", f.Priority, priorities, -1); priority >= 0 {
		return priority, err
	}
	facility, facilityErr := code(e, "FACILITY", f.Facility, facilities, user)
	severity, severityErr := code(e, "SEVERITY", f.Severity, severities, notice)
	return 8*facility + severity, errors.Join(facilityErr, severityErr)
}

// valueOf is empty where the event has no value for a placeholder, or an object in its place.
func valueOf(e *event.Event, template event.Template) string {
	if value, _ := template.Value(e); value.IsScalar() {
		return value.Text()
	}
	return ""
}

// appendWord keeps a value to one field of the header, and to that field's length.
func appendWord(dst []byte, word string, maxBytes int, reserved string) []byte {
	if word == "" {
		return append(dst, '-')
	}
	for _, c := range []byte(word[:min(len(word), maxBytes)]) {
		if c <= ' ' || c > '~' || strings.IndexByte(reserved, c) >= 0 {
			c = '_'
		}
		dst = append(dst, c)
	}
	return dst
}

var (
	lineEscaper      = strings.NewReplacer("\r\n", `\n`, "\n", `\n`, "\r", `\r`, "\x00", `\0`)
	parameterEscaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, `]`, `\]`)
)

func (f *format) append(dst []byte, e *event.Event) ([]byte, error) {
	priority, err := f.priority(e)
	if err != nil {
		return dst, err
	}
	if f.text, err = f.encoder.Append(f.text[:0], e); err != nil {
		return dst, err
	}
	at, _ := e.Timestamp() // the event time stands in for a wrong one
	dst = append(strconv.AppendInt(append(dst, '<'), int64(priority), 10), '>')
	if f.RFC == "rfc5424" {
		dst = f.appendRFC5424(at.UTC().AppendFormat(append(dst, "1 "...), "2006-01-02T15:04:05.000Z "), e)
	} else {
		dst = f.appendRFC3164(at.UTC().AppendFormat(dst, "Jan _2 15:04:05 "), e)
	}
	return append(dst, f.escapeLines(strings.TrimRight(event.View(f.text), "\r\n"))...), nil
}

func (f *format) escapeLines(text string) string {
	if f.keepsLines {
		return text
	}
	return lineEscaper.Replace(text)
}

func (f *format) appendRFC3164(dst []byte, e *event.Event) []byte {
	dst = append(appendWord(dst, valueOf(e, f.Sourcehost), 255, "[]"), ' ')
	dst = appendWord(dst, valueOf(e, f.Appname), 48, "[]:")
	if pid := valueOf(e, f.Procid); pid != "" {
		dst = append(appendWord(append(dst, '['), pid, 128, "[]:"), ']')
	}
	return append(dst, ": "...)
}

func (f *format) appendRFC5424(dst []byte, e *event.Event) []byte {
	dst = append(appendWord(dst, valueOf(e, f.Sourcehost), 255, ""), ' ')
	dst = append(appendWord(dst, valueOf(e, f.Appname), 48, ""), ' ')
	dst = append(appendWord(dst, valueOf(e, f.Procid), 128, ""), ' ')
	dst = append(appendWord(dst, valueOf(e, f.Msgid), 32, ""), ' ')
	elements := cmp.Or(f.StructuredData.RenderEscaped(e, parameterEscaper.Replace), "-")
	return append(append(dst, f.escapeLines(elements)...), ' ')
}
