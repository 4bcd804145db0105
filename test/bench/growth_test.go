package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func fields(count int, format, separator string) string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(all, separator)
}

// BenchmarkGrowth gives the CPU time for ten times the input, over that for the input. Linear growth gives 10 or less.
func BenchmarkGrowth(b *testing.B) {
	grow := func(name, steps string, generate func(b *testing.B, tenths int) (string, func([]byte) error)) {
		b.Run(name, func(b *testing.B) {
			smallInput, verifySmall := generate(b, 1)
			largeInput, verifyLarge := generate(b, 10)
			costs := compare(b, chain(b, steps, smallInput, verifySmall), chain(b, steps, largeInput, verifyLarge))
			b.ReportMetric(float64(costs[1].cpu)/float64(costs[0].cpu), "ratio")
			b.ReportMetric(costs[1].peakMiB, "peak-MiB")
		})
	}
	grow("events", accessSteps, func(b *testing.B, tenths int) (string, func([]byte) error) {
		return generate(b, accessLine, tenths**events)
	})
	const wideEvents, fieldsInTenth = 1000, 1000
	const longLines, bytesInTenth = 30, 1 << 20
	for _, c := range []struct {
		name, steps  string
		count, bytes int
		line         func(tenths int) string
	}{
		{"10,000 fields of JSON", jsonSteps, wideEvents, 7, func(n int) string {
			return `{"level":"INFO","msg":"m",` + fields(n*fieldsInTenth, `"field%d":"v"`, ",") + `,"bytes":7}`
		}},
		{"10,000 fields through jq", `- jq: {expression: 'del(.field1) | .bytes = 7'}`, wideEvents / 4, 7, func(n int) string {
			return "{" + fields(n*fieldsInTenth, `"field%d":"v"`, ",") + "}"
		}},
		{"10,000 columns", "- csv: {columns: [bytes], convert: {bytes: integer}}", wideEvents, 7, func(n int) string {
			return "7," + fields(n*fieldsInTenth, "%d", ",")
		}},
		{"10,000 pairs", "[kv: {}, mutate: {convert: {bytes: integer}}]", wideEvents / 2, 7, func(n int) string {
			return "bytes=7 " + fields(n*fieldsInTenth, "key%d=v", " ")
		}},
		{"10 MiB line", accessSteps, longLines, 7, func(n int) string {
			return `10.0.0.1 - - [04/Mar/2026:05:06:07 +0000] "GET / HTTP/1.1" 200 7 "-" "` + strings.Repeat(`a \"b\" é`, n*bytesInTenth/10) + `"`
		}},
		{"10 MiB line that is cut off", accessSteps, longLines, 0, func(n int) string {
			return `10.0.0.1 - - [04/Mar/2026:05:06:07 +0000] "GET / HTTP/1.1" 200 7 "-" "` + strings.Repeat(`10.0.0.1 a`, n*bytesInTenth/10)
		}},
		{"10 MiB line that DATA cannot split", `- grok: {match: {message: "%{DATA:a} %{DATA:b} %{DATA:c} took %{INT:d}"}}`, longLines, 0, func(n int) string {
			return strings.Repeat(`some text `, n*bytesInTenth/10)
		}},
	} {
		grow(c.name, c.steps, func(b *testing.B, tenths int) (string, func([]byte) error) {
			line := c.line(tenths)
			return generate(b, func(*rand.Rand, time.Time) (string, int) { return line, c.bytes }, c.count)
		})
	}
}
