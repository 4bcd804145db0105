package timefmt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Expression is a text in the time language: {{ executionTime | startOf: DAY | addTime: 3, HOUR }}.
// What stands outside the braces is kept.
type Expression struct {
	text string
}

var (
	placeholder = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)
	pipeStage   = regexp.MustCompile(`(?:[^|'"]|'[^']*'|"[^"]*")+`)
)

// UnmarshalText makes Expression a type of setting.
func (x *Expression) UnmarshalText(text []byte) error {
	x.text = string(text)
	if strings.Contains(placeholder.ReplaceAllString(x.text, ""), "{{") {
		return errors.New("a {{ is not closed")
	}
	_, err := x.render(time.Unix(0, 0).UTC()) // no error depends on the time
	return err
}

// String returns the expression as it was written.
func (x Expression) String() string {
	return x.text
}

// Render fills the placeholders. Units are those of the zone of executionTime, or of a literal's own offset.
func (x Expression) Render(executionTime time.Time) string {
	text, _ := x.render(executionTime) // UnmarshalText has tried it
	return text
}

func (x Expression) render(executionTime time.Time) (string, error) {
	var errs []error
	text := placeholder.ReplaceAllStringFunc(x.text, func(match string) string {
		value, err := evaluate(match[2:len(match)-2], executionTime)
		if err != nil {
			errs = append(errs, fmt.Errorf("in %s: %w", match, err))
		}
		return value
	})
	return text, errors.Join(errs...)
}

func evaluate(pipe string, executionTime time.Time) (string, error) {
	stages := pipeStage.FindAllString(pipe, -1)
	if len(stages) == 0 || strings.Join(stages, "|") != pipe {
		return "", errors.New("write a time, then filters with | between")
	}
	t, err := operand(strings.TrimSpace(stages[0]), executionTime)
	for i := 1; i < len(stages) && err == nil; i++ {
		name, arguments, _ := strings.Cut(stages[i], ":")
		name, arguments = strings.TrimSpace(name), strings.TrimSpace(arguments)
		switch {
		case !strings.EqualFold(name, "format"):
			t, err = applyFilter(t, name, arguments)
		case i < len(stages)-1:
			err = errors.New("format must come last")
		default:
			return format(t, unquote(arguments))
		}
	}
	return t.Format(time.RFC3339Nano), err
}

func unquote(text string) string {
	if len(text) >= 2 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return text
}

func operand(text string, executionTime time.Time) (time.Time, error) {
	if strings.EqualFold(text, "executionTime") {
		return executionTime, nil
	}
	if unquote(text) == text {
		return time.Time{}, fmt.Errorf("%q is neither executionTime nor a time in quotes", text)
	}
	s, r := scanner{rest: unquote(text)}, reading{}
	zone := executionTime.Location()
	if s.isoDate(&r) && s.isoTime(&r) && r.hasOffset {
		zone = time.FixedZone("", r.offset)
	}
	t, err := ParseISO(unquote(text), zone)
	return t.In(zone), err
}

func format(t time.Time, layout string) (string, error) {
	if strings.EqualFold(layout, "iso8601") || layout == "ios8601" { // DataFlow's guide writes it so
		return t.Format(time.RFC3339Nano), nil
	}
	compiled, err := Compile(layout)
	if err != nil {
		return "", err
	}
	return string(compiled.Append(nil, t)), nil
}

func applyFilter(t time.Time, name, arguments string) (time.Time, error) {
	switch lower := strings.ToLower(name); lower {
	case "startof", "endof":
		unit, err := parseUnit(arguments)
		t = unit.start(t)
		if lower == "endof" {
			t = unit.add(t, 1).Add(-time.Nanosecond)
		}
		return t, err
	case "addtime", "subtime":
		count, unitName, _ := strings.Cut(arguments, ",")
		delta, err := strconv.ParseInt(strings.TrimSpace(count), 10, 24)
		if err != nil {
			return t, fmt.Errorf("%s takes a whole number and a unit, as in %s: 10, MINUTE", name, name)
		}
		if lower == "subtime" {
			delta = -delta
		}
		unit, err := parseUnit(unitName)
		return unit.add(t, int(delta)), err
	default:
		return t, fmt.Errorf("unknown filter %q: there are startOf, endOf, addTime, subTime and format", name)
	}
}

// unit is MINUTE, HOUR, DAY, MONTH or YEAR.
type unit string

func parseUnit(text string) (unit, error) {
	text = strings.TrimSpace(text)
	name := unit(strings.TrimSuffix(strings.ToUpper(text), "S"))
	if !slices.Contains([]unit{"MINUTE", "HOUR", "DAY", "MONTH", "YEAR"}, name) {
		return name, fmt.Errorf("%q is not MINUTE, HOUR, DAY, MONTH or YEAR", text)
	}
	return name, nil
}

func (u unit) start(t time.Time) time.Time {
	year, month, day := t.Date()
	switch u {
	case "MINUTE":
		return t.Truncate(time.Minute)
	case "HOUR": // by subtraction, because a wall clock's hour may come twice
		return t.Truncate(time.Minute).Add(-time.Duration(t.Minute()) * time.Minute)
	case "MONTH":
		day = 1
	case "YEAR":
		month, day = time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location())
}

// add keeps to the month that it reaches: one before 31 March is the end of February.
func (u unit) add(t time.Time, count int) time.Time {
	switch u {
	case "MINUTE":
		return t.Add(time.Duration(count) * time.Minute)
	case "HOUR":
		return time.Unix(t.Unix()+3600*int64(count), int64(t.Nanosecond())).In(t.Location())
	case "DAY":
		return t.AddDate(0, 0, count)
	case "YEAR":
		count *= 12
	}
	last := daysIn(t.Year(), int(t.Month())+count)
	return t.AddDate(0, count, min(0, last-t.Day()))
}

// Moment is a setting that is a time: ISO 8601, or an [Expression] that gives that.
type Moment struct {
	expression Expression
}

// UnmarshalText makes Moment a type of setting.
func (m *Moment) UnmarshalText(text []byte) error {
	if err := m.expression.UnmarshalText(text); err != nil {
		return err
	}
	_, err := m.At(time.Unix(0, 0).UTC())
	return err
}

// Syntax names the type in the reference pages.
func (Moment) Syntax() string { return "time" }

// IsSet reports whether there is a time.
func (m Moment) IsSet() bool {
	return m.expression.text != ""
}

// At returns the time, or the zero time if none is set. One without an offset is in the zone of executionTime.
func (m Moment) At(executionTime time.Time) (time.Time, error) {
	if !m.IsSet() {
		return time.Time{}, nil
	}
	return ParseISO(m.expression.Render(executionTime), executionTime.Location())
}
