// Package date is the filter that reads a time from a field.
package date

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "date",
	Summary:    "Reads a time from a field, and writes it in UTC ISO 8601.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	FailureTag: "_dateparsefailure",
}, build)

type settings struct {
	Match    config.List[string] `required:"true" desc:"The field, then the formats to try in turn: Joda layouts, ISO8601, UNIX, UNIX_MS, UNIX_US, UNIX_NS or TAI64N."`
	Target   event.Ref           `default:"@timestamp" desc:"Where the time goes."`
	Timezone event.Template      `default:"UTC" desc:"The zone of a time that gives none: a name such as Asia/Seoul, or an offset such as +09:00."`
	Locale   string              `default:"en" desc:"The language of the names of months and days, such as de or pt-BR. English is always read too."`
}

type filter struct {
	settings
	source  event.Ref
	parsers []timefmt.Parser
	context timefmt.Context
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s, context: timefmt.Context{Now: setup.Now}}
	setup.Traits.KeepsNothing = true
	var badZone, badLocale error
	if s.Timezone.IsConstant() {
		f.context.Zone, badZone = timefmt.LoadZone(s.Timezone.String())
	}
	f.context.Locale, badLocale = timefmt.LoadLocale(s.Locale)
	return f, errors.Join(config.Wrong("MATCH", f.compileMatch()), config.Wrong("TIMEZONE", badZone), config.Wrong("LOCALE", badLocale))
}

func (f *filter) compileMatch() (err error) {
	if len(f.Match) < 2 {
		return errors.New("needs the field and then at least one format, such as [time, ISO8601]")
	}
	f.source, err = event.ParseRef(f.Match[0])
	for _, format := range f.Match[1:] {
		parser, badFormat := timefmt.NewParser(format)
		f.parsers, err = append(f.parsers, parser), errors.Join(err, badFormat)
	}
	return err
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	v := e.Get(f.source)
	if v.Kind() <= event.Null {
		return node.ErrSkip
	}
	if !v.IsScalar() {
		return fmt.Errorf("%s is %s, not a time", f.source, v.Kind())
	}
	known, err := f.contextOf(e)
	if err != nil {
		return fmt.Errorf("timezone: %w", err)
	}
	t, err := f.parse(v.Text(), known)
	if err != nil {
		return fmt.Errorf("%s: %w", f.source, err)
	}
	return e.Set(f.Target, e.NewTime(t))
}

func (f *filter) contextOf(e *event.Event) (timefmt.Context, error) {
	known := f.context
	if known.Zone != nil {
		return known, nil
	}
	name, err := f.Timezone.Resolve(e, nil)
	if err == nil {
		known.Zone, err = timefmt.LoadZone(name)
	}
	return known, err
}

// parse prefers the complaint of a format that fits, such as a day that does not exist.
func (f *filter) parse(text string, known timefmt.Context) (_ time.Time, complaint error) {
	for _, parser := range f.parsers {
		t, err := parser(text, known)
		if err == nil {
			return t, nil
		}
		if complaint == nil && !errors.Is(err, timefmt.ErrMismatch) {
			complaint = err
		}
	}
	return time.Time{}, cmp.Or(complaint, fmt.Errorf("%.60q fits none of the formats %q", text, f.Match[1:]))
}

func fromLogstash(d *logstash.Draft) {
	if d.Find("timezone") == nil {
		d.Note("a time without an offset is read in UTC, not in the host's zone: set timezone if that differs")
	}
}
