// Package timefmt reads and writes times: ISO 8601, Unix and TAI64N numbers, and the Joda
// layouts that Logstash uses. No result depends on the host's zone or locale.
package timefmt

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// AppendISO appends t in UTC ISO 8601, with milliseconds, or more digits where t has them.
func AppendISO(dst []byte, t time.Time) []byte {
	t = t.UTC()
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	const rest = "-01-02T15:04:05.000Z"
	dst = append(appendPadded(dst, year, 4), rest...)
	text := (*[len(rest)]byte)(dst[len(dst)-len(rest):])
	putPair(text[1:], int(month))
	putPair(text[4:], day)
	putPair(text[7:], hour)
	putPair(text[10:], minute)
	putPair(text[13:], second)
	fraction, digits := t.Nanosecond(), 9
	if fraction == 0 {
		return dst
	}
	for digits > 3 && fraction%1000 == 0 {
		fraction, digits = fraction/1000, digits-3
	}
	return append(appendPadded(dst[:len(dst)-len("000Z")], fraction, digits), 'Z')
}

// putPair writes a number below 100.
func putPair(to []byte, n int) {
	tens := uint8(n) / 10
	to[0], to[1] = '0'+tens, '0'+uint8(n)-10*tens
}

func appendPadded(dst []byte, n, width int) []byte {
	if 2 <= width && width <= 4 && 0 <= n && n < [...]int{2: 100, 1000, 10_000}[width] {
		var digits [4]byte
		putPair(digits[:], n/100)
		putPair(digits[2:], n%100)
		return append(dst, digits[4-width:]...)
	}
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for rest := n / 10; width > 1; width, rest = width-1, rest/10 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

// ParseISO reads an ISO 8601 date, with or without a time, in the extended or the basic form.
// A space may stand for the T and a comma for the decimal point. Without an offset it is in zone.
func ParseISO(text string, zone *time.Location) (time.Time, error) {
	t, err := ISO8601(text, Context{Zone: zone})
	if errors.Is(err, ErrMismatch) {
		return t, fmt.Errorf("%.60q is not an ISO 8601 time", text)
	}
	return t, err
}

// ISO8601 is [ParseISO] as a [Parser].
func ISO8601(text string, context Context) (time.Time, error) {
	s := scanner{rest: strings.TrimSpace(text)}
	r := reading{zone: context.Zone}
	if !s.isoDate(&r) || s.rest != "" && !s.isoTime(&r) || s.rest != "" {
		return time.Time{}, ErrMismatch
	}
	return r.instant()
}

func (s *scanner) isoDate(r *reading) bool {
	if !s.number(&r.year, 4, 4) {
		return false
	}
	if s.takeByte('-') {
		return s.number(&r.month, 1, 2) && s.takeByte('-') && s.number(&r.day, 1, 2)
	}
	return s.number(&r.month, 2, 2) && s.number(&r.day, 2, 2)
}

func (s *scanner) isoTime(r *reading) bool {
	if !s.take("T") && !s.takeByte(' ') || !s.number(&r.hour, 1, 2) {
		return false
	}
	for _, field := range [...]*int{&r.minute, &r.second} {
		if colon := s.takeByte(':'); !s.number(field, 2, 2) {
			return !colon && s.isoOffset(r)
		}
	}
	if (s.takeByte('.') || s.takeByte(',')) && !s.fraction(&r.nanosecond, len(s.rest)) {
		return false
	}
	return s.isoOffset(r)
}

func (s *scanner) isoOffset(r *reading) bool {
	s.takeByte(' ')
	return s.rest == "" || s.offset(r)
}
