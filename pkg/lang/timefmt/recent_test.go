package timefmt_test

import (
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

func TestATextThatComesAgainIsReadInItsOwnContext(t *testing.T) {
	type reading struct{ zone, locale, now, want string }
	for _, c := range []struct {
		layout, text string
		readings     []reading
	}{
		{"yyyy-MM-dd HH:mm", "2026-03-04 09:00", []reading{{"UTC", "en", "2026", "2026-03-04T09:00:00Z"}, {"Asia/Seoul", "en", "2026", "2026-03-04T00:00:00Z"}}},
		{"d MMMM yyyy", "4 März 2026", []reading{{"UTC", "de", "2026", "2026-03-04T00:00:00Z"}, {"UTC", "en", "2026", ""}}},
		{"MMM d", "Jan 4", []reading{{"UTC", "en", "2026", "2026-01-04T00:00:00Z"}, {"UTC", "en", "2027", "2027-01-04T00:00:00Z"}}},
		{"yy-MM-dd", "46-01-04", []reading{{"UTC", "en", "2026", "1946-01-04T00:00:00Z"}, {"UTC", "en", "2027", "2046-01-04T00:00:00Z"}}},
	} {
		parse, err := timefmt.NewParser(c.layout)
		if err != nil {
			t.Fatal(err)
		}
		locales := map[string]*timefmt.Locale{}
		for _, r := range c.readings {
			if locales[r.locale] == nil {
				locales[r.locale], _ = timefmt.LoadLocale(r.locale)
			}
			zone, _ := timefmt.LoadZone(r.zone)
			now, _ := time.Parse("2006", r.now)
			for range 2 {
				var got string
				if at, err := parse(c.text, timefmt.Context{Zone: zone, Locale: locales[r.locale], Now: func() time.Time { return now }}); err == nil {
					got = at.UTC().Format(time.RFC3339)
				}
				if got != r.want {
					t.Errorf("%q in %v is %q", c.text, r, got)
				}
			}
		}
	}
}
