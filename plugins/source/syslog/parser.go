package syslog

import (
	"cmp"
	"errors"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/syslog"
)

const (
	// parseFailure is Logstash's, which its users' conditions test for.
	parseFailure = "_grokparsefailure_sysloginput"
	// defaultPriority is user.notice, which RFC 3164 gives to a message without one.
	defaultPriority = 13
)

var serviceTypeField = event.Path("service", "type")

// parser makes the fields of an event. Each goroutine has a copy.
type parser struct {
	reader      syslog.Reader
	field       event.Ref
	pattern     *grok.Pattern
	senderField event.Ref
	serviceType string
}

func newParser(s *settings, setup *node.Setup) (parser, error) {
	reader, err := s.NewReader(setup)
	p := parser{reader: reader, field: s.SyslogField, pattern: s.GrokPattern.Pattern, senderField: event.Path("host")}
	if s.UsesECS(setup) {
		p.senderField, p.serviceType = event.Path("host", "ip"), s.ServiceType
	}
	return p, err
}

func (p *parser) enrich(e *event.Event, from listen.Sender) {
	if !e.FailedSince(0) {
		if err := p.parse(e); err != nil {
			e.Fail(parseFailure)
			e.SetError("syslog: " + err.Error())
			node.RecordUnparsed(e)
		}
	}
	listen.SetDefault(e, p.senderField, e.NewString(from.IP))
	if p.serviceType != "" {
		listen.SetDefault(e, serviceTypeField, e.NewString(p.serviceType))
	}
}

func (p *parser) parse(e *event.Event) (err error) {
	if p.pattern == nil {
		err = p.reader.Read(e, p.field, defaultPriority)
	} else if err = p.capture(e); err == nil {
		return p.reader.Complete(e, defaultPriority)
	}
	if errors.Is(err, syslog.ErrNotSyslog) || errors.Is(err, errNoMatch) {
		return cmp.Or(p.reader.SetPriority(e, defaultPriority), err)
	}
	return err
}

var errNoMatch = errors.New("the message does not match GROK_PATTERN")

func (p *parser) capture(e *event.Event) error {
	var errs []error
	matches, err := p.pattern.Match(e.Get(p.field).Text(), regex.DefaultTimeout, func(i int, text string, _ bool) {
		capture, value := p.pattern.Captures()[i], e.NewString(text)
		if capture.Type != grok.Text {
			value = cmp.Or(e.NewNumber(text), value)
		}
		if text != "" {
			errs = append(errs, e.Set(capture.Field, value))
		}
	})
	if err == nil && !matches {
		return errNoMatch
	}
	return cmp.Or(err, errors.Join(errs...))
}
