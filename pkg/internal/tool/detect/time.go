package detect

import (
	"regexp"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Time says where and how events have their time.
type Time struct {
	Field   string
	Formats []string
	// Fits is how many events have it so.
	Fits      int
	LacksZone bool
	// IsAmbiguous says that the day and the month could be the other way round.
	IsAmbiguous bool
}

var (
	usualTimeNames = []string{"@timestamp", "timestamp", "time", "ts", "datetime", "date", "accept_date"}
	otherTimeNames = regexp.MustCompile(`(?i)time|date|epoch|created|_at$|_ts$`)
)

// The formats of one entry may be mixed in a log.
var timeFormats = [][]string{
	{"ISO8601"}, {"UNIX"}, {"UNIX_MS"}, {"UNIX_US"}, {"UNIX_NS"}, {"dd/MMM/yyyy:HH:mm:ss Z"}, {"yyyy-MM-dd HH:mm:ss Z"}, {"yyyy-MM-dd HH:mm:ss,SSS Z"},
	{"EEE, dd MMM yyyy HH:mm:ss Z"}, {"MMM dd, yyyy h:mm:ss a"}, {"MMM dd yyyy HH:mm:ss"},
	withFraction("dd/MMM/yyyy:HH:mm:ss"), withFraction("yyyy/MM/dd HH:mm:ss"), withFraction("dd-MMM-yyyy HH:mm:ss"), withFraction("dd.MM.yyyy HH:mm:ss"),
	withFraction("MMM dd HH:mm:ss"), {"EEE MMM dd HH:mm:ss yyyy", "EEE MMM dd HH:mm:ss.SSS yyyy"}, {"dd.MM.yyyy HH:mm", "dd.MM.yyyy"},
	dayFirst, monthFirst,
}

var dayFirst, monthFirst = withFraction("dd/MM/yyyy HH:mm:ss"), withFraction("MM/dd/yyyy HH:mm:ss")

func withFraction(layout string) []string {
	return []string{layout, layout + ".SSS"}
}

// findTime returns nil unless a field with the name of a time holds one in most events.
func findTime(events []*event.Value) *Time {
	for _, field := range timeFields(events) {
		var texts []string
		for _, e := range events {
			if value := e.Field(field); value != nil && value.IsScalar() {
				texts = append(texts, value.Text())
			}
		}
		var best Time
		for _, formats := range timeFormats {
			if tried := readTimes(texts, formats); tried.Fits > best.Fits {
				best = tried
			} else if tried.Fits == best.Fits && tried.Fits > 0 && slices.Equal(formats, monthFirst) {
				best.IsAmbiguous = true
			}
		}
		if isMost(best.Fits, len(events)) {
			best.Field = field
			return &best
		}
	}
	return nil
}

// timeFields puts the usual names first.
func timeFields(events []*event.Value) []string {
	const mostFields = 50
	names := slices.Clone(usualTimeNames)
	for _, e := range events {
		for name := range e.Fields() {
			if len(names) < mostFields && otherTimeNames.MatchString(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func readTimes(texts, formats []string) (found Time) {
	english, _ := timefmt.LoadLocale("en") // it is built in
	inUTC := timefmt.Context{Zone: time.UTC, Locale: english, Now: time.Now}
	elsewhere := inUTC
	elsewhere.Zone = time.FixedZone("", 3600)
	for _, format := range formats {
		parse, err := timefmt.NewParser(format)
		if err != nil {
			panic(err) // the formats are this package's own
		}
		before := found.Fits
		for _, text := range texts {
			// Any number is some time since 1970, so only a recent one counts.
			if t, err := parse(text, inUTC); err == nil && t.Year() >= 2000 && t.Year() < 2100 {
				other, _ := parse(text, elsewhere) // the zone does not change what fits
				found.LacksZone = found.LacksZone || !other.Equal(t)
				found.Fits++
			}
		}
		if found.Fits > before {
			found.Formats = append(found.Formats, format)
		}
	}
	return found
}
