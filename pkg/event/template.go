package event

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Template is a compiled text with %{field}, %{+yyyy.MM.dd} and #{variable} placeholders.
// Times are @timestamp in UTC; %{+%s} gives it in Unix seconds, and %{{yyyy-MM-dd}} in a java.time pattern.
type Template struct {
	text string
	// compiled is nil if the text has no placeholder. As a pointer it lets a template be passed in registers.
	compiled *[]part
}

func (t Template) parts() []part {
	if t.IsConstant() {
		return nil
	}
	return *t.compiled
}

// part is a placeholder and the text before it, or the text after the last one.
type part struct {
	before      string
	placeholder string
	field       Ref
	variable    string
	layout      *timefmt.Layout
}

const unixSeconds, presentTime = "%{+%s}", "%{{TIME_NOW}}"

// ParseTemplate compiles a template.
func ParseTemplate(text string) (Template, error) {
	var parts []part
	for rest := text; ; {
		before, after, opened := strings.Cut(rest, "%{")
		if earlier, name := cutVariable(before); name != "" {
			p := part{before: earlier, placeholder: "#{" + name + "}", variable: name}
			parts, rest = append(parts, p), rest[len(earlier)+len(p.placeholder):]
			continue
		}
		inner, after, closed := strings.Cut(after, "}")
		if !opened || !closed {
			if parts == nil {
				return Template{text: text}, nil
			}
			if rest != "" {
				parts = append(parts, part{before: rest})
			}
			return Template{text, &parts}, nil
		}
		if strings.HasPrefix(inner, "{") && strings.HasPrefix(after, "}") {
			inner, after = inner+"}", after[1:]
		}
		p, err := parsePlaceholder(inner)
		if err != nil {
			return Template{}, fmt.Errorf("in %q: %w", text, err)
		}
		p.before = before
		parts, rest = append(parts, p), after
	}
}

func parsePlaceholder(inner string) (p part, err error) {
	p.placeholder = "%{" + inner + "}"
	switch {
	case p.placeholder == unixSeconds || p.placeholder == presentTime:
	case strings.HasPrefix(inner, "+"):
		p.layout, err = timefmt.Compile(inner[1:])
	case strings.HasPrefix(inner, "{") && strings.HasSuffix(inner, "}"):
		p.layout, err = timefmt.CompileJava(inner[1 : len(inner)-1])
	default:
		p.field, err = ParseRef(inner)
	}
	return p, err
}

// UnmarshalText makes Template a type of setting.
func (t *Template) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTemplate(string(text))
	return err
}

// Syntax names the type in the reference pages.
func (Template) Syntax() string { return "template" }

// String returns the template as it was written.
func (t Template) String() string {
	return t.text
}

// IsConstant reports whether the template has no placeholder.
func (t Template) IsConstant() bool {
	return t.compiled == nil
}

// Start returns the text before the first placeholder.
func (t Template) Start() string {
	if t.IsConstant() {
		return t.text
	}
	return t.parts()[0].before
}

// Render fills the template. A placeholder without a value stays as it is written, as in Logstash.
func (t Template) Render(e *Event) string {
	return t.RenderEscaped(e, nil)
}

// RenderEscaped is [Template.Render] with each field's text passed through escape.
func (t Template) RenderEscaped(e *Event, escape func(string) string) string {
	if t.IsConstant() {
		return t.text
	}
	return e.Build(func(dst []byte) []byte {
		parts := t.parts()
		for i := range parts {
			p := &parts[i]
			var filled bool
			if dst, filled = p.fill(append(dst, p.before...), e, escape, nil); !filled && p.value(e).Kind() <= Null {
				dst = append(dst, p.placeholder...)
			}
		}
		return dst
	})
}

// Resolve fills the template, and fails on a placeholder without a value. Each field's text
// passes through escape, if that is not nil; a text that it makes empty counts as no value.
func (t Template) Resolve(e *Event, escape func(string) string) (string, error) {
	if t.IsConstant() { // before the call, which costs more than most templates do
		return t.text, nil
	}
	return t.resolve(e, escape, nil)
}

// ResolveAt is [Template.Resolve] with another time than @timestamp, which is written in its own zone.
func (t Template) ResolveAt(e *Event, escape func(string) string, at time.Time) (string, error) {
	return t.resolve(e, escape, &at)
}

// Value is [Template.Resolve], except that a field or variable with no text around it keeps its type, null included.
func (t Template) Value(e *Event) (*Value, error) {
	if parts := t.parts(); len(parts) == 1 && parts[0].before == "" {
		if v := parts[0].value(e); v != nil {
			return e.Clone(v), nil
		}
	}
	text, err := t.Resolve(e, nil)
	if err != nil {
		return nil, err
	}
	return e.NewString(text), nil
}

// CheckFields is [Event.CheckField] for each field of the template.
func (t Template) CheckFields(e *Event) error {
	parts := t.parts()
	for i := range parts {
		if err := e.CheckField(parts[i].field); err != nil {
			return err
		}
	}
	return nil
}

// HasTime reports whether a placeholder is a time.
func (t Template) HasTime() bool {
	return slices.ContainsFunc(t.parts(), func(p part) bool { return p.isTime() })
}

func (t Template) resolve(e *Event, escape func(string) string, at *time.Time) (text string, err error) {
	if t.IsConstant() {
		return t.text, nil
	}
	if err := t.CheckFields(e); err != nil {
		return "", err
	}
	text = e.Build(func(dst []byte) []byte {
		parts := t.parts()
		for i := range parts {
			p := &parts[i]
			var filled bool
			if dst, filled = p.fill(append(dst, p.before...), e, escape, at); !filled {
				err = fmt.Errorf("the event has no value for %s", p.placeholder)
				return dst[:0]
			}
		}
		return dst
	})
	return text, err
}

func (p *part) isTime() bool {
	return p.placeholder != "" && p.field.IsZero() && p.variable == ""
}

func (p *part) value(e *Event) *Value {
	if p.variable != "" {
		return e.Variable(p.variable)
	}
	return e.Get(p.field)
}

func (p *part) fill(dst []byte, e *Event, escape func(string) string, at *time.Time) (_ []byte, filled bool) {
	if p.placeholder == "" {
		return dst, true
	}
	if p.isTime() {
		return p.fillTime(dst, e, at)
	}
	v := p.value(e)
	if v.Kind() <= Null {
		return dst, false
	}
	if escape == nil {
		return appendText(dst, v), true
	}
	escaped := escape(View(appendText(nil, v)))
	return append(dst, escaped...), escaped != ""
}

func (p *part) fillTime(dst []byte, e *Event, at *time.Time) (_ []byte, filled bool) {
	if p.placeholder == presentTime {
		return timefmt.AppendISO(dst, e.now()), true
	}
	if at == nil {
		t, err := e.Timestamp()
		if err != nil {
			return dst, false
		}
		at = new(t.UTC())
	}
	if p.layout == nil {
		return strconv.AppendInt(dst, at.Unix(), 10), true
	}
	return append(dst, e.lastTimes.format(p.layout, *at)...), true
}

// appendText writes a value as Logstash does: an array's elements joined by commas, an object as JSON.
func appendText(dst []byte, v *Value) []byte {
	if v.kind != Array {
		return append(dst, v.Text()...)
	}
	for i, m := range v.members {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendText(dst, m.value)
	}
	return dst
}

// UseClock gives e, and every event that it becomes, the clock that %{{TIME_NOW}} reads.
func (e *Event) UseClock(now func() time.Time) {
	e.clock = now
}

func (e *Event) now() time.Time {
	if e.clock == nil {
		return time.Now()
	}
	return e.clock()
}
