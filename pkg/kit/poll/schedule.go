// Package poll is what the sources that ask again and again share: when to ask, time windows,
// paging, rate limits, and the dedupe set that drops repeats.
package poll

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/retry"
)

// Schedule is a setting that says when to poll: a pause (30s, 30, @every 30s), or cron with five
// fields, or six with seconds first. Cron is in UTC, unless a zone follows it or CRON_TZ= precedes it.
type Schedule struct {
	pause time.Duration
	cron  cron.Schedule
	zone  *time.Location
}

var cronParser = cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

// Every returns the schedule of a pause.
func Every(pause time.Duration) Schedule {
	return Schedule{pause: pause}
}

// UnmarshalText makes Schedule a type of setting.
func (s *Schedule) UnmarshalText(text []byte) (err error) {
	fields := strings.Fields(strings.TrimPrefix(strings.TrimSpace(string(text)), "@every "))
	switch {
	case len(fields) == 0:
		err = errors.New("it is empty")
	case len(fields) == 1 && fields[0][0] != '@':
		*s, err = parsePause(fields[0])
	default:
		*s, err = parseCron(fields)
	}
	if err != nil {
		return fmt.Errorf("%q is no schedule such as 30s or */5 * * * *: %w", text, err)
	}
	return nil
}

func parsePause(text string) (Schedule, error) {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	pause, err := time.ParseDuration(text)
	if err == nil && pause <= 0 {
		err = errors.New("the pause must be more than zero")
	}
	return Every(pause), err
}

func parseCron(fields []string) (s Schedule, err error) {
	s.zone = time.UTC
	last := len(fields) - 1
	if name, found := strings.CutPrefix(strings.TrimPrefix(fields[0], "CRON_"), "TZ="); found {
		if s.zone, err = timefmt.LoadZone(name); err != nil {
			return s, err
		}
		fields = fields[1:]
	} else if zone, err := timefmt.LoadZone(fields[last]); err == nil && fields[last][0] >= 'A' {
		s.zone, fields = zone, fields[:last]
	}
	line := strings.Join(fields, " ")
	if strings.Contains(line, "TZ=") {
		return s, errors.New("one zone may stand before the fields or after them")
	}
	if s.cron, err = cronParser.Parse(line); err == nil && s.Next(time.Unix(0, 0)).IsZero() {
		err = errors.New("that day never comes")
	}
	return s, err
}

// Syntax names the type in the reference pages.
func (Schedule) Syntax() string { return "schedule" }

// IsSet reports whether there is a schedule.
func (s Schedule) IsSet() bool {
	return s.pause > 0 || s.cron != nil
}

// IsCron reports whether it names times of the clock, for which even the first poll of a stream waits.
func (s Schedule) IsCron() bool {
	return s.cron != nil
}

// Next returns when to poll, if the last poll ended at a time.
func (s Schedule) Next(after time.Time) time.Time {
	if s.cron == nil {
		return after.Add(s.pause)
	}
	return s.cron.Next(after.In(s.zone)) // the library works in its argument's zone
}

// Wait sleeps until the next poll, unless ctx ends first. Times that passed during a poll are skipped.
func (s Schedule) Wait(ctx context.Context) error {
	return retry.Sleep(ctx, time.Until(s.Next(time.Now())))
}
