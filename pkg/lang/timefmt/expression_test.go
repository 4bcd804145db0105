package timefmt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

func TestExpression(t *testing.T) {
	seoul, _ := timefmt.LoadZone("Asia/Seoul")
	executionTime := time.Date(2026, 3, 31, 1, 2, 3, 0, seoul)
	const literal = `{{ "2022-11-04T13:31:28Z" | `
	for text, want := range map[string]string{
		literal + "startOf: MINUTE }}":     "2022-11-04T13:31:00Z",
		literal + "startOf: HOUR }}":       "2022-11-04T13:00:00Z",
		literal + "startOf: DAY }}":        "2022-11-04T00:00:00Z",
		literal + "startOf: MONTH }}":      "2022-11-01T00:00:00Z",
		literal + "startOf: YEAR }}":       "2022-01-01T00:00:00Z",
		literal + "endOf: MINUTE }}":       "2022-11-04T13:31:59.999999999Z",
		literal + "endOf: HOUR }}":         "2022-11-04T13:59:59.999999999Z",
		literal + "endOf: DAY }}":          "2022-11-04T23:59:59.999999999Z",
		literal + "endOf: MONTH }}":        "2022-11-30T23:59:59.999999999Z",
		literal + "endOf: YEAR }}":         "2022-12-31T23:59:59.999999999Z",
		literal + "subTime: 10, MINUTE }}": "2022-11-04T13:21:28Z",
		literal + "addTime: 10, MINUTE }}": "2022-11-04T13:41:28Z",
		literal + "format: 'yyyy' }}":      "2022",
		literal + "format: 'HH|mm' }}":     "13|31",
		literal + "format: ios8601 }}":     "2022-11-04T13:31:28Z",

		"{{ executionTime | startOf: DAY | addTime: 3, HOUR }}": "2026-03-31T03:00:00+09:00",
		"{{executionTime|subtime:1,months}}":                    "2026-02-28T01:02:03+09:00",
		"logs/{{ executionTime | format: 'yy/M/d' }}/":          "logs/26/3/31/",
		`{{ "2024-02-29T10:45:00+05:30" | addTime: 1, YEAR }}`:  "2025-02-28T10:45:00+05:30",
		`{{ "2024-02-29T10:45:00+05:30" | startOf: HOUR }}`:     "2024-02-29T10:00:00+05:30",
		`{{ "2024-02-29" }}`:                                    "2024-02-29T00:00:00+09:00",
		"{{ now }}":                                             "error: neither executionTime",
		"{{ executionTime | startOf: WEEK }}":                   "error: is not MINUTE",
		"{{ executionTime | addTime: HOUR }}":                   "error: takes a whole number",
		"{{ executionTime | format: 'yyyy' | startOf: DAY }}":   "error: must come last",
		"{{ executionTime | round: DAY }}":                      "error: unknown filter",
		"{{ executionTime || startOf: DAY }}":                   "error: with | between",
		"{{ executionTime ":                                     "error: not closed",
	} {
		var x timefmt.Expression
		err := x.UnmarshalText([]byte(text))
		if part, fails := strings.CutPrefix(want, "error: "); fails {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s gives the error %v, want one with %q", text, err, part)
			}
		} else if got := x.Render(executionTime); err != nil || got != want {
			t.Errorf("%s gives %q and %v, want %q", text, got, err, want)
		}
	}
}

func FuzzMoment(f *testing.F) {
	f.Add(`{{ executionTime | startOf: DAY | subTime: 1, MONTH }}`)
	f.Add(`{{ "2026-01-31" | format: 'yyyy-MM' }}-01`)
	f.Fuzz(func(t *testing.T, text string) {
		var m timefmt.Moment
		if m.UnmarshalText([]byte(text)) != nil {
			return
		}
		if _, err := m.At(time.Unix(0, 0).UTC()); err != nil {
			t.Errorf("%q was accepted, but gives %v", text, err)
		}
	})
}
