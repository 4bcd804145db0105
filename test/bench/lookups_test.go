package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/numastash/numastash/test/testkit/geoiptest"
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

func visitsFile(b *testing.B, choose func(n int) int) string {
	var lines bytes.Buffer
	for n := range visits {
		lines.WriteString(visit(choose(n)) + "\n")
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

// BenchmarkLookUps gives the CPU time of geoip and useragent over that of a mutate that adds one field, on 500 values that
// repeat. It also gives their time and memory on a million values that do not.
func BenchmarkLookUps(b *testing.B) {
	cities, database := geoiptest.Networks{}, filepath.Join(b.TempDir(), "city.mmdb")
	for n := range 256 * 16 {
		cities[fmt.Sprintf("10.%d.%d.0/20", n/16, n%16*16)] = geoiptest.City(fmt.Sprint("City ", n))
	}
	geoiptest.Write(b, database, "GeoLite2-City", cities)
	random := rand.New(rand.NewPCG(1, 2))
	repeating, distinct := visitsFile(b, func(int) int { return random.IntN(500) }), visitsFile(b, func(n int) int { return n })
	for _, c := range []struct{ name, step, field string }{
		{"geoip", "geoip: {source: ip, database: " + database + "}", `"city_name"`},
		{"geoip under ECS", "geoip: {source: ip, target: client, ecs_compatibility: v8, database: " + database + "}", `"city_name"`},
		{"useragent", "useragent: {source: agent}", `"os_major"`},
		{"useragent under ECS", "useragent: {source: agent, ecs_compatibility: v8}", `"full"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			costs := compare(b,
				chain(b, "- mutate: {add_field: {seen: here}}", repeating, eachHas(`"seen"`)),
				chain(b, "- "+c.step, repeating, eachHas(c.field)))
			b.ReportMetric(float64(costs[1].cpu)/float64(costs[0].cpu), "ratio")
			b.ReportMetric(microseconds(costs[1].cpu, visits), "µs/hit")
			misses := chain(b, "- "+c.step, distinct, eachHas(c.field)).run(b)
			b.ReportMetric(microseconds(misses.cpu, visits), "µs/miss")
			b.ReportMetric(misses.peakMiB, "peak-MiB")
		})
	}
}
