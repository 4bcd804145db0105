package grok

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/node"
)

type filter struct {
	settings
	sources    []source
	errNoMatch error
	library    grok.Library
	tracer     node.Tracer
	variables  *config.Variables
}

// source is a field to read, and the patterns to try on it.
type source struct {
	field event.Ref
	rules []rule
}

type rule struct {
	text         string
	pattern      *grok.Pattern
	destinations []destination // one for each capture
}

type destination struct {
	field     event.Ref
	convert   convert.Func // nil for text
	overwrite bool
}

// attempt is the filter's work on one event.
type attempt struct {
	*filter
	event    *event.Event
	deadline time.Time // zero unless all searches share one timeout
	matched  bool
	mistyped bool
	unstored error // why the first capture that could not be stored as asked was not
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	a := attempt{filter: f, event: e}
	if f.TimeoutScope == "event" && f.TimeoutMillis > 0 {
		a.deadline = time.Now().Add(f.TimeoutMillis)
	}
	for i := range f.sources {
		if err := a.read(&f.sources[i]); err != nil {
			return a.stopped(f.sources[i].field, err)
		}
		if a.matched && f.BreakOnMatch {
			break
		}
	}
	if a.mistyped {
		e.AddTag(typeMismatch)
	}
	if a.matched {
		return a.unstored
	}
	if field := f.sources[0].field; len(f.sources) == 1 && e.Get(field).Kind() <= event.Null {
		return fmt.Errorf("%s is %s", field, e.Get(field).Kind())
	}
	return f.errNoMatch
}

func (a *attempt) read(src *source) error {
	value := a.event.Get(src.field)
	if value.Kind() != event.Array {
		return a.search(src.rules, value)
	}
	for i := range value.Len() { // counted once, since a capture may append to this very array
		if err := a.search(src.rules, value.At(i)); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) search(rules []rule, value *event.Value) error {
	if value.Kind() <= event.Null {
		return nil
	}
	text := value.Text()
	for i := range rules {
		timeout := a.TimeoutMillis
		if !a.deadline.IsZero() {
			if timeout = time.Until(a.deadline); timeout <= 0 {
				return regex.ErrTimeout
			}
		}
		matched, err := rules[i].pattern.Match(text, timeout, func(m regex.Match) { a.storeAll(rules[i].destinations, m) })
		a.matched = a.matched || matched && (a.BreakOnMatch || !a.LastPatternDecides || i == len(rules)-1)
		if a.tracer != nil && !matched && err == nil {
			a.explainLater(i, rules[i].text, strings.Clone(text))
		}
		if err != nil || matched && a.BreakOnMatch {
			return err
		}
	}
	return nil
}

func (a *attempt) storeAll(destinations []destination, m regex.Match) {
	for i := range destinations {
		var err error
		d := &destinations[i]
		switch part, tookPart := m.Text(i + 1); {
		case part == "" && !a.KeepEmptyCaptures, part != "" && d.convert == nil && a.event.SetNewText(d.field, part):
			continue
		case part == "":
			err = d.storeEmpty(a.event, tookPart)
		default:
			err = d.store(a.event, part)
		}
		if errors.Is(err, errTypeMismatch) {
			a.mistyped = true
		} else if err != nil && a.unstored == nil {
			a.unstored = err
		}
	}
}

func (a *attempt) stopped(field event.Ref, err error) error {
	if !errors.Is(err, regex.ErrTimeout) {
		return fmt.Errorf("%s: %w", field, err)
	}
	return node.WithTags(fmt.Errorf("%s: %w after %s (timeout_millis)", field, err, a.TimeoutMillis), a.TagOnTimeout)
}

// typeMismatch is no failure tag, since pipelines drop what does not match, and this has matched.
const typeMismatch = "_groktypemismatch"

var errTypeMismatch = errors.New("a capture is not of its type")

// store keeps a text that is no number as it is, and says so.
func (d *destination) store(e *event.Event, text string) error {
	value := e.NewString(text)
	if d.convert == nil {
		return d.put(e, value)
	}
	number, err := d.convert(e.Arena, value)
	if err != nil {
		return cmp.Or(d.put(e, value), errTypeMismatch)
	}
	return d.put(e, number)
}

// storeEmpty never lets a capture that has no value disturb a field that has one.
func (d *destination) storeEmpty(e *event.Event, tookPart bool) error {
	switch {
	case tookPart && d.convert == nil:
		return d.put(e, e.NewString(""))
	case e.Stored(d.field) == nil:
		return e.Set(d.field, e.NewNull())
	default:
		return nil
	}
}

// put follows Logstash: a string or an array gains the value, and any other value stays.
func (d *destination) put(e *event.Event, value *event.Value) error {
	switch kind := e.Stored(d.field).Kind(); {
	case d.overwrite || kind <= event.Null:
		return e.Set(d.field, value)
	case kind == event.String || kind == event.Array:
		return e.Add(d.field, value)
	default:
		return nil
	}
}

// Patterns returns the library and the patterns, for those who try them on other texts.
func (f *filter) Patterns() (library grok.Library, patterns []string) {
	for _, match := range f.Match {
		patterns = append(patterns, match.Value...)
	}
	return f.library, patterns
}

func (f *filter) explainLater(index int, pattern, text string) {
	f.tracer.NoteLater(func() []string { return f.explain(index, pattern, text) })
}

// explain says how far a pattern got.
func (f *filter) explain(index int, pattern, text string) []string {
	written := pattern + fmt.Sprint(f.PatternDefinitions)
	if f.variables.Redact(written) != written { // a part of a secret would not be recognised
		return []string{fmt.Sprintf("pattern %d does not match; where it stops is not shown, since it may hold a secret", index+1)}
	}
	m := f.library.Explain(pattern, text)
	matched, within, rest := "nothing", "", "the end of the text"
	if m.Matched != "" {
		matched = "`" + m.Matched + "`"
	}
	if len(m.Within) > 0 {
		within = " (in " + strings.Join(m.Within, " › ") + ")"
	}
	if m.Rest != "" {
		rest = "`" + m.Rest + "`"
	}
	return []string{fmt.Sprintf("pattern %d matches %s", index+1, matched), "  then wants `" + m.Wanted + "`" + within, "  but meets " + rest}
}
