//go:build linux

package cluster

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// accessLog returns 2,000 lines, of which one in so many is no request.
func accessLog(failEvery int) string {
	random := rand.New(rand.NewPCG(5, 6))
	return numbered(2000, func(int) string {
		if random.IntN(failEvery) == 0 {
			return "this is no request"
		}
		return fmt.Sprintf(`10.1.%d.%d - - [02/Mar/2026:09:%02d:%02d +0000] "GET /articles/%x/index.html HTTP/1.1" %d %d "https://shop.example/%x" "%s"`,
			random.IntN(256), random.IntN(256), random.IntN(60), random.IntN(60), random.Uint64(), []int{200, 200, 200, 304, 404}[random.IntN(5)], random.IntN(90_000),
			random.Uint32(), "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36")
	})
}

// BenchmarkCost reports the CPU time of all processes for one line of an access log, in each shape of pipeline.
func BenchmarkCost(b *testing.B) {
	const singles, packed = 40_000, 600_000
	stream := []string{"FILE_MODE=streaming", "STATE_INTERVAL=5s"}
	source, packer := fromFiles(stream...), fromFiles(append(stream, "NUMASTASH_PACK_EVENTS=200")...)
	udf, sink := chain("map", parseAccessLog), toFile("all")
	transforming := func(source string, more ...string) string {
		return header + fmt.Sprintf(`kind: Pipeline
spec: {vertices: [{name: source, source: {%s, transformer: {%s}}}, {name: sink, sink: {%s}}], edges: [{from: source, to: sink}], %s}`, source, udf, sink, strings.Join(more, ""))
	}
	const limits = "limits: {readBatchSize: 10, readTimeout: 250ms, bufferMaxLength: 5000}"
	short := func(sinks string) string {
		return "sources: {log: {file: {path: FOLDER/in/*, mode: streaming}}}\nsteps: " + parseAccessLog + "\nsinks: {" + sinks + "}"
	}
	var dearest float64
	for _, c := range []struct {
		name, pipeline    string
		events, failEvery int
	}{
		{"Pipeline", asPipeline(source, udf, sink), singles, 1000},
		{"transformer", transforming(source), singles, 1000},
		{"MonoVertex", asMonoVertex(source, udf, sink), singles, 1000},
		{"Pipeline with packs", asPipeline(packer, udf, sink, limits), packed, 1000},
		{"Pipeline with packs that every tenth line parts", asPipeline(packer, udf, sink, limits), packed / 4, 10},
		{"transformer with packs", transforming(packer, limits), packed, 1000},
		{"MonoVertex with packs", asMonoVertex(packer, udf, sink, "limits: {readBatchSize: 10, readTimeout: 10ms}"), packed, 1000},
		{"rendered", short("all: {file: {path: FOLDER/out/all}}"), packed, 1000},
		{"rendered as a Pipeline where every tenth line fails", short("all: {file: {path: FOLDER/out/all}}") + "\nshape: pipeline", packed, 10},
		{"rendered with two sinks", short(`all: {if: "[response] == 200", file: {path: FOLDER/out/all}}, rest: {if: "[response] != 200", file: {path: FOLDER/out/rest}}`), packed, 1000},
	} {
		b.Run(c.name, func(b *testing.B) {
			cost := withPipeline(newFolder(b, nil), c.pipeline).deploy().measure(accessLog(c.failEvery), c.events)
			total := cost["numastash"].micros + cost["numaflow"].micros + cost["jetstream"].micros
			dearest = cmp.Or(dearest, total)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total, "µs/event")
			b.ReportMetric(dearest/total, "times-cheaper")
			for owner, used := range cost {
				b.ReportMetric(used.micros, "µs-"+owner)
				b.ReportMetric(used.peakMiB, "MiB-"+owner)
			}
		})
	}
}

// usage is the CPU time of some containers for one event, and the memory of the largest.
type usage struct{ micros, peakMiB float64 }

// measure gives the pipeline some copies of a log, once the first has gone through, and returns what they cost, by whose containers.
func (c *cluster) measure(log string, events int) map[string]usage {
	lines, stored := strings.Count(log, "\n"), lineCounter{folder: c.folder, sizes: map[string]int64{}}
	send := func(name string, copies int) {
		c.write(name, name+"\n"+strings.Repeat(log, copies)) // so that it is no copy of another file
		want := stored.count() + 1 + copies*lines
		check(c.t, os.MkdirAll(c.join("in"), 0o700))
		check(c.t, os.Rename(c.join(name), c.join("in/"+name)))
		for before := stored.count(); before < want; before = stored.count() {
			await(c.t, "more lines", func() bool { return stored.count() > before })
		}
	}
	send("first", 1)
	before := map[string]time.Duration{}
	for name, container := range c.containers {
		before[name] = container.cpuTime(c.t)
	}
	send("rest", events/lines)
	cost := map[string]usage{}
	for name, container := range c.containers {
		owner := "numastash"
		if name == "jetstream" {
			owner = name
		} else if strings.HasSuffix(name, ".numa") {
			owner = "numaflow"
		}
		micros := float64((container.cpuTime(c.t) - before[name]).Microseconds()) / float64(events/lines*lines)
		cost[owner] = usage{cost[owner].micros + micros, max(cost[owner].peakMiB, container.peakMiB(c.t))}
	}
	return cost
}

// lineCounter counts the lines in out/, and reads each only once.
type lineCounter struct {
	folder
	sizes map[string]int64
	lines int
}

func (l *lineCounter) count() int {
	names, _ := fs.Glob(os.DirFS(l.path), "out/[a-z]*") // the pattern is sound
	for _, name := range names {
		file, err := os.Open(l.join(name))
		check(l.t, err)
		added := make([]byte, l.size(name)-l.sizes[name])
		_, err = file.ReadAt(added, l.sizes[name])
		check(l.t, cmp.Or(err, file.Close()))
		l.sizes[name] += int64(len(added))
		l.lines += bytes.Count(added, []byte("\n"))
	}
	return l.lines
}

func (c *container) procFile(t testing.TB, name string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.starts > 1 {
		t.Fatalf("%s has restarted, so its cost is not known", c.name)
	}
	text, err := os.ReadFile(fmt.Sprint("/proc/", c.process.Pid, "/", name))
	check(t, err)
	return string(text)
}

func (c *container) cpuTime(t testing.TB) time.Duration {
	const tick, userField = 10 * time.Millisecond, 13
	var user, system time.Duration
	_, err := fmt.Sscan(strings.Join(strings.Fields(c.procFile(t, "stat"))[userField:], " "), &user, &system)
	check(t, err)
	return (user + system) * tick
}

func (c *container) peakMiB(t testing.TB) float64 {
	kib, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(c.procFile(t, "status"))[1], 64)
	check(t, err)
	return kib / 1024
}
