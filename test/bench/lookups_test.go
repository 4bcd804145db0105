package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// visit makes the nth of many different events. It has only what the filters read, so that their share of the work is the greatest.
func visit(n int) string {
	agents := []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.%d.%d Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.%d Mobile/15E%d Safari/604.1",
		"Mozilla/5.0 (Linux; Android 14; SM-S918B) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.%d.%d Mobile Safari/537.36",
	}
	return fmt.Sprintf(`{"ip":"10.%d.%d.%d","agent":"%s"}`, n&255, n>>8&255, n>>16, fmt.Sprintf(agents[n%len(agents)], n/1000, n%1000))
}

const visits = 1_000_000

func visitsFile(b *testing.B) string {
	var lines bytes.Buffer
	for n := range visits {
		lines.WriteString(visit(n) + "\n")
	}
	path := filepath.Join(b.TempDir(), "visits")
	check(b, os.WriteFile(path, lines.Bytes(), 0o600))
	return path
}

func eachHas(text string) func([]byte) error {
	return func(output []byte) error {
		if found := bytes.Count(output, []byte(text)); found != visits {
			return fmt.Errorf("%d events have %s", found, text)
		}
		return nil
	}
}

// BenchmarkLookUps gives the time and memory of geoip and useragent on a million values that no cache has seen.
func BenchmarkLookUps(b *testing.B) {
	database, distinct := cityDatabase(b), visitsFile(b)
	for _, c := range []struct{ name, step, field string }{
		{"geoip", "geoip: {source: ip, database: " + database + "}", `"city_name"`},
		{"geoip under ECS", "geoip: {source: ip, target: client, ecs_compatibility: v8, database: " + database + "}", `"city_name"`},
		{"useragent", "useragent: {source: agent}", `"os_major"`},
		{"useragent under ECS", "useragent: {source: agent, ecs_compatibility: v8}", `"full"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			misses := chain(b, "- "+c.step, distinct, eachHas(c.field)).run(b)
			b.ReportMetric(microseconds(misses.cpu, visits), "µs/miss")
			b.ReportMetric(misses.peakMiB, "peak-MiB")
		})
	}
}
