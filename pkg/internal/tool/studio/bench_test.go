package studio

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const accessLogPipeline = `
sources: {lines: {stdin: {}}}
steps:
  - grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}
  - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
  - mutate: {convert: {response: integer, bytes: integer}}
sinks:
  all: {stdout: {}}
  alerts: {if: "[response] >= 500", stdout: {}}
failures: {stdout: {}}
`

// accessLog repeats the example's log, in which one line of twelve fails.
func accessLog(b *testing.B, count int) string {
	lines := slices.Collect(strings.Lines(readFile(b, "../../../../examples/access-log/access.log")))
	return strings.Join(slices.Repeat(lines, count/len(lines)+1)[:count], "")
}

// cpuOf is the user and system time that this process takes for some work.
func cpuOf(work func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	before := used()
	work()
	return used() - before
}

// The time in Chromium is from the paste until the counts, the list and the first trace are there.
func BenchmarkTrying10000Lines(b *testing.B) {
	f, text := serve(b, accessLogPipeline), accessLog(b, 10_000)
	var more strings.Builder
	for i := range 197 {
		fmt.Fprintf(&more, "  - mutate: {replace: {field%d: '%%{clientip} %d'}}\n", i%20, i)
	}
	long := serve(b, strings.Replace(accessLogPipeline, "sinks:", more.String()+"sinks:", 1))
	b.Run("server", func(b *testing.B) { measureTrying(b, f, text) })
	b.Run("server-200-steps", func(b *testing.B) { measureTrying(b, long, text) })
	b.Run("chromium", func(b *testing.B) {
		p := open(b, startChromium(b), f.URL+"#try")
		p.shows(".box-name", "alerts")
		for b.Loop() {
			p.paste("#sample-text", text)
			p.showsOnly(".chip:first-child, #trace h2", "all10,000|Event 1|")
			b.StopTimer()
			p.click("#sample-clear")
			b.StartTimer()
		}
	})
}

func measureTrying(b *testing.B, f *fixture, text string) {
	var cpu time.Duration
	for b.Loop() {
		cpu += cpuOf(func() {
			if trial := f.tryLines(text); trial.Events != 10_000 {
				b.Fatalf("%d events were traced", trial.Events)
			}
		})
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
}

// It compares the CPU of a run with that of the same run under an open live view with a tap, in pairs whose order alternates.
// The requests come twice as often as the page's, and the CPU of their sender counts too.
func BenchmarkLiveView(b *testing.B) {
	log := accessLog(b, 300_000)
	b.Run("usual", func(b *testing.B) { compareWatched(b, log) })
	b.Run("all-fail", func(b *testing.B) { compareWatched(b, strings.ReplaceAll(log, "[", "(")) })
}

func compareWatched(b *testing.B, log string) {
	const pairs = 9
	measure := func(isWatched bool) time.Duration {
		f := serve(b, accessLogPipeline, func(o *Options) { o.Live = NewLive(load(b, *o), nil) })
		defer f.Close()
		live := f.options.Live
		if !isWatched {
			return cpuOf(func() { check(b, start(b, live.revision.pipeline, strings.NewReader(log), nil)()) })
		}
		return cpuOf(func() { watchUntil(f, start(b, live.revision.pipeline, strings.NewReader(log), live)) })
	}
	var ratios []float64
	for b.Loop() {
		for pair := range pairs {
			cpu := map[bool]time.Duration{}
			for _, isWatched := range []bool{pair%2 == 0, pair%2 != 0} {
				cpu[isWatched] = measure(isWatched)
			}
			ratios = append(ratios, float64(cpu[true])/float64(cpu[false]))
		}
	}
	slices.Sort(ratios)
	b.Logf("the pairs' ratios are %.3f", ratios)
	b.ReportMetric(ratios[len(ratios)/2], "cpu-watched/unwatched")
}

// watchUntil asks what the page asks.
func watchUntil(f *fixture, wait func() error) {
	ended, version := make(chan error), ask[pipelineView](f, "pipeline", nil).Version
	go func() { ended <- wait() }()
	for began, ticks := time.Now(), time.Tick(500*time.Millisecond); ; {
		ask[*pipelineView](f, "pipeline?have="+version, nil)
		ask[liveAnswer](f, fmt.Sprint("live?from=", time.Since(began).Milliseconds()-1000), nil)
		ask[[]tapped](f, "live/tap", tapRequest{From: "steps", To: "all"})
		select {
		case <-ticks:
		case err := <-ended:
			check(f.t, err)
			return
		}
	}
}
