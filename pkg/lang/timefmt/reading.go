package timefmt

import (
	"fmt"
	"time"
)

// reading is what a wall clock and a calendar showed.
type reading struct {
	year, month, day                 int
	hour, minute, second, nanosecond int
	offset                           int
	hasOffset                        bool
	zone                             *time.Location
}

// instant refuses what time.Date would quietly move: 30 February, or an hour that a zone skips.
func (r *reading) instant() (time.Time, error) {
	if r.month < 1 || r.month > 12 || r.day < 1 || r.day > 28 && r.day > daysIn(r.year, r.month) {
		return time.Time{}, fmt.Errorf("there is no day %04d-%02d-%02d", r.year, r.month, r.day)
	}
	// A leap second reads as the second after it.
	if r.hour > 23 || r.minute > 59 || r.second > 60 {
		return time.Time{}, fmt.Errorf("there is no time %02d:%02d:%02d", r.hour, r.minute, r.second)
	}
	wall := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.nanosecond, time.UTC)
	if r.hasOffset || r.zone == time.UTC {
		return inRange(wall.Add(-time.Duration(r.offset) * time.Second))
	}
	// Of an hour that comes twice, the first is meant, as in Joda.
	for _, side := range [...]time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(side).In(r.zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second)
		if _, actual := t.In(r.zone).Zone(); actual == offset {
			return inRange(t)
		}
	}
	return time.Time{}, fmt.Errorf("%s does not exist in %s, whose clocks skip it", wall.Format(time.DateTime), r.zone)
}

// inRange refuses what an offset has moved out of the years that ISO 8601 can write.
func inRange(t time.Time) (time.Time, error) {
	const startOfYear0, startOfYear10000 = -62167219200, 253402300800
	if seconds := t.Unix(); seconds < startOfYear0 || seconds >= startOfYear10000 {
		return time.Time{}, fmt.Errorf("the year %d is out of range", t.Year())
	}
	return t, nil
}

func daysIn(year, month int) int {
	return time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// latestBefore supplies a missing date: the latest one that keeps the time at or before the limit.
func (r *reading) latestBefore(limit time.Time) (t time.Time, err error) {
	for day := limit.UTC().AddDate(0, 0, 1); ; day = day.AddDate(0, 0, -1) {
		r.year, r.month, r.day = day.Year(), int(day.Month()), day.Day()
		if t, err = r.instant(); err == nil && !t.After(limit) || day.Before(limit.AddDate(0, 0, -2)) {
			return t, err
		}
	}
}
