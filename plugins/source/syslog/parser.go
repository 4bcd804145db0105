package syslog

import (
	"cmp"
	"errors"

	"github.com/numastash/numastash/pkg/config"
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

// parser makes the fields of an event. Each goroutine has a copy.
type parser struct {
	reader  syslog.Reader
	field   event.Ref
	pattern *grok.Pattern
}

func newParser(s *settings, setup *node.Setup) (parser, error) {
	reader, err := s.NewReader(s.SyslogField, setup)
	reader.Priority, reader.ServiceType = defaultPriority, s.ServiceType
	p := parser{reader: reader, field: s.SyslogField}
	if s.GrokPattern != "" {
		var problem error
		p.pattern, problem = grok.Builtin(grok.Backtracking, grok.SchemaOf(s.UsesECS(setup))).Compile(s.GrokPattern, grok.Options{})
		err = errors.Join(err, config.Wrong("GROK_PATTERN", problem))
	}
	return p, err
}

func (p *parser) enrich(e *event.Event, from listen.Sender) {
	p.reader.Sender = from.IP
	if err := p.parse(e); err != nil {
		e.Fail(parseFailure)
		e.SetError("syslog: " + err.Error())
		node.RecordUnparsed(e)
	}
}

func (p *parser) parse(e *event.Event) error {
	switch {
	case e.FailedSince(0):
		return p.reader.Complete(e)
	case p.pattern != nil:
		return cmp.Or(p.capture(e), p.reader.Complete(e))
	}
	err := p.reader.Read(e)
	if errors.Is(err, syslog.ErrNotSyslog) {
		return cmp.Or(err, p.reader.Complete(e))
	}
	return err
}

var errNoMatch = errors.New("the message does not match GROK_PATTERN")

func (p *parser) capture(e *event.Event) error {
	var errs []error
	matches, err := p.pattern.Match(e.Get(p.field).Text(), regex.DefaultTimeout, func(m regex.Match) {
		for i, capture := range p.pattern.Captures() {
			text, _ := m.Text(i + 1)
			value := e.NewString(text)
			if capture.Type != grok.Text {
				value = cmp.Or(e.NewNumber(text), value)
			}
			if text != "" {
				errs = append(errs, e.Set(capture.Field, value))
			}
		}
	})
	if err == nil && !matches {
		return errNoMatch
	}
	return cmp.Or(err, errors.Join(errs...))
}
