//go:build linux

package cluster

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// BenchmarkMonoVertex reports how many lines a second a MonoVertex reads, as a share of its rate on plain Apache lines.
// Numaflow's sink waits for a full batch, so this finds whatever leaves a batch short.
func BenchmarkMonoVertex(b *testing.B) {
	const lines = 30_000
	request := func(agent string) func(n int) string {
		return func(n int) string {
			return fmt.Sprintf(`10.0.0.%d - - [02/Mar/2026:09:00:00 +0000] "GET /page/%d HTTP/1.1" 200 %d "-" "%s"`, n%250, n, n%7, agent)
		}
	}
	plain, small := map[string]string{"in/log": numbered(lines, request("curl"))}, map[string]string{}
	for file := range lines / 10 {
		small[fmt.Sprint("in/", file)] = numbered(10, request("curl"))
	}
	parseAnd := func(step string) string { return strings.TrimSuffix(parseAccessLog, "]") + ", " + step + "]" }
	const everySeventh, sevenths = "{if: '[bytes] == 0', then: [%s]}", (lines + 6) / 7
	var plainRate float64
	for _, c := range []struct {
		name    string
		inputs  map[string]string
		steps   string
		outputs int
		more    string
	}{
		{"plain", plain, parseAccessLog, lines, ""},
		{"2 KB lines", map[string]string{"in/log": numbered(lines, request(strings.Repeat("x", 2000)))}, parseAccessLog, lines, ""},
		{"3000 files", small, parseAccessLog, lines, ""},
		{"drops", plain, parseAnd(fmt.Sprintf(everySeventh, "{drop: {}}")), lines - sevenths, ""},
		{"splits", plain, parseAnd(fmt.Sprintf(everySeventh, "{split: {field: agent, terminator: r}}")), lines + sevenths, ""},
		{"bypass", plain, parseAnd(fmt.Sprintf(everySeventh, "{mutate: {add_tag: [aside]}}")), lines - sevenths, "bypass: {fallback: {tags: {values: [aside]}}}, limits: {readTimeout: 10ms}"},
	} {
		b.Run(c.name, func(b *testing.B) {
			pipeline := asMonoVertex(fromFiles(), chain("map", c.steps), toFile("all")+", fallback: {"+toFile("aside")+"}", c.more)
			rate := lines * withPipeline(newFolder(b, c.inputs), pipeline).deploy().progressPerSecond("out/all", c.outputs)
			if c.name == "plain" {
				plainRate = rate
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "lines/s")
			if plainRate > 0 {
				b.ReportMetric(rate/plainRate, "of-plain")
			}
		})
	}
}

// progressPerSecond times a file from its first lines on, for 10 s at most. It leaves out the last batch, which is short.
func (f folder) progressPerSecond(name string, total int) float64 {
	await(f.t, "the first lines", func() bool { return f.size(name) > 0 })
	file, err := os.Open(f.join(name))
	check(f.t, err)
	var chunk bytes.Buffer
	newLines := func() int {
		chunk.Reset()
		_, err := chunk.ReadFrom(file)
		check(f.t, err)
		return bytes.Count(chunk.Bytes(), []byte("\n"))
	}
	before, start, since := newLines(), time.Now(), 0
	for before+since < total*9/10 && time.Since(start) < 10*time.Second {
		time.Sleep(5 * time.Millisecond)
		since += newLines()
	}
	check(f.t, file.Close())
	return float64(since) / float64(total) / time.Since(start).Seconds()
}
