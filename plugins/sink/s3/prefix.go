package s3

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

type prefixSettings struct {
	PrefixTimeField event.Ref    `default:"@timestamp" desc:"The field that gives the prefix its time."`
	PrefixTimeType  string       `default:"date_filter_result" oneof:"date_filter_result,iso8601,timestamp_sec,timestamp_ms" desc:"What that field holds. Without an offset, a date_filter_result is in UTC and an iso8601 in PREFIX_TIMEZONE."`
	PrefixTimezone  timefmt.Zone `default:"UTC" desc:"The zone in which the prefix's time is written."`
	PrefixFallback  string       `desc:"The folder for an event that cannot fill the prefix. Without it, that event is rejected."`
}

// prefixer gives each event its folder: "", or a key's start that ends with a slash.
type prefixer struct {
	template event.Template
	field    event.Ref
	parse    timefmt.Parser // nil, if the template has no time
	context  timefmt.Context
	zone     *time.Location
	fallback string
	// fixed is the folder that holds all others.
	fixed string
}

var timeFormats = map[string]string{"date_filter_result": "ISO8601", "iso8601": "ISO8601", "timestamp_sec": "UNIX", "timestamp_ms": "UNIX_MS"}

func (s *prefixSettings) newPrefixer(template event.Template, setup *node.Setup) (*prefixer, error) {
	p := &prefixer{template: template, field: s.PrefixTimeField, zone: s.PrefixTimezone.Location, context: timefmt.Context{Zone: time.UTC, Now: setup.Now}}
	var errs config.Checks
	if template.HasTime() {
		var err error
		p.parse, err = timefmt.NewParser(timeFormats[s.PrefixTimeType])
		errs = append(errs, err)
	}
	if s.PrefixTimeType == "iso8601" {
		p.context.Zone = p.zone
	}
	for _, option := range []string{"PREFIX_TIME_FIELD", "PREFIX_TIME_TYPE", "PREFIX_TIMEZONE"} {
		errs.WrongIf(setup.Given(option) && !template.HasTime(), option, "needs a time in PREFIX, such as %%{+yyyy}")
	}
	if s.PrefixFallback != "" && template.IsConstant() {
		errs = append(errs, config.Wrongf("PREFIX_FALLBACK", "needs a field or a time in PREFIX"))
	} else if strings.Contains(s.PrefixFallback, "%{") || strings.Contains(s.PrefixFallback, "#{") || s.PrefixFallback == "/" {
		errs = append(errs, config.Wrongf("PREFIX_FALLBACK", "must be a folder's name, with no placeholder"))
	}
	_, templateErr := asFolder(template.String())
	var fallbackErr error
	p.fallback, fallbackErr = asFolder(s.PrefixFallback)
	start, _, _ := strings.Cut(template.String()+"/", "%{")
	start, _, _ = strings.Cut(start, "#{")
	p.fixed, _ = asFolder(start[:strings.LastIndex(start, "/")+1])
	return p, errors.Join(config.Wrong("PREFIX", templateErr), config.Wrong("PREFIX_FALLBACK", fallbackErr), errors.Join(errs...))
}

func (p *prefixer) of(e *event.Event) (string, error) {
	prefix, err := p.fill(e)
	if err == nil {
		prefix, err = asFolder(prefix)
	}
	switch {
	case err == nil:
		return prefix, nil
	case p.fallback != "":
		return p.fallback, nil
	default:
		return "", fmt.Errorf("PREFIX: %w", err)
	}
}

func (p *prefixer) fill(e *event.Event) (string, error) {
	if p.parse == nil {
		return p.template.Resolve(e, event.EscapeName)
	}
	v := e.Get(p.field)
	if v.Kind() <= event.Null {
		return "", fmt.Errorf("the event has no %s to take the time from", p.field)
	}
	at, err := p.parse(v.Text(), p.context)
	if err != nil {
		return "", fmt.Errorf("%s is %.60q, which is no time of PREFIX_TIME_TYPE", p.field, v.Text())
	}
	return p.template.ResolveAt(e, event.EscapeName, at.In(p.zone))
}

const (
	// A key has 1024 bytes, and the object's own name needs some.
	maxPrefixBytes = 940
	// A server that keeps objects as files takes no longer name.
	maxNameBytes = 255
)

// asFolder refuses what a server would: such an event would stay in the journal for good.
func asFolder(prefix string) (string, error) {
	if prefix = strings.TrimPrefix(prefix, "/"); prefix == "" {
		return "", nil
	}
	if !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	if len(prefix) > maxPrefixBytes || !utf8.ValidString(prefix) {
		return "", fmt.Errorf("%.60q is not UTF-8 of at most %d bytes", prefix, maxPrefixBytes)
	}
	for name := range strings.SplitSeq(prefix[:len(prefix)-1], "/") {
		if name == "" || name == "." || name == ".." || len(name) > maxNameBytes {
			return "", fmt.Errorf("%.60q has a name that is empty, a dot or two, or longer than %d bytes", prefix, maxNameBytes)
		}
	}
	return prefix, nil
}
