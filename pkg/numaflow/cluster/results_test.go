//go:build linux

package cluster

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/test/testkit/logexamples"
)

// agrees checks that Numaflow and run write the same lines to the files of out/, and so many to each.
func agrees(t *testing.T, pipeline string, inputs map[string]string, counts map[string]int) {
	t.Helper()
	c := withPipeline(newFolder(t, inputs), pipeline).deploy()
	laptop := withPipeline(newFolder(t, inputs), pipeline)
	run := exec.Command(numastash(t), "run", "pipeline.yaml")
	run.Dir = laptop.path
	log, _ := run.CombinedOutput() // unreadable input makes it fail, after all is stored
	defer func() {
		for name := range counts {
			if got, want := c.lines("out/"+name), laptop.lines("out/"+name); !slices.Equal(got, want) {
				t.Errorf("%s has %d lines on Numaflow and %d under run.\nOnly on Numaflow:\n%.2000s\nOnly under run:\n%.2000s", name, len(got), len(want), onlyIn(got, want), onlyIn(want, got))
			}
		}
	}()
	for name, count := range counts {
		if got := len(laptop.lines("out/" + name)); got != count {
			t.Fatalf("run wrote %d lines to %s, want %d:\n%s", got, name, count, log)
		}
		await(t, fmt.Sprint(count, " lines in ", name), func() bool { return len(c.lines("out/"+name)) >= count })
	}
	time.Sleep(2 * time.Second) // for any line too many
}

func onlyIn(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

const parseAccessLog = `[{grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}},
  {date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}}, {mutate: {convert: {response: integer, bytes: integer}}}]`

// TEST_ACCESS_LOG names another log than the example's. It must have one line that is no request, and no server error.
func TestAccessLog(t *testing.T) {
	content, err := os.ReadFile(cmp.Or(os.Getenv("TEST_ACCESS_LOG"), "../../../examples/hourly-status/access.log"))
	check(t, err)
	log := string(content)
	requests := strings.Count(log, "\n") - 1
	t.Logf("the log has %d requests", requests)
	t.Run("the example", func(t *testing.T) {
		example, err := os.ReadFile("../../../examples/access-log/pipeline.yaml")
		check(t, err)
		serverErrors := strings.Count(log, `" 502 `)
		agrees(t, string(example), map[string]string{"examples/access-log/access.log": log},
			map[string]int{"requests.jsonl": requests - serverErrors, "server-errors.jsonl": serverErrors, "unparsed.jsonl": 1})
	})
	monoVertex := asMonoVertex(fromFiles(), chain("map", parseAccessLog), toFile("parsed")+", fallback: {"+toFile("failed")+"}", "bypass: {fallback: {tags: {values: [_failure]}}}")
	for name, pipeline := range map[string]string{"MonoVertex": monoVertex, "MonoVertex with packs": withPacks(monoVertex)} {
		t.Run(name, func(t *testing.T) {
			agrees(t, pipeline, map[string]string{"in/log": log}, map[string]int{"parsed": requests, "failed": 1})
		})
	}
}

func TestMetadataReachesTheSink(t *testing.T) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			source := fromFiles() + ", transformer: {" + chain("transform", `[{mutate: {add_field: {"[@metadata][early]": "%{[@metadata][file][path]}"}}}]`) + "}"
			udf := chain("map", `[{mutate: {add_field: {"[@metadata][late]": "%{message}"}}}]`)
			agrees(t, shape(source, udf, toFile("%{[@metadata][early]}-%{[@metadata][late]}")), map[string]string{"in/a": "x\ny\nx\n"}, map[string]int{"in%2Fa-x": 2, "in%2Fa-y": 1})
		})
	}
}

func TestASourcesFailuresAreRouted(t *testing.T) {
	inputs := map[string]string{"in/a": `{"id":1}` + "\n{oops\n", "in/b": "\x1f\x8b"}
	source, udf, counts := fromFiles("FILE_CODEC=json"), chain("map", "[{mutate: {add_field: {seen: 1}}}]"), map[string]int{"good": 1, "failed": 2}
	const failures = "{tags: {values: [_failure]}}"
	for name, pipeline := range map[string]string{
		"MonoVertex": asMonoVertex(source, udf, toFile("good")+", fallback: {"+toFile("failed")+"}", "bypass: {fallback: "+failures+"}"),
		"Pipeline": strings.NewReplacer(
			"vertices: [", "vertices: [{name: failed, sink: {"+toFile("failed")+"}}, ",
			"to: sink}", "to: sink, conditions: {tags: {operator: not, values: [_failure]}}}, {from: udf, to: failed, conditions: "+failures+"}",
		).Replace(asPipeline(source, udf, toFile("good"))),
	} {
		t.Run(name, func(t *testing.T) { agrees(t, pipeline, inputs, counts) })
		t.Run(name+" with packs", func(t *testing.T) { agrees(t, withPacks(pipeline), inputs, counts) })
	}
}

// The lines are just short enough for a buffer, and just too long, so that some leave as parts.
func TestEventsAtTheLimitOfABuffer(t *testing.T) {
	input := numbered(12, func(n int) string { return "short\n" + strings.Repeat("x", 1<<20-750+25*n) })
	for name, shape := range map[string]shape{"singles": asPipeline, "packs": shape(asPipeline).withPacks} {
		t.Run(name, func(t *testing.T) {
			c := withPipeline(newFolder(t, map[string]string{"in/a": input}), shape(fromFiles(), chain("map", "[{mutate: {}}]"), toFile("all"))).deploy()
			await(t, "all events", func() bool {
				lines := strings.Join(c.lines("out/all"), "\n")
				whole, cut := strings.Count(lines, `{"message":"x`), strings.Count(lines, `"index":1,"count":2`)
				return strings.Count(lines, "short") == 12 && whole+cut == 12 && whole > 0 && cut > 0
			})
		})
	}
}

// Ids, dead letters and routes are the same in whatever shape render writes.
func TestEveryRenderingAgrees(t *testing.T) {
	const form = `
env: {NUMASTASH_NOW: "2026-01-01T00:00:00Z"}
sources: {log: {file: {path: FOLDER/../input, codec: json}}}
steps: [{mutate: {convert: {n: integer}, add_field: {id: "%{[@metadata][id]}"}}}, {grok: {match: {word: "^[a-z]+$"}}}]
failures: {file: {path: FOLDER/out/failed}}
sinks:
  all: {file: {path: "FOLDER/out/%{to}"}}
`
	const second = "  some: {if: '[n] < 100', file: {path: FOLDER/out/some}}\n"
	input := numbered(1000, func(n int) string {
		return fmt.Sprintf(`{"n":%d,"word":%q,%q:"all"}`, n, map[bool]string{true: "7", false: "x"}[n%10 == 0], map[bool]string{true: "from", false: "to"}[n%10 == 1])
	})
	for name, more := range map[string]string{"MonoVertex": "", "transformer": second, "Pipeline": second + "shape: pipeline"} {
		t.Run(name, func(t *testing.T) {
			counts := map[string]int{"all": 800, "failed": 200}
			if more != "" {
				counts["some"] = 90
			}
			shared := newFolder(t, map[string]string{"input": input})
			agrees(t, strings.Replace(form, "FOLDER/..", shared.path, 1)+more, nil, counts)
		})
	}
}

func TestFallbackAndOnSuccessSinks(t *testing.T) {
	for name, shape := range plainShapes {
		t.Run(name, func(t *testing.T) {
			sink := toFile("%{to}", "FILE_ON_REJECT=fallback", "FILE_ON_SUCCESS=forward") + ", fallback: {" + toFile("rejected") + "}, onSuccess: {" + toFile("%{[@metadata][copy]}") + "}"
			udf := chain("map", `[{mutate: {add_field: {"[@metadata][copy]": receipts}}}]`)
			agrees(t, shape(fromFiles("FILE_CODEC=json"), udf, sink), map[string]string{"in/a": `{"to":"a"} {"to":"a","n":2} {"from":"nowhere"}`}, map[string]int{"a": 2, "receipts": 2, "rejected": 1})
		})
	}
}

// Three keys have an event in each of 60 seconds, but for two pauses. In each second, one more event cannot be summed.
var timeline = numbered(4*60, func(n int) string {
	second := 1_000_000 + n/4 + n/4/20*10
	if n%4 == 3 {
		return fmt.Sprintf(`{"t":%d,"k":"key0","v":"no number"}`, second)
	}
	return fmt.Sprintf(`{"t":%d,"k":"key%d","v":%d}`, second, n%4, n)
})

func TestWindows(t *testing.T) {
	for window, lines := range map[string]int{
		"fixed: {length: 10s}":                  3*6 + 60,
		"fixed: {length: 10s, streaming: true}": 3*6 + 60,
		"sliding: {length: 20s, slide: 10s}":    3*9 + 2*60,
		"session: {timeout: 5s}":                3*3 + 60,
	} {
		t.Run(window, func(t *testing.T) {
			agrees(t, windowed(window, idles), map[string]string{"in/a": timeline}, map[string]int{"all": lines})
		})
	}
}

func TestAShardWithoutInputHoldsTheWatermarkUntilInitSourceDelay(t *testing.T) {
	inputs := map[string]string{"in/a": `{"t":1000,"k":"a","v":1}` + "\n"}
	deploy := func(watermark string) *cluster {
		return withPipeline(newFolder(t, inputs), windowed("fixed: {length: 1s}", watermark, "FILE_SHARDS=2")).deploy()
	}
	held, started := deploy(idles), deploy(strings.Replace(idles, "}", ", initSourceDelay: 15s}", 1))
	await(t, "the window", func() bool { return len(started.lines("out/all")) == 1 })
	if lines := held.lines("out/all"); len(lines) > 0 {
		t.Errorf("without initSourceDelay the window has closed: %s", lines)
	}
}

func TestLateAndFutureEventsAreTagged(t *testing.T) {
	pipeline := windowed("fixed: {length: 10s}", "", "FILE_MODE=streaming", "FILE_INTERVAL=10ms")
	pipeline = strings.NewReplacer(
		"vertices: [", "vertices: [{name: on-time, udf: {container: "+ours("map late")+"}}, {name: failed, sink: {"+toFile("failed")+"}}, ",
		"{from: source, to: udf}", `{from: source, to: on-time, conditions: &good {tags: {operator: not, values: [_failure]}}}, {from: on-time, to: udf, conditions: *good},
		  {from: source, to: failed, conditions: &bad {tags: {values: [_failure]}}}, {from: on-time, to: failed, conditions: *bad}`,
	).Replace(pipeline)
	c := withPipeline(newFolder(t, nil), pipeline).deploy()
	files := 0
	send := func(second int64) {
		files++
		c.write(fmt.Sprint("in/", files), fmt.Sprintf(`{"t":%d,"k":"a","v":1}`+"\n", second))
		time.Sleep(1500 * time.Millisecond) // so that each is a batch
	}
	for _, second := range []int64{1000, 1001, 1002, time.Now().AddDate(10, 0, 0).Unix(), 1003, 1020, 1021, 1022, 1004, 1023} {
		send(second)
	}
	await(t, "a result and two failures", func() bool { return len(c.lines("out/all")) == 1 && len(c.lines("out/failed")) == 2 })
	if result, failed := c.lines("out/all")[0], c.lines("out/failed"); !strings.Contains(result, `"n":4`) || !strings.Contains(failed[0], "_late") || !strings.Contains(failed[1], "_futuretimefailure") {
		t.Errorf("got %s and %s", result, failed)
	}
}

func TestExamplesWithSendersAndReceivers(t *testing.T) {
	logexamples.Run(t, "../../..", func(t *testing.T, pipeline string) string {
		return withPipeline(newFolder(t, nil), pipeline).deploy().path
	})
}

func TestARejectedEventIsForwardedWithItsReason(t *testing.T) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			sink := toFile("%{to}", "FILE_ON_REJECT=forward") + ", onSuccess: {" + toFile("%{[failure][sink]}") + "}"
			agrees(t, shape(fromFiles("FILE_CODEC=json", "NUMASTASH_NOW=2026-01-01T00:00:00Z"), chain("map", "[{mutate: {}}]"), sink), map[string]string{"in/a": `{"to":"a"} {"from":"nowhere"}`}, map[string]int{"a": 1, "file": 1})
		})
	}
}
