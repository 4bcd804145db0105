package api

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

func (s *service) useWindows() (*poll.Times, error) {
	times := &poll.Times{Start: s.Start, End: s.End, Overlap: s.Overlap, Window: s.Window}
	var errs config.Checks
	errs.WrongIf(!s.request.uses["from"], "URL", "a request with %%{to} needs %%{from} too")
	if !s.request.uses["to"] { // each window would give all that follows it
		times.Window = math.MaxInt64 / 2
		errs.WrongIf(s.setup.Given("WINDOW"), "WINDOW", "is not used unless the request holds %%{to}")
	}
	errs.WrongIf(s.TimeField.IsZero(), "TIME_FIELD", "is required with %%{from}, to tell which records were delivered")
	if err := s.useFormat(cmp.Or(s.WindowFormat, s.TimeFormat)); err != nil {
		errs = append(errs, config.Wrong("WINDOW_FORMAT", err))
	}
	times.Precision = s.precision
	return times, errors.Join(errs...)
}

func (s *service) useFormat(format string) error {
	switch strings.ToUpper(format) {
	case "ISO8601":
		s.formatTime = poll.ISO
	case "UNIX":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }
	case "UNIX_MS":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }
	case "UNIX_US":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.UnixMicro(), 10) }
	case "UNIX_NS":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.UnixNano(), 10) }
	default:
		layout, err := timefmt.Compile(format)
		if err != nil {
			return err
		}
		s.formatTime = func(t time.Time) string { return string(layout.Append(nil, t)) }
	}
	midnight := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, s.precision = range []time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour, 24 * time.Hour} {
		if s.formatTime(midnight) != s.formatTime(midnight.Add(s.precision)) {
			return nil
		}
	}
	return errors.New("must tell at least the day")
}

// formatWindow writes a window's bounds, rounded outwards so that no record falls between two windows.
func (s *service) formatWindow(w poll.Window) (from, to string) {
	if s.formatTime == nil {
		return "", ""
	}
	return s.formatTime(w.From.Add(-time.Millisecond)), s.formatTime(w.To.Add(s.precision))
}
