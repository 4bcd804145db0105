//go:build linux

package cluster

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

var kills = flag.Int("kills", 200, "how many containers to kill in each shape of pipeline")

// A tag by chance has a pack that comes again regrouped in another way.
const tagByChance = `{javascript: {script: "dataList[0].luck = Math.random(); dataList"}}, {route: {rules: {lucky: "luck < 0.1"}}}, {mutate: {remove_field: [luck]}}`

// Events keep coming, so that a kill meets work under way.
func TestKillsLoseNothing(t *testing.T) {
	const eventsPerKill = 250
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			source := fromFiles("FILE_MODE=streaming", "FILE_INTERVAL=10ms") + ", transformer: {" + chain("transform", "[{mutate: {rename: {message: n}}}, "+tagByChance+"]") + "}"
			pipeline := shape(source, chain("map", "[{mutate: {convert: {n: integer}}}, "+tagByChance+"]"), toFile("all"), "limits: {readTimeout: 10ms}")
			c := withPipeline(newFolder(t, map[string]string{"in/log": ""}), pipeline).deploy()
			log, err := os.OpenFile(c.join("in/log"), os.O_WRONLY, 0)
			check(t, err)
			victims := c.podContainers()
			random, written := rand.New(rand.NewPCG(1, 2)), 0
			for killed := 0; killed < *kills; {
				stored := c.size("out/all")
				_, err := log.WriteString(numbered(eventsPerKill, func(n int) string { return fmt.Sprint(written + n) }))
				check(t, err)
				written += eventsPerKill
				// Every other kill waits until the pipeline works again. The rest may meet it while it starts.
				await(t, "progress", func() bool { return killed%2 == 1 || c.size("out/all") > stored })
				_, err = log.WriteString(numbered(eventsPerKill, func(n int) string { return fmt.Sprint(written + n) }))
				check(t, err)
				written += eventsPerKill
				time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
				if c.kill(victims[random.IntN(len(victims))]) {
					killed++
				}
			}
			check(t, log.Close())
			var missing, delivered int
			defer func() {
				t.Logf("%d events, %d kills: %d missing, %d duplicates", written, *kills, missing, delivered-written+missing)
			}()
			// A slow machine may take long to catch up. Only a standstill is a loss.
			for missing = written; missing > 0; {
				before := missing
				await(t, "the missing events", func() bool {
					time.Sleep(time.Second)                                                                                         // counting takes CPU from the pipeline
					lines := slices.DeleteFunc(c.lines("out/all"), func(line string) bool { return !strings.HasSuffix(line, "}") }) // a killed sink leaves half a line
					delivered, missing = len(lines), 0
					for n := range written {
						if _, found := slices.BinarySearch(lines, fmt.Sprintf(`{"n":%d}`, n)); !found {
							missing++
						}
					}
					return missing < before
				})
			}
		})
	}
}

func (f folder) size(name string) int64 {
	info, err := os.Stat(f.join(name))
	if err != nil {
		return 0
	}
	return info.Size()
}

func TestAWindowThatIsKilledWhileItEmitsGivesEachKeyOnce(t *testing.T) {
	const keys = 20_000
	input := numbered(keys, func(n int) string { return fmt.Sprintf(`{"t":1000,"k":"key%d","v":1}`, n) })
	for _, victim := range []string{"udf", "udf.numa"} {
		t.Run(victim, func(t *testing.T) {
			// The small buffer keeps the reducer from getting far ahead of the sink.
			pipeline := strings.Replace(windowed("fixed: {length: 10s}", idles), "{name: sink,", "{name: sink, limits: {bufferMaxLength: 1000, readTimeout: 10ms},", 1)
			c := withPipeline(newFolder(t, map[string]string{"in/a": input}), pipeline).deploy()
			await(t, "the first results", func() bool { return c.size("out/all") > 0 })
			c.kill(victim)
			t.Logf("killed after %d results", len(c.lines("out/all")))
			await(t, "all results", func() bool { return len(c.lines("out/all")) >= keys })
			time.Sleep(3 * time.Second) // for any line too many
			lines := c.lines("out/all")
			if all, different := len(lines), len(slices.Compact(lines)); all != keys || different != keys {
				t.Errorf("%d keys are missing, and %d results came twice", keys-different, all-different)
			}
			if numa := c.containers["udf.numa"]; numa.timesStarted() < 2 {
				t.Error("the kill came too late to make Numaflow replay the window")
			}
		})
	}
}

// Only our containers are killed: Numaflow's own, in a reducer, forgets events when it is.
func TestACountIsExactAfterKills(t *testing.T) {
	const eventsPerKill = 200
	pipeline := strings.Replace(windowed("fixed: {length: 1h}", "", "FILE_MODE=streaming", "FILE_INTERVAL=10ms"), "watermark: {", "limits: {readTimeout: 10ms}, watermark: {", 1)
	pipeline = strings.Replace(pipeline, `"100ms"`, `"5s"`, 1) // the default time between checkpoints
	c := withPipeline(newFolder(t, map[string]string{"in/log": ""}), pipeline).deploy()
	log, err := os.OpenFile(c.join("in/log"), os.O_WRONLY, 0)
	check(t, err)
	write := func(count, second int) {
		_, err := log.WriteString(numbered(count, func(int) string { return fmt.Sprintf(`{"t":%d,"k":"a","v":1}`, second) }))
		check(t, err)
	}
	random, rounds := rand.New(rand.NewPCG(3, 4)), *kills/2
	for range rounds {
		write(eventsPerKill, 1000)
		time.Sleep(time.Duration(1000+random.IntN(500)) * time.Millisecond)
		c.kill([]string{"source", "source", "udf"}[random.IntN(3)])
	}
	time.Sleep(10 * time.Second) // for what a killed reader held
	await(t, "the window", func() bool {
		write(1, 5000)
		time.Sleep(200 * time.Millisecond)
		return c.size("out/all") > 0
	})
	check(t, log.Close())
	if lines := c.lines("out/all"); len(lines) != 1 || !strings.Contains(lines[0], fmt.Sprintf(`"n":%d,`, rounds*eventsPerKill)) {
		t.Errorf("after %d kills the results are %s, want a count of %d", rounds, lines, rounds*eventsPerKill)
	}
}
