package timefmt

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // the image has no zone files
)

var zones sync.Map // name → *time.Location

// Go would also open the host's own files, such as localtime, and one zone by endless paths.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[\w+-]{1,30}){0,2}$`)

// LoadZone returns the zone with an IANA name (Asia/Seoul) or a fixed offset (+09:00).
func LoadZone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	s, r := scanner{rest: name}, reading{}
	if s.offset(&r) && s.rest == "" {
		if r.offset == 0 {
			return time.UTC, nil
		}
		return time.FixedZone(name, r.offset), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		name = strings.Clone(name) // it may be part of a large payload
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %.60q: write a name such as Europe/Berlin, or an offset such as +01:00", name)
}

// Most abbreviations mean several zones. These are the ones that Joda and RFC 2822 fix,
// and common ones that have one meaning.
var abbreviationHours = map[string]int{
	"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
	"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9,
	"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// applyAbbreviation prefers the meaning that the reading's own zone gives to a name such as CST.
func (r *reading) applyAbbreviation(name string) bool {
	r.hasOffset = true
	for _, month := range [...]time.Month{time.Month(r.month), time.January, time.July} {
		if own, offset := time.Date(r.year, month, 15, 0, 0, 0, 0, r.zone).Zone(); own == name {
			r.offset = offset
			return true
		}
	}
	hours, known := abbreviationHours[name]
	r.offset = hours * 3600
	return known
}

// Zone is a time zone as a setting.
type Zone struct {
	Location *time.Location
}

// UnmarshalText reads what [LoadZone] does.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	z.Location, err = LoadZone(strings.TrimSpace(string(text)))
	return err
}

// Syntax names the type in the reference pages.
func (Zone) Syntax() string { return "zone" }
