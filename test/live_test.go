package test

import (
	"bufio"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

// running is a numastash that is still at work, in a process group of its own as under a shell.
type running struct {
	*exec.Cmd
	t              *testing.T
	stdin          io.WriteCloser
	stdout, stderr *bufio.Scanner
}

func start(t *testing.T, env []string, args ...string) *running {
	t.Helper()
	r := &running{Cmd: exec.Command("numastash", args...), t: t}
	r.Dir, r.Env, r.SysProcAttr = t.TempDir(), append(os.Environ(), env...), &syscall.SysProcAttr{Setpgid: true}
	r.stdin, _ = r.StdinPipe()
	stdout, _ := r.StdoutPipe()
	stderr, _ := r.StderrPipe()
	r.stdout, r.stderr = bufio.NewScanner(stdout), bufio.NewScanner(stderr)
	testkit.Check(t, r.Start())
	t.Cleanup(func() { _ = r.Process.Kill() })
	return r
}

// await reads up to a line that matches, and returns the pattern's groups.
func (r *running) await(stream *bufio.Scanner, pattern string) []string {
	r.t.Helper()
	var seen []string
	for stream.Scan() {
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(stream.Text()); groups != nil {
			return groups
		}
		seen = append(seen, stream.Text())
	}
	r.t.Fatalf("no line matches %s in:\n%s", pattern, strings.Join(seen, "\n"))
	return nil
}

func (r *running) pressCtrlC() {
	testkit.Check(r.t, syscall.Kill(-r.Process.Pid, syscall.SIGINT))
}

const monoVertex = "apiVersion: numaflow.numaproj.io/v1alpha1\nkind: MonoVertex\nmetadata: {name: m}\nspec:\n"

func TestCtrlCDrains(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			r := start(t, nil, "run", grpc, testkit.WriteFile(t, t.TempDir(), "p.yaml", monoVertex+`
  source: {generator: {rpu: 2000, duration: 10ms}}
  udf: {container: {image: i, args: [map, jq], env: [{name: JQ_EXPRESSION, value: "{id}"}]}}
  sink: {udsink: {container: {image: i, args: [sink, stdout]}}}`))
			r.await(r.stdout, `{"id":0}`)
			r.pressCtrlC()
			printed := 1
			for r.stdout.Scan() {
				printed++
			}
			read := r.await(r.stderr, `^source +(\d+)`)[1]
			testkit.Check(t, r.Wait())
			if read != strconv.Itoa(printed) {
				t.Errorf("%s events were read, and %d printed", read, printed)
			}
		})
	}
}

func TestSecondCtrlCAbandonsABlockedSink(t *testing.T) {
	t.Parallel()
	r := start(t, nil, "run", testkit.WriteFile(t, t.TempDir(), "p.yaml", monoVertex+`
  source: {generator: {valueBlob: ZG93bg==}}
  sink: {udsink: {container: {image: i, args: [sink, picky]}}}`))
	r.await(r.stderr, "it is down")
	r.pressCtrlC()
	r.await(r.stderr, "to stop at once")
	r.pressCtrlC()
	r.await(r.stderr, "not acknowledged")
	if _ = r.Wait(); r.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %s", r.ProcessState)
	}
}

func TestASecondSIGTERMStillDrains(t *testing.T) {
	t.Parallel()
	r := start(t, nil, "run", testkit.WriteFile(t, t.TempDir(), "p.yaml", monoVertex+`
  source: {generator: {rpu: 50000, duration: 10ms}}
  sink: {udsink: {container: {image: i, args: [sink, stdout]}}}`))
	r.await(r.stdout, ".") // the sink is then held up by the pipe
	testkit.Check(t, r.Process.Signal(syscall.SIGTERM))
	r.await(r.stderr, "to stop at once")
	testkit.Check(t, r.Process.Signal(syscall.SIGTERM))
	for r.stdout.Scan() {
	}
	r.await(r.stderr, `^source +\d+`)
	testkit.Check(t, r.Wait())
}

func request(t *testing.T, method, url, body string, headers ...string) (status int, reply string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	testkit.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	response, err := client.Do(req)
	testkit.Check(t, err)
	text, err := io.ReadAll(response.Body)
	testkit.Check(t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(text)
}

func TestHTTPSource(t *testing.T) {
	t.Parallel()
	r := start(t, []string{"token=open-sesame"}, "run", "--http-addr", "127.0.0.1:0", testkit.WriteFile(t, t.TempDir(), "p.yaml", `
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: p}
spec:
  vertices:
    - {name: in, source: {http: {auth: {token: {name: login, key: token}}}}}
    - {name: log, sink: {log: {}}}
    - {name: file, sink: {udsink: {container: {image: i, args: [sink, file], env: [{name: FILE_PATH, value: out}]}}}}
  edges: [{from: in, to: log}, {from: in, to: file}]`))
	server := r.await(r.stderr, `url=(https://[^/]+)/vertices/in`)[1]
	const auth, bearer = "Authorization", "Bearer open-sesame"
	for _, c := range []struct {
		method, path, body string
		headers            []string
		want               int
	}{
		{"GET", "/health", "", nil, 200},
		{"POST", "/vertices/in", "no", nil, 401},
		{"POST", "/vertices/other", "no", []string{auth, bearer}, 404},
		{"POST", "/vertices/in", "no", []string{auth, bearer, "X-Numaflow-Event-Time", "noon"}, 400},
		{"POST", "/vertices/in", strings.Repeat("x", 1<<20), []string{auth, bearer}, 413},
		{"POST", "/vertices/in", "yes", []string{auth, bearer, "X-Numaflow-Event-Time", "1234", "X-Numaflow-Keys", "a, b"}, 200},
	} {
		if status, reply := request(t, c.method, server+c.path, c.body, c.headers...); status != c.want {
			t.Errorf("%s %s gave %d %s, want %d", c.method, c.path, status, reply, c.want)
		}
	}
	// The answer came after the sinks', so the file is there already.
	if got := testkit.ReadFile(t, r.Dir, "out"); got != `{"message":"yes"}`+"\n" {
		t.Errorf("the file holds %q", got)
	}
	if line := r.await(r.stdout, `Payload - yes Keys - a,b EventTime - 1234 .*`)[0]; strings.Contains(line, "sesame") {
		t.Errorf("the token went on: %s", line)
	}
	r.pressCtrlC()
	r.await(r.stderr, `^in +1 +1 `)
	testkit.Check(t, r.Wait())
}

func TestMetricsOfEachStep(t *testing.T) {
	t.Parallel()
	r := start(t, []string{
		"NUMASTASH_METRICS_ADDR=127.0.0.1:0",
		`CHAIN_STEPS=[{if: '[message] == "noise"', then: [{drop: {id: quiet}}]}, {json: {}}]`,
	}, "map", "chain", "--local")
	address := r.await(r.stderr, `address=(\S+)`)[1]
	// The input stays open: each line must be answered without waiting for more.
	_, err := io.WriteString(r.stdin, "noise\n{\"message\":\"{}\"}\nx\n")
	testkit.Check(t, err)
	r.await(r.stdout, "_jsonparsefailure")
	_, metrics := request(t, "GET", "http://"+address+"/metrics", "")
	for _, want := range []string{
		`events_in_total{id="chain",node="chain",vertex=""} 3`,
		`events_out_total{id="chain",node="chain",vertex=""} 2`,
		`events_dropped_total{id="quiet",node="drop",vertex=""} 1`,
		`events_in_total{id="2-json",node="json",vertex=""} 2`,
		`events_failed_total{id="2-json",node="json",vertex=""} 1`,
		`processing_seconds_total{id="2-json",node="json",vertex=""} `,
	} {
		if !strings.Contains(metrics, "\nnumastash_"+want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	testkit.Check(t, errors.Join(r.stdin.Close(), r.Wait()))
}
