package test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// reducePipeline is in → fold → out, where the field t has each event's second and k its key.
func reducePipeline(source, watermark, groupBy, fields string) string {
	return fmt.Sprintf(`apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: p}
spec:
  watermark: %s
  limits: {readTimeout: 10ms}
  vertices:
    - name: in
      source:
        udsource: {container: {image: i, %s}}
        transformer: {container: {image: i, args: [transform, chain], env: [{name: CHAIN_STEPS, value: '[{date: {match: [t, UNIX]}}, {key: {fields: k}}]'}]}}
    - name: fold
      udf:
        container: {image: i, args: [reduce, aggregate], env: [{name: AGGREGATE_GROUP_BY, value: k}, {name: AGGREGATE_FIELDS, value: '%s'}]}
        groupBy: {storage: {emptyDir: {}}, %s}
    - {name: out, sink: {udsink: {container: {image: i, args: [sink, stdout]}}}}
  edges: [{from: in, to: fold}, {from: fold, to: out}]
`, watermark, source, fields, groupBy)
}

func sourceWith(node string, variables map[string]string) string {
	var env []string
	for name, value := range variables {
		env = append(env, fmt.Sprintf("{name: %s, value: %q}", name, value))
	}
	return fmt.Sprintf("args: [source, %s], env: [%s]", node, strings.Join(env, ", "))
}

func fileSource(path, mode string) string {
	return sourceWith("file", map[string]string{"FILE_PATH": path, "FILE_CODEC": "json", "FILE_MODE": mode, "FILE_INTERVAL": "5ms"})
}

var windowKills = flag.Int("window.kills", 8, "how often to kill each run with open windows")

// The source's checkpoint passes events whose window is open, so after each kill only the log has them.
// It also lags behind the log, so the source sends others again.
func TestCountsAreExactAfterKills(t *testing.T) {
	for name, c := range map[string]struct{ grpc, groupBy string }{
		"fixed":          {"--grpc=false", "window: {fixed: {length: 1000s}}"},
		"sessions":       {"--grpc=false", "keyed: true, window: {session: {timeout: 100s}}"},
		"fixed over SDK": {"--grpc=true", "keyed: true, window: {fixed: {length: 1000s}}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
			log, err := os.Create(filepath.Join(dir, "in"))
			testkit.Check(t, err)
			p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(fileSource(log.Name(), "streaming"), "{}", c.groupBy, "{n: count()}"))
			sockets, err := os.MkdirTemp("", "k") //nolint:usetesting // a socket's path must be short
			testkit.Check(t, err)
			t.Cleanup(func() { _ = os.RemoveAll(sockets) })
			var output bytes.Buffer
			run := func(flags ...string) *exec.Cmd {
				command := exec.Command("numastash", append([]string{"run", c.grpc, "--state", dir + "/state", p}, flags...)...)
				command.Stdout, command.Env = &output, append(os.Environ(), "TMPDIR="+sockets)
				testkit.Check(t, command.Start())
				t.Cleanup(func() { _ = command.Process.Kill() })
				return command
			}
			next, want := 0, map[int]int{}
			write := func(count int) {
				for end := next + count; next < end; next++ {
					fmt.Fprintf(log, `{"t":%d,"k":%d}`+"\n", next, next/1000)
					want[next/1000]++
				}
			}
			for range *windowKills {
				write(350)
				command := run()
				awaitCheckpoint(t, dir+"/state/default/p/in/checkpoint-0", log.Name())
				write(350)
				time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
				testkit.Check(t, command.Process.Kill())
				_ = command.Wait()
			}
			testkit.Check(t, run("--once").Wait())
			got := map[int]int{}
			for line := range strings.Lines(output.String()) { // a result may come twice, but is right each time
				var result struct{ K, N int }
				testkit.Check(t, json.Unmarshal([]byte(line), &result))
				if got[result.K] = result.N; result.N != want[result.K] {
					t.Errorf("got %s, want a count of %d", line, want[result.K])
				}
			}
			if len(got) != len(want) {
				t.Errorf("there are results for %d windows, want %d", len(got), len(want))
			}
		})
	}
}

func awaitCheckpoint(t *testing.T, path, input string) {
	t.Helper()
	size := len(testkit.ReadFile(t, input))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		saved, _ := os.ReadFile(path)
		if bytes.Contains(saved, fmt.Appendf(nil, `"offset":%d`, size-1)) { // a JSON value ends before its newline
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the checkpoint never reached byte %d: %s", size, saved)
		}
	}
}

func TestAnIdleSourceClosesItsWindowsAndCtrlCKeepsThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := fileSource(testkit.WriteFile(t, dir, "in", `{"t":0,"k":"a"}`+"\n"+`{"t":3600,"k":"b"}`+"\n"), "streaming")
	p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(source, "{idleSource: {threshold: 20ms, incrementBy: 20ms}}", "window: {fixed: {length: 100ms}}", "{n: count()}"))
	r := start(t, nil, "run", "--state", dir+"/state", p)
	r.await(r.stdout, `^\{"k":"a","n":1\}$`)
	r.pressCtrlC()
	r.await(r.stderr, "windows stay open for the next run.* windows=1")
	r.await(r.stderr, `^fold +2 +1 `)
	testkit.Check(t, r.Wait())
	r = start(t, nil, "run", "--once", "--state", dir+"/state", p)
	r.await(r.stderr, `^fold +0 +1 `)
	r.await(r.stdout, `^\{"k":"b","n":1\}$`)
	testkit.Check(t, r.Wait())
}

func TestALoggedWindowThatNoLongerFitsIsNotLost(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := fileSource(testkit.WriteFile(t, dir, "in", `{"t":0,"k":"a"}`+"\n"), "streaming")
	p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(source, "{}", "window: {fixed: {length: 1h}}", "{n: count()}"))
	r := start(t, nil, "run", "--state", dir+"/state", p)
	awaitCheckpoint(t, dir+"/state/default/p/in/checkpoint-0", dir+"/in")
	testkit.Check(t, r.Process.Kill())
	_ = r.Wait()
	r = start(t, nil, "run", "--once", "--state", dir+"/state", "--set", "fold.AGGREGATE_MAX_HELD_BYTES=1", p)
	r.await(r.stdout, `^\{"t":0,"k":"a",.*"_reducefailure"`)
	testkit.Check(t, r.Wait())
}

func TestNothingIsDeletedBeforeItsWindowIsStored(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			bucket, dir := testserver.NewS3(t), t.TempDir()
			const content = `{"t":1,"k":"a"}`
			_, err := bucket.Client.PutObject(t.Context(), bucket.Bucket, "log", strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{DisableContentSha256: true})
			testkit.Check(t, err)
			variables := bucket.Variables("S3_")
			variables["S3_CODEC"], variables["S3_DELETE"], variables["S3_BUCKET"] = "json", "true", bucket.Bucket
			text := reducePipeline(sourceWith("s3", variables), "{}", "window: {session: {timeout: 1h}}", "{n: count()}")
			p := testkit.WriteFile(t, dir, "p.yaml", strings.Replace(text, "[sink, stdout]", "[sink, picky]", 1))
			isThere := func() bool {
				_, err := bucket.Client.StatObject(t.Context(), bucket.Bucket, "log", minio.StatObjectOptions{})
				return err == nil
			}
			down := exec.Command("numastash", "run", grpc, "--once", "--give-up-after=200ms", "--set", "fold.AGGREGATE_ADD_FIELD={message: down}", p)
			if output, _ := down.CombinedOutput(); !bytes.Contains(output, []byte("it is down")) || !isThere() {
				t.Fatalf("with the sink down, the object is there: %t\n%s", isThere(), output)
			}
			if numastash(t, dir, "run", grpc, "--once", p); isThere() {
				t.Error("the object is not deleted after its result was stored")
			}
		})
	}
}

// This source waits for acknowledgements before it can tell that it has read all.
func TestMQTTBatchFillsOneWindow(t *testing.T) {
	t.Parallel()
	const events = 500
	m, dir := testserver.NewMosquitto(t), t.TempDir()
	m.OpenSession("reader", "in/#")
	m.Publish("in/a", slices.Repeat([]string{`{"t":1,"k":"a"}`}, events)...)
	source := sourceWith("mqtt", testkit.MQTTSourceEnv(m))
	p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(source, "{}", "window: {session: {timeout: 1h}}", "{n: count()}"))
	r := start(t, nil, "run", "--once", p)
	r.await(r.stderr, "must be acknowledged while windows are open")
	r = start(t, nil, "run", "--once", "--state", dir+"/state", p)
	if got := r.await(r.stdout, `"n":(\d+)`)[1]; got != fmt.Sprint(events) {
		t.Errorf("the window has %s events, want %d", got, events)
	}
	testkit.Check(t, r.Wait())
}

// Each partition is in order, but one is read ahead of the others.
func TestPartitionsHaveAWatermarkEach(t *testing.T) {
	records := make([]string, 6000)
	for n := range records {
		records[n] = fmt.Sprintf(`{"t":%d,"k":%d}`, n, n/2000)
	}
	sources := map[string]func(*testing.T) map[string]string{
		"kafka": func(t *testing.T) map[string]string {
			k := testserver.NewKafka(t)
			topic := k.NewTopic(3)
			k.Produce(topic, records...)
			return testkit.KafkaSourceEnv(k, topic, nil)
		},
		"rocketmq": func(t *testing.T) map[string]string {
			r := testserver.NewRocketMQ(t, 2)
			for n, record := range records {
				r.Add(min(n%10, 1), testkit.RocketMessages(record)...)
			}
			return testkit.RocketEnv(r, "ROCKETMQ_")
		},
	}
	for name, prepare := range sources {
		for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
			t.Run(name+grpc, func(t *testing.T) {
				t.Parallel()
				source, dir := sourceWith(name, prepare(t)), t.TempDir()
				r := start(t, nil, "run", grpc, "--state", dir+"/state", testkit.WriteFile(t, dir, "p.yaml", reducePipeline(source, "{}", "window: {fixed: {length: 2000s}}", "{n: count()}")))
				if got := r.await(r.stdout, `^\{"k":0,"n":(\d+)`)[1]; got != "2000" {
					t.Errorf("the first window has %s events, want 2000", got)
				}
				r.pressCtrlC()
				testkit.Check(t, r.Wait())
			})
		}
	}
}

func TestHourlyStatusExample(t *testing.T) {
	t.Parallel()
	const want = `{"@timestamp":"2026-03-02T09:00:00.000Z","response":200,"requests":3,"bytes":497109}
{"@timestamp":"2026-03-02T09:00:00.000Z","response":404,"requests":1,"bytes":153}
{"@timestamp":"2026-03-02T09:00:00.000Z","response":502,"requests":1,"bytes":559}
{"@timestamp":"2026-03-02T10:00:00.000Z","response":200,"requests":1,"bytes":2210}
{"@timestamp":"2026-03-02T10:00:00.000Z","response":304,"requests":1,"bytes":null}
{"@timestamp":"2026-03-02T10:00:00.000Z","response":404,"requests":1,"bytes":153}
{"@timestamp":"2026-03-02T11:00:00.000Z","response":200,"requests":1,"bytes":7300}
`
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := withExamples(t)
		numastash(t, dir, "run", grpc, "examples/hourly-status/pipeline.yaml")
		if got := testkit.ReadFile(t, dir, "out/hourly-status.jsonl"); got != want || !strings.Contains(testkit.ReadFile(t, dir, "out/uncounted.jsonl"), "AH00171") {
			t.Errorf("%s gives:\n%swant:\n%s", grpc, got, want)
		}
	}
}

// Ten million events in 1,000 groups, all in one window, and for comparison a tenth of them.
func BenchmarkAggregateMemory(b *testing.B) {
	const groups, fields = 1000, "{n: count(), sum: sum(v), avg: avg(v), max: max(v), last: last(v)}"
	for _, events := range []int{1_000_000, 10_000_000} {
		dir := b.TempDir()
		file, err := os.Create(filepath.Join(dir, "in"))
		testkit.Check(b, err)
		buffered := bufio.NewWriter(file)
		for n := range events {
			fmt.Fprintf(buffered, `{"t":%d,"k":"sensor-%d","v":%d.%02d}`+"\n", n/10_000, n%groups, n%977, n%100)
		}
		testkit.Check(b, buffered.Flush())
		b.Run(fmt.Sprint(events, "/local"), func(b *testing.B) {
			command := exec.Command("numastash", "reduce", "aggregate", "--local")
			_, err := file.Seek(0, io.SeekStart)
			testkit.Check(b, err)
			command.Stdin, command.Env = file, []string{"AGGREGATE_GROUP_BY=k", "AGGREGATE_FIELDS=" + fields}
			peakMemoryOf(b, command, groups)
		})
		b.Run(fmt.Sprint(events, "/run"), func(b *testing.B) {
			text := reducePipeline(fileSource(file.Name(), "batch"), "{}", "window: {fixed: {length: 1h}}", fields)
			peakMemoryOf(b, exec.Command("numastash", "run", testkit.WriteFile(b, dir, "p.yaml", text)), groups)
		})
	}
}
