package timefmt

import (
	"errors"
	"fmt"
	"hash/maphash"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Context supplies what a text may leave out.
type Context struct {
	Zone   *time.Location
	Locale *Locale
	Now    func() time.Time // for a missing year or century
}

// ErrMismatch is a [Parser]'s error for a text of another shape. It says no more, and so
// costs nothing, since trying several formats in turn is ordinary.
var ErrMismatch = errors.New("does not fit the format")

// Parser reads a time in one format.
type Parser func(text string, context Context) (time.Time, error)

// NewParser compiles a format: ISO8601, UNIX, UNIX_MS, UNIX_US, UNIX_NS, TAI64N, or a Joda layout.
func NewParser(format string) (Parser, error) {
	switch name := strings.ToUpper(format); name {
	case "ISO8601":
		return ISO8601, nil
	case "UNIX", "UNIX_MS", "UNIX_US", "UNIX_NS":
		unit := unixUnits[name]
		return func(text string, _ Context) (time.Time, error) { return parseUnix(text, unit) }, nil
	case "TAI64N":
		return parseTAI64N, nil
	}
	layout, err := Compile(format)
	if err != nil {
		return nil, err
	}
	if err := layout.checkReadable(); err != nil {
		return nil, fmt.Errorf("time layout %q: %w", format, err)
	}
	if layout.repeats() {
		return (&recentTimes{layout: layout, seed: maphash.MakeSeed()}).parse, nil
	}
	return layout.parse, nil
}

// layoutReading adds the fields that only layouts have.
type layoutReading struct {
	reading
	yearDay, week, weekday int
	half                   int // 1 after noon
	hasYearDay, hasWeek    bool
	hasMonth, hasHalf      bool
	abbreviation           string
}

// parse reads a time. Names may be long or short and in any letter case, and a space stands
// for any number of spaces.
func (l *Layout) parse(text string, context Context) (time.Time, error) {
	s := scanner{rest: strings.TrimSpace(text)}
	r := layoutReading{reading: reading{month: 1, day: 1, zone: context.Zone}, weekday: 1}
	for i := range l.tokens {
		t := &l.tokens[i]
		if len(t.literal) == 1 && t.letter == 0 && s.takeByte(t.literal[0]) { // half of a layout's tokens are such
			continue
		}
		// The text is trimmed, so a layout's own outer spaces have nothing to match.
		if !t.read(&s, &r, &context) && (t.letter != ' ' || 0 < i && i < len(l.tokens)-1) {
			return time.Time{}, ErrMismatch
		}
	}
	if s.rest != "" {
		return time.Time{}, ErrMismatch
	}
	if !l.hasYear {
		r.guessYear(context.Now())
	}
	if err := r.resolve(); err != nil {
		return time.Time{}, err
	}
	if !l.hasDate {
		return r.latestBefore(context.Now().Add(time.Hour))
	}
	return r.instant()
}

// checkReadable refuses the slips of letter case that Joda reads as another date.
func (l *Layout) checkReadable() error {
	count := map[byte]int{}
	for _, t := range l.tokens {
		count[t.letter]++
	}
	months := count['M']
	switch {
	case count['D'] > 0 && months > 0:
		return errors.New("the letter D is the day of the year; the day of the month is d")
	case count['d'] > 0 && months == 0 && l.hasYear:
		return errors.New("it has a day but no month; the month is M, and m is the minute")
	case months > 1 && count['m'] == 0 && count['H']+count['h'] > 0:
		return errors.New("it has the month twice; the minute is m")
	case count['S'] > 0 && count['s'] == 0:
		return errors.New("the letter S is the fraction of a second; the second is s")
	default:
		return nil
	}
}

func (t *token) read(s *scanner, r *layoutReading, context *Context) bool {
	switch t.letter {
	case 0:
		return s.take(t.literal)
	case ' ':
		before := len(s.rest)
		if s.takeByte(' '); s.rest == "" || s.rest[0] <= ' ' || s.rest[0] >= utf8.RuneSelf {
			s.rest = strings.TrimLeftFunc(s.rest, unicode.IsSpace)
		}
		return len(s.rest) < before
	case 'y', 'Y', 'x':
		return t.readYear(s, r, context)
	case 'M':
		r.hasMonth = true
		if t.count >= 3 {
			return t.readName(s, &r.month, context.Locale.months)
		}
		return t.readNumber(s, &r.month, 2)
	case 'd':
		return t.readNumber(s, &r.day, 2)
	case 'D':
		r.hasYearDay = true
		return t.readNumber(s, &r.yearDay, 3)
	case 'w':
		r.hasWeek = true
		return t.readNumber(s, &r.week, 2)
	case 'e':
		return t.readNumber(s, &r.weekday, 1) && 1 <= r.weekday && r.weekday <= 7
	case 'E':
		return t.readName(s, &r.weekday, context.Locale.days)
	case 'a':
		r.hasHalf = true
		return t.readName(s, &r.half, context.Locale.halves)
	case 'H', 'k', 'h', 'K':
		return t.readHour(s, r)
	case 'm':
		return t.readNumber(s, &r.minute, 2)
	case 's':
		return t.readNumber(s, &r.second, 2)
	case 'S':
		if t.grouped {
			return t.readGroup(s, r)
		}
		if t.packed {
			return s.fraction(&r.nanosecond, t.count)
		}
		return s.fraction(&r.nanosecond, len(s.rest))
	default:
		return t.readZone(s, r)
	}
}

// readGroup reads one part of a fraction such as SSS.SSS. It needs all its digits, or .8 could be 8 or 800.
func (t *token) readGroup(s *scanner, r *layoutReading) bool {
	var billionths int
	if len(s.digits(t.count)) < t.count || !s.fraction(&billionths, t.count) {
		return false
	}
	for range t.digitsBefore {
		billionths /= 10
	}
	r.nanosecond += billionths
	return true
}

// readName takes a short name's dot too, as in "févr.".
func (t *token) readName(s *scanner, into *int, names []name) bool {
	found := s.name(into, names)
	if found && !t.dotted {
		s.takeByte('.')
	}
	return found
}

func (t *token) readNumber(s *scanner, into *int, most int) bool {
	if t.packed && t.count > 1 {
		return s.number(into, t.count, t.count)
	}
	return s.number(into, 1, max(most, t.count))
}

// readYear never takes 16 for the year 16, as Joda's yyyy does.
func (t *token) readYear(s *scanner, r *layoutReading, context *Context) bool {
	if (t.count != 2 || !t.packed) && s.number(&r.year, 4, 4) {
		return true
	}
	if t.count != 2 || !s.number(&r.year, 2, 2) {
		return false
	}
	earliest := context.Now().UTC().Year() - 80
	r.year = earliest + (r.year-earliest%100+100)%100
	return true
}

func (t *token) readHour(s *scanner, r *layoutReading) bool {
	if !t.readNumber(s, &r.hour, 2) {
		return false
	}
	if t.letter == 'k' && r.hour == 24 {
		r.hour = 0
	}
	return r.hour <= 12 || t.letter == 'H' || t.letter == 'k'
}

func (t *token) readZone(s *scanner, r *layoutReading) bool {
	if t.letter == 'Z' && t.count > 2 {
		name := *s
		if zone, err := LoadZone(name.zoneName()); err == nil && !strings.HasPrefix(name.rest, ":") {
			*s, r.zone = name, zone
			return true
		}
	}
	start := *s
	if s.offset(&r.reading) {
		return true
	}
	*s = start
	r.abbreviation = s.zoneName()
	return t.letter == 'z' && r.abbreviation != ""
}

// guessYear takes the latest year that puts the date no more than a month after now.
// December's lines, read in January, so stay in the past.
func (r *layoutReading) guessYear(now time.Time) {
	latest := now.UTC().AddDate(0, 1, 0)
	r.year = latest.Year()
	day := max(r.day, r.yearDay, 7*(r.week-1))
	if time.Date(r.year, time.Month(r.month), day, 0, 0, 0, 0, time.UTC).After(latest) {
		r.year--
	}
}

// resolve turns the fields that only layouts have into a plain reading.
func (r *layoutReading) resolve() error {
	if r.hasHalf && r.hour <= 12 {
		r.hour = r.hour%12 + 12*r.half
	}
	if r.abbreviation != "" && !r.applyAbbreviation(r.abbreviation) {
		return fmt.Errorf("the zone name %.20q is ambiguous or unknown: set the time zone that it belongs to", r.abbreviation)
	}
	switch {
	case r.hasYearDay:
		date := time.Date(r.year, time.January, r.yearDay, 0, 0, 0, 0, time.UTC)
		if date.Year() != r.year {
			return fmt.Errorf("%d has no day %d", r.year, r.yearDay)
		}
		r.month, r.day = int(date.Month()), date.Day()
	case r.hasWeek && !r.hasMonth:
		// 4 January is always in the first week.
		date := time.Date(r.year, time.January, 4, 0, 0, 0, 0, time.UTC)
		date = date.AddDate(0, 0, 7*(r.week-1)+r.weekday-1-(int(date.Weekday())+6)%7)
		if year, _ := date.ISOWeek(); year != r.year {
			return fmt.Errorf("%d has no week %d", r.year, r.week)
		}
		r.year, r.month, r.day = date.Year(), int(date.Month()), date.Day()
	}
	return nil
}
