package timefmt

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A count of seconds past this (the year 5138) is one of milliseconds, since 1973.
const maxUnixSeconds = 100_000_000_000

var unixUnits = map[string]time.Duration{"UNIX": time.Second, "UNIX_MS": time.Millisecond, "UNIX_US": time.Microsecond, "UNIX_NS": time.Nanosecond}

// parseUnix reads a decimal count of units since 1970, without rounding through a float.
func parseUnix(text string, unit time.Duration) (time.Time, error) {
	digits := strings.TrimSpace(text)
	if strings.ContainsAny(digits, "eE") && strings.Trim(digits, "0123456789.+-eE") == "" {
		if f, err := strconv.ParseFloat(digits, 64); err == nil && math.Abs(f) < math.MaxInt64 {
			digits = strconv.FormatFloat(f, 'f', -1, 64)
		}
	}
	s := scanner{rest: digits}
	sign := int64(1)
	if s.take("-") {
		sign = -1
	}
	var whole, billionths int
	if !s.number(&whole, 1, 19) || whole < 0 || s.take(".") && !s.fraction(&billionths, len(s.rest)) || s.rest != "" {
		return time.Time{}, ErrMismatch
	}
	perSecond := int64(time.Second / unit)
	seconds := int64(whole) / perSecond
	if seconds >= maxUnixSeconds || sign < 0 && seconds >= maxUnixSeconds/2 {
		return time.Time{}, fmt.Errorf("%.60q is too large for a Unix time in units of %s", text, unit)
	}
	nanoseconds := int64(whole)%perSecond*int64(unit) + int64(billionths)/perSecond
	return time.Unix(sign*seconds, sign*nanoseconds).UTC(), nil
}

// parseTAI64N reads daemontools' label, which counts from 2^62 + 10 at the start of 1970.
func parseTAI64N(text string, _ Context) (time.Time, error) {
	const epoch = 1<<62 + 10
	if label := strings.TrimPrefix(strings.TrimSpace(text), "@"); len(label) == 24 {
		seconds, badSeconds := strconv.ParseInt(label[:16], 16, 64)
		nanoseconds, badFraction := strconv.ParseUint(label[16:], 16, 32)
		if badSeconds == nil && badFraction == nil && nanoseconds < 1e9 && seconds >= epoch && seconds-epoch < maxUnixSeconds {
			return time.Unix(seconds-epoch, int64(nanoseconds)).UTC(), nil
		}
	}
	return time.Time{}, ErrMismatch
}
