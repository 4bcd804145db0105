package test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
)

func TestAStreamTagsLateAndFutureEvents(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			log, err := os.Create(dir + "/in")
			testkit.Check(t, err)
			p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(fileSource(log.Name(), "streaming"), "{}", "window: {fixed: {length: 10s}}", "{n: count()}"))
			r := start(t, nil, "run", grpc, "--state", dir+"/state", p)
			send := func(second any) {
				fmt.Fprintf(log, `{"t":%v,"k":"a"}`+"\n", second)
				awaitCheckpoint(t, dir+"/state/default/p/in/checkpoint-0", log.Name())
			}
			future := time.Now().AddDate(10, 0, 0).Unix()
			send(future)
			send(1000)
			send(future)
			send(`"never"`) // which is counted among its neighbours
			send(1001)
			send(1020)
			r.await(r.stdout, `"tags":\["_futuretimefailure","_reducefailure"\]`)
			r.await(r.stdout, `^\{"k":"a","n":3\}$`)
			send(1002)
			r.await(r.stdout, `^\{"t":1002,.*"tags":\["_late","_reducefailure"\]`)
			r.pressCtrlC()
			testkit.Check(t, r.Wait())
		})
	}
}

func TestAStreamThatBeginsWithGarbageIsNotLate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log, err := os.Create(dir + "/in")
	testkit.Check(t, err)
	p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(fileSource(log.Name(), "streaming"), "{}", "window: {fixed: {length: 10s}}", "{n: count()}"))
	r := start(t, nil, "run", "--state", dir+"/state", p)
	fmt.Fprintln(log, "garbage")
	r.await(r.stdout, "garbage")
	for _, line := range []string{`{"t":1000,"k":"a"}`, `{"t":1001,"k":"a"}`, `{"t":1020,"k":"a"}`} {
		fmt.Fprintln(log, line)
		awaitCheckpoint(t, dir+"/state/default/p/in/checkpoint-0", log.Name())
	}
	r.await(r.stdout, `^\{"k":"a","n":2\}$`)
	r.pressCtrlC()
	testkit.Check(t, r.Wait())
}

func TestTheHourlyExampleCountsAllOfARotatedLog(t *testing.T) {
	t.Parallel()
	dir := withExamples(t)
	hour := func(hour int) string {
		return strings.Repeat(fmt.Sprintf(`192.0.2.1 - - [02/Mar/2026:%d:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "-"`+"\n", hour), 5000)
	}
	testkit.WriteFile(t, dir, "access.log", hour(12))
	testkit.WriteFile(t, dir, "access.log.1", hour(10))
	numastash(t, dir, "run", "examples/hourly-status/pipeline.yaml", "--set", "in.FILE_PATH=[access.log, access.log.1]")
	if got := testkit.ReadFile(t, dir, "out/hourly-status.jsonl"); strings.Count(got, `"requests":5000`) != 2 {
		t.Errorf("got %s", got)
	}
}

func TestTheLateFilterFailsWhatTheWatermarkHasPassed(t *testing.T) {
	t.Parallel()
	m, err := harness.StartMap(t.Context(), testkit.Command("map late", nil))
	testkit.Check(t, err)
	closeAtEnd(t, m)
	out, _, err := m.Map(t.Context(), []event.Message{
		{Payload: []byte("{}"), EventTime: nodetest.EventTime, IsLate: true}, {Payload: []byte("{}"), EventTime: nodetest.EventTime},
	})
	testkit.Check(t, err)
	if got := strings.Join(nodetest.Payloads(out), ""); got != `{"tags":["_late"]}{}` || !out[0].Failed() {
		t.Errorf("got %s", got)
	}
}

func TestAnHTTPSourceInFrontOfAWindowAnswersAtOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	text := strings.Replace(reducePipeline("SOURCE", "{}", "window: {fixed: {length: 1h}}", "{n: count()}"), "udsource: {container: {image: i, SOURCE}}", "http: {}", 1)
	r := start(t, nil, "run", "--http-addr", "127.0.0.1:0", "--state", dir+"/state", testkit.WriteFile(t, dir, "p.yaml", text))
	client := http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	reply, err := client.Post(r.await(r.stderr, `url=(\S+)`)[1], "", strings.NewReader(`{"t":1,"k":"a"}`))
	testkit.Check(t, err)
	testkit.Check(t, reply.Body.Close())
	if reply.StatusCode != http.StatusOK {
		t.Errorf("the status is %s", reply.Status)
	}
}

func TestTwoRunsCannotShareAStateFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	input := testkit.WriteFile(t, dir, "in", `{"t":0,"k":"a"}`+"\n")
	p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(fileSource(input, "streaming"), "{}", "window: {fixed: {length: 1h}}", "{n: count()}"))
	start(t, nil, "run", "--state", dir+"/state", p)
	awaitCheckpoint(t, dir+"/state/default/p/in/checkpoint-0", input)
	lone := exec.Command("numastash", "source", "file", "--local")
	lone.Env = []string{"FILE_PATH=" + input, "STATE_URL=file://" + dir + "/state", "NUMAFLOW_PIPELINE_NAME=p", "NUMAFLOW_VERTEX_NAME=in"}
	for _, second := range []*exec.Cmd{exec.Command("numastash", "run", "--once", "--state", dir+"/state", p), lone} {
		if output, err := second.CombinedOutput(); err == nil || !strings.Contains(string(output), "another process is using it") {
			t.Errorf("%v gives %v:\n%s", second.Args, err, output)
		}
	}
}

func TestAPipeClosesItsWindowsOnceItsEventsAreOfThePresent(t *testing.T) {
	t.Parallel()
	source := sourceWith("stdin", map[string]string{"STDIN_CODEC": "json"})
	r := start(t, nil, "run", testkit.WriteFile(t, t.TempDir(), "p.yaml", reducePipeline(source, "{}", "window: {fixed: {length: 10s}}", "{n: count()}")))
	defer time.AfterFunc(30*time.Second, func() { _ = r.Process.Kill() }).Stop()
	for _, second := range []int64{2000, 1000, time.Now().Unix() + 600} {
		fmt.Fprint(r.stdin, strings.Repeat(fmt.Sprintf(`{"t":%d,"k":"%[1]d"}`+"\n", second), 500))
	}
	r.await(r.stdout, `^\{"k":"1000","n":500\}$`)
	r.await(r.stdout, `^\{"k":"2000","n":500\}$`)
	testkit.Check(t, r.stdin.Close())
	testkit.Check(t, r.Wait())
}

func TestABatchClosesWindowsBeforeTheyOutgrowTheirMemory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var input strings.Builder
	for second := range 5000 {
		fmt.Fprintf(&input, `{"t":%d,"k":"a"}`+"\n", second)
	}
	p := testkit.WriteFile(t, dir, "p.yaml", reducePipeline(fileSource(testkit.WriteFile(t, dir, "in", input.String()), "batch"), "{}", "window: {fixed: {length: 1s}}", "{n: count()}"))
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		output, err := exec.Command("numastash", "run", grpc, "--set", "fold.AGGREGATE_MAX_HELD_BYTES=2000000", p).Output()
		if results := strings.Count(string(output), `{"k":"a","n":1}`); err != nil || results != 5000 {
			t.Errorf("%s gives %d results and %v", grpc, results, err)
		}
	}
}

// Numaflow's watermark is the oldest event time of a batch, dropped messages included.
func TestWhatATransformerDoesNotDateKeepsToItsNeighboursTime(t *testing.T) {
	t.Parallel()
	m, err := harness.StartTransformer(t.Context(), testkit.Command("transform jq", map[string]string{"JQ_EXPRESSION": "select(.noise | not)"}))
	testkit.Check(t, err)
	closeAtEnd(t, m)
	now, want := time.Now(), time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, in := range []event.Message{
		{Payload: []byte(`{"@timestamp":"2001-01-01T00:00:00Z"}`), EventTime: now},
		{Payload: []byte(`{"noise":true}`), EventTime: now},
		{Payload: []byte(`{"tags":["_sourcefailure"]}`), EventTime: now, SourceTags: []string{event.FailureLabel, "_sourcefailure"}},
	} {
		replies, err := m.Replies(t.Context(), []event.Message{in})
		testkit.Check(t, err)
		if got := replies[0][0].EventTime; !got.Equal(want) {
			t.Errorf("%s has the event time %s", in.Payload, got)
		}
	}
}

// A kill or another source's failure can leave the log of a finished run, which knows the ids of its last events.
func TestReadingAllAgainGivesNewIDs(t *testing.T) {
	t.Parallel()
	dir, ids := t.TempDir(), map[string]bool{}
	input := testkit.WriteFile(t, dir, "in", "line\n")
	for range 3 {
		source := exec.Command("numastash", "source", "file", "--local")
		source.Env = []string{"FILE_PATH=" + input, `FILE_ADD_FIELD={id: "%{[@metadata][id]}"}`, "STATE_URL=file://" + dir + "/state", "STATE_AFTER_END=restart"}
		output, err := source.Output()
		testkit.Check(t, err)
		ids[string(output)] = true
	}
	if len(ids) != 3 {
		t.Errorf("three runs give %v", ids)
	}
}
