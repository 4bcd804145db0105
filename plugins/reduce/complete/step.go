package complete

import (
	"errors"
	"math/big"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/series"
)

// step is a setting: a distance, or days or months of the calendar.
type step struct {
	distance     *big.Rat
	days, months int
	isTime       bool
	isUnit       bool // a series starts where the unit of its first row does
}

func (s *step) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	units := map[string]step{
		"second": {distance: big.NewRat(1, 1)}, "minute": {distance: big.NewRat(60, 1)}, "hour": {distance: big.NewRat(3600, 1)},
		"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "year": {months: 12},
	}
	if unit, known := units[strings.TrimSuffix(name, "s")]; known {
		*s = unit
		s.isTime, s.isUnit = true, true
	} else if number, err := convert.ParseRat(name); err == nil && number.Sign() > 0 {
		*s = step{distance: number}
	} else if duration, err := time.ParseDuration(name); err == nil && duration > 0 {
		*s = step{distance: big.NewRat(int64(duration), 1e9), isTime: true}
	} else {
		return errors.New("write a number above 0, a duration such as 5m, or one of second, minute, hour, day, week, month and year")
	}
	return nil
}

func (step) Syntax() string { return "step" }

func (s *step) isSet() bool {
	return s.isTime || s.distance != nil
}

func (s *step) align(at *big.Rat, zone *time.Location) *big.Rat {
	if !s.isUnit {
		return at
	}
	t := series.ToTime(at).In(zone)
	year, month, day := t.Date()
	switch {
	case s.distance != nil:
		into := time.Duration(int64(60*t.Minute()+t.Second())%s.distance.Num().Int64()) * time.Second
		return series.FromTime(t.Add(-into - time.Duration(t.Nanosecond())))
	case s.days == 7:
		day -= (int(t.Weekday()) + 6) % 7
	case s.months == 1:
		day = 1
	case s.months == 12:
		month, day = time.January, 1
	}
	return series.FromTime(startOfDay(year, month, day, zone))
}

// startOfDay allows for a zone whose clocks skip midnight.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Hour() == 23 {
		return t.Add(time.Hour)
	}
	return t
}

// after returns the place n steps from the start. A month that is too short for the start's day gives its last.
func (s *step) after(start *big.Rat, n int, zone *time.Location) *big.Rat {
	if s.distance != nil {
		far := big.NewRat(int64(n), 1)
		return far.Add(start, far.Mul(far, s.distance))
	}
	t := series.ToTime(start).In(zone)
	year, month, day := t.Date()
	isMidnight := t.Equal(startOfDay(year, month, day, zone))
	month += time.Month(n * s.months)
	if s.months > 0 {
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	}
	day += n * s.days
	if isMidnight {
		return series.FromTime(startOfDay(year, month, day, zone))
	}
	return series.FromTime(time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone))
}

func (s *step) write(arena *event.Arena, at *big.Rat) *event.Value {
	if s.isTime {
		return arena.NewTime(series.ToTime(at))
	}
	places, _ := at.FloatPrec()
	return arena.NewNumber(at.FloatString(places))
}

// bound reads START or END. It returns nil for one that depends on the window.
func (s *settings) bound(text string, setup *node.Setup) (*big.Rat, error) {
	switch {
	case text == "" || text == windowBound && s.Step.isTime:
		return nil, nil
	case !s.Step.isTime:
		number, err := convert.ParseRat(text)
		if err != nil {
			return nil, errors.New("must be a number, as the step is")
		}
		return number, nil
	}
	var expression timefmt.Expression
	if err := expression.UnmarshalText([]byte(text)); err != nil {
		return nil, err
	}
	t, err := timefmt.ParseISO(expression.Render(setup.Now().In(s.Timezone.Location)), s.Timezone.Location)
	if err != nil {
		return nil, err
	}
	return series.FromTime(t), nil
}
