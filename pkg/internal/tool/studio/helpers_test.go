package studio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

var catalog = plugins.Catalog()

const webLines = "GET 200 a\nPUT 503 b\nHEAD 200 c\nGET oops d\n"

// fixture is a studio on loopback, with its pipeline's file.
type fixture struct {
	*Studio
	t    testing.TB
	path string
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func web(t testing.TB) string {
	return readFile(t, "testdata/web.yaml")
}

// save replaces the pipeline's file at once, as an editor does. $FOLDER in it is the file's own folder.
func (f *fixture) save(text string) {
	f.t.Helper()
	check(f.t, os.WriteFile(f.path+"~", []byte(strings.ReplaceAll(text, "$FOLDER", filepath.Dir(f.path))), 0o600))
	check(f.t, os.Rename(f.path+"~", f.path))
}

func (f *fixture) beside(name string) string {
	return filepath.Join(filepath.Dir(f.path), name)
}

func serve(t testing.TB, text string, changes ...func(*Options)) *fixture {
	t.Helper()
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), "web.yaml")}
	f.save(text)
	options := Options{Paths: []string{f.path}, Address: "127.0.0.1:0", Read: pipeline.Options{Catalog: catalog, Environ: map[string]string{"SALT": "SECRET-of-the-environment"}}}
	for _, change := range changes {
		change(&options)
	}
	var err error
	f.Studio, err = Listen(options)
	check(t, err)
	t.Cleanup(f.Close)
	return f
}

func load(t testing.TB, options Options) *pipeline.Pipeline {
	t.Helper()
	options.Read.Outlines = true
	p, err := pipeline.One(pipeline.Load(options.Paths, options.Read))
	check(t, err)
	return p
}

// start runs a pipeline as run does, and with a live view as run --studio does.
func start(t testing.TB, p *pipeline.Pipeline, stdin io.Reader, live *Live) (wait func() error) {
	t.Helper()
	host := node.Host{Catalog: catalog, Variables: config.NewVariables(nil, nil), Log: slog.New(slog.DiscardHandler), Stdin: stdin, Stdout: io.Discard}
	if live != nil {
		host.Failures = live.Failures
	}
	run, err := runner.Start(context.Background(), p, runner.Options{Host: host})
	check(t, err)
	stop, ended := func() {}, make(chan error, 1)
	if live != nil {
		stop = live.Watch(run)
	}
	go func() {
		err := run.Wait(context.Background(), context.Background())
		stop()
		ended <- err
	}()
	return sync.OnceValue(func() error { return <-ended })
}

// serveLive runs a pipeline, and feeds it some lines again and again until end is called.
func serveLive(t testing.TB, text, lines string) (f *fixture, end func()) {
	t.Helper()
	stdin, feed := io.Pipe()
	var wait func() error
	f = serve(t, text, func(options *Options) {
		p := load(t, *options)
		options.Live = NewLive(p, nil)
		wait = start(t, p, stdin, options.Live)
	})
	ctx, stopFeeding := context.WithCancel(context.Background())
	go func() {
		for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
			_, _ = io.WriteString(feed, lines)
		}
		_ = feed.Close()
	}()
	end = func() {
		stopFeeding()
		check(t, wait())
	}
	t.Cleanup(end)
	return f, end
}

// send posts a body, or without one gets. Headers are names and values in turn.
func (f *fixture) send(path string, body any, headers ...string) (status int, answer string) {
	f.t.Helper()
	method, text := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		text, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, f.URL+path, bytes.NewReader(text))
	check(f.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	check(f.t, err)
	text, err = io.ReadAll(response.Body)
	check(f.t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(text)
}

func ask[Answer any](f *fixture, path string, body any) (answer Answer) {
	f.t.Helper()
	status, text := f.send("api/"+path, body)
	if status != http.StatusOK {
		f.t.Fatalf("%s gives %d: %s", path, status, text)
	}
	check(f.t, json.Unmarshal([]byte(text), &answer))
	return answer
}

// trialAnswer is a trialView as the page gets it.
type trialAnswer struct {
	ID, Cut         string
	Events, Results int
	Counts          map[string]count
	Reasons         []reason
}

func (f *fixture) tryLines(text string) trialAnswer {
	f.t.Helper()
	return ask[trialAnswer](f, "trials", sample{Text: text})
}

// eventually waits for a condition. Its limit is only there to end a test that has failed.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for ticks := time.Tick(20 * time.Millisecond); !holds(); <-ticks {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
