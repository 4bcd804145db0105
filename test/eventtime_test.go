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
)

func TestAStreamTagsLateAndFutureEvents(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			log, err := os.Create(dir + "/in")
			check(t, err)
			p := writeFile(t, dir, "p.yaml", reducePipeline(fileSource(log.Name(), "streaming"), "{}", "window: {fixed: {length: 10s}}", "{n: count()}"))
			r := start(t, nil, "run", grpc, "--state", dir+"/state", p)
			send := func(second any) {
				fmt.Fprintf(log, `{"t":%v,"k":"a"}`+"\n", second)
				awaitCheckpoint(t, dir+"/state/default/p/in/checkpoint-0", log.Name())
			}
			send(1000)
			send(time.Now().AddDate(10, 0, 0).Unix())
			send(`"never"`) // which is counted among its neighbours
			send(1001)
			send(1020)
			r.await(r.stdout, `"tags":\["_futuretimefailure","_reducefailure"\]`)
			r.await(r.stdout, `^\{"k":"a","n":3\}$`)
			send(1002)
			r.await(r.stdout, `^\{"t":1002,.*"tags":\["_late","_reducefailure"\]`)
			r.pressCtrlC()
			check(t, r.Wait())
		})
	}
}

func TestTheHourlyExampleCountsAllOfARotatedLog(t *testing.T) {
	t.Parallel()
	dir := withExamples(t)
	hour := func(hour int) string {
		return strings.Repeat(fmt.Sprintf(`192.0.2.1 - - [02/Mar/2026:%d:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "-"`+"\n", hour), 5000)
	}
	writeFile(t, dir, "access.log", hour(12))
	writeFile(t, dir, "access.log.1", hour(10))
	numastash(t, dir, "run", "examples/hourly-status/pipeline.yaml", "--set", "in.FILE_PATH=[access.log, access.log.1]")
	if got := readFile(t, dir, "out/hourly-status.jsonl"); strings.Count(got, `"requests":5000`) != 2 {
		t.Errorf("got %s", got)
	}
}

func TestTheLateFilterFailsWhatTheWatermarkHasPassed(t *testing.T) {
	t.Parallel()
	m, err := harness.StartMap(t.Context(), command("map late", nil))
	check(t, err)
	closeAtEnd(t, m)
	out, _, err := m.Map(t.Context(), []event.Message{
		{Payload: []byte("{}"), EventTime: nodetest.EventTime, IsLate: true}, {Payload: []byte("{}"), EventTime: nodetest.EventTime},
	})
	check(t, err)
	if got := strings.Join(nodetest.Payloads(out), ""); got != `{"tags":["_late"]}{}` || !out[0].Failed() {
		t.Errorf("got %s", got)
	}
}

func TestAnHTTPSourceInFrontOfAWindowAnswersAtOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	text := strings.Replace(reducePipeline("SOURCE", "{}", "window: {fixed: {length: 1h}}", "{n: count()}"), "udsource: {container: {image: i, SOURCE}}", "http: {}", 1)
	r := start(t, nil, "run", "--http-addr", "127.0.0.1:0", "--state", dir+"/state", writeFile(t, dir, "p.yaml", text))
	client := http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	reply, err := client.Post(r.await(r.stderr, `url=(\S+)`)[1], "", strings.NewReader(`{"t":1,"k":"a"}`))
	check(t, err)
	check(t, reply.Body.Close())
	if reply.StatusCode != http.StatusOK {
		t.Errorf("the status is %s", reply.Status)
	}
}

func TestTwoRunsCannotShareAStateFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	input := writeFile(t, dir, "in", `{"t":0,"k":"a"}`+"\n")
	p := writeFile(t, dir, "p.yaml", reducePipeline(fileSource(input, "streaming"), "{}", "window: {fixed: {length: 1h}}", "{n: count()}"))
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
