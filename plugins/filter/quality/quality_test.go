package quality_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/quality"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", quality.Node)
}

func TestChecks(t *testing.T) {
	for _, c := range []struct{ check, good, bad string }{
		{"not_null: true", `0|false|[]|" "`, `null|""`},
		{"min: -1.5, max: 9007199254740992", `-1.50|"7"|9007199254740992|null`, `-1.51|9007199254740993|"x"|true|{}`},
		{"min: 2026-01-01, max: 2026-02-01", `"2026-01-01"|"2026-02-01T01:00:00+01:00"`, `"2025-12-31 23:59:59"|"03/01/2026"|5`},
		{"one_of: [1, a, true, '007']", `1|1.0|"1"|"a"|true|"007"`, `2|"A"|"1.0"|"7"|false`},
		{"pattern: 'a|b+'", `"a"|"bb"`, `"ab"|"a\nb"`},
		{"format: integer", `-5|"007"`, `1.5|"1 "`},
		{"format: number", `1e3|".5"`, `"1,5"|"NaN"`},
		{"format: date", `"2024-02-29"|"2026-01-01T10:00:00Z"`, `"2026-02-29"|"noon"`},
		{"format: email", `"a.b+c@example.com"`, `"a@"|"A <a@example.com>"|"a b@example.com"`},
		{"format: url", `"https://example.com/a?b"`, `"example.com"|"http://"`},
		{"format: phone", `"+47 22 00 00 00"|"(555) 010-0199"|13800000000`, `"12345"|"call me"`},
		{"format: UUID", `"123e4567-E89B-12d3-a456-426614174000"`, `"123e4567e89b12d3a456426614174000"`},
		{"format: ip", `"192.0.2.1"|"::1"`, `"192.0.2.256"`},
		{"format: ipv4", `"192.0.2.1"`, `"::1"`},
		{"format: ipv6", `"::1"`, `"192.0.2.1"`},
	} {
		events := func(values string) []string {
			return strings.Split(`{"v":`+strings.ReplaceAll(values, "|", `}|{"v":`)+"}", "|")
		}
		mapper := nodetest.Mapper(t, quality.Node, map[string]string{"QUALITY_RULES": "[{field: v, action: discard, " + c.check + "}]"})
		if got := nodetest.Payloads(nodetest.Map(t, mapper, events(c.good+"|"+c.bad)...)); !slices.Equal(got, events(c.good)) {
			t.Errorf("%s passes %s", c.check, got)
		}
	}
}
