package poll

import (
	"strings"
	"testing"
	"time"
)

func TestSchedule(t *testing.T) {
	after := time.Date(2026, 5, 1, 10, 2, 3, 0, time.UTC).In(time.FixedZone("the host's", 5*3600))
	for text, want := range map[string]string{
		"90":                           "2026-05-01T10:03:33Z",
		" 20ms ":                       "2026-05-01T10:02:03.02Z",
		"@every 1h":                    "2026-05-01T11:02:03Z",
		"*/5 * * * *":                  "2026-05-01T10:05:00Z",
		"*/10 * * * * *":               "2026-05-01T10:02:10Z",
		"0 9 * * MON":                  "2026-05-04T09:00:00Z",
		"@daily":                       "2026-05-02T00:00:00Z",
		"0 9 * * * Asia/Seoul":         "2026-05-02T00:00:00Z",
		"CRON_TZ=Asia/Seoul 0 9 * * *": "2026-05-02T00:00:00Z",
		"":                             "is empty",
		"0":                            "more than zero",
		"soon":                         "is no schedule",
		"* * *":                        "5 to 6 fields",
		"0 0 30 2 *":                   "never comes",
		"TZ=Local 0 9 * * *":           "is no schedule",
		"TZ=UTC TZ=UTC":                "one zone",
	} {
		var s Schedule
		if err := s.UnmarshalText([]byte(text)); err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%q: %v, want %s", text, err, want)
			}
		} else if got := s.Next(after).UTC().Format(time.RFC3339Nano); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}
