package pipetest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
)

// Options say how to run a file.
type Options struct {
	Catalog node.Catalog
	Environ map[string]string
	// Update records what came, in the tests that expect something else or nothing at all.
	Update bool
	// Timeout is for each test.
	Timeout time.Duration
}

// Result is one test's.
type Result struct {
	Name string
	Line int
	// Problems are why it failed, if it did.
	Problems []string
	Updated  bool
	Time     time.Duration
}

// Run runs the tests. An error means that the file or its pipeline is wrong.
func (f *File) Run(ctx context.Context, options Options) ([]Result, error) {
	results, err := f.run(ctx, options)
	if slices.ContainsFunc(results, func(r Result) bool { return r.Updated }) {
		err = f.save()
	}
	return results, err
}

func (f *File) run(ctx context.Context, options Options) (results []Result, err error) {
	environ := maps.Clone(options.Environ)
	environ["NUMASTASH_NOW"] = f.now
	var mounts pipeline.Mounts
	defer mounts.Remove()
	pipelines, findings := pipeline.Load(f.pipelines, pipeline.Options{Catalog: options.Catalog, Environ: environ, Overrides: f.overrides, Mounts: &mounts})
	p, err := pipeline.One(pipelines, findings)
	if err != nil {
		return nil, err
	}
	entries := make([]*pipeline.Vertex, len(f.tests))
	for i, t := range f.tests {
		if entries[i], err = p.Entry(t.at); err != nil {
			f.errorf(t.node, "at: %w", err)
		} else {
			f.errs = append(f.errs, p.BlockingErrors(findings, entries[i], t.stubs))
			f.checkPlaces(t, p, entries[i])
		}
		if err := errors.Join(f.errs...); err != nil {
			return nil, err
		}
	}
	host := node.Host{Catalog: options.Catalog, Variables: config.NewVariables(nil, environ), Log: slog.New(slog.DiscardHandler)}
	sinks := runner.NewPreviews(p, host)
	for i, t := range f.tests {
		host.Stubs = t.stubs
		results = append(results, t.run(ctx, runner.DryRun{Host: host, Entry: entries[i], Sample: t.sample}, p, sinks, options))
	}
	return results, nil
}

// edge is a way that a test's events can take.
type edge struct {
	from, to string
	isToSink bool
}

func (e edge) name() string {
	return e.from + " -> " + e.to
}

func edgesFrom(p *pipeline.Pipeline, entry *pipeline.Vertex) (edges []edge) {
	for _, v := range p.Reached(entry) {
		for _, route := range p.Routes(v) {
			if e := (edge{v.Name, route.Target(), p.Vertex(route.To).Sink != nil}); !slices.Contains(edges, e) {
				edges = append(edges, e)
			}
		}
	}
	for _, v := range p.Reached(entry) { // after all that lead into sinks
		if to := p.RejectsTarget(v); to != "" {
			edges = append(edges, edge{from: v.Name, to: to})
		}
	}
	return edges
}

// checkPlaces refuses a place that nothing can reach, where any test of what must not come would pass.
func (f *File) checkPlaces(t *test, p *pipeline.Pipeline, entry *pipeline.Vertex) {
	var names []string
	for _, e := range edgesFrom(p, entry) {
		names = append(names, e.to, e.name())
	}
	for _, place := range slices.Concat(t.out, t.never) {
		if !slices.Contains(names, place.name) {
			f.errorf(place.node, "%q is no vertex or edge after %s%s", place.name, entry.Name, config.Suggest(place.name, names))
		}
	}
	for _, place := range t.never {
		if len(place.matchers) == 0 {
			f.errorf(place.node, "this forbids nothing; to let nothing come, put it under out")
		}
	}
}

// More than this from a test's few events means a cycle that does not end.
const maxMessages = 1_000_000

func (t *test) run(ctx context.Context, run runner.DryRun, p *pipeline.Pipeline, sinks *runner.Previews, options Options) Result {
	start := time.Now()
	edges := edgesFrom(p, run.Entry)
	came, err := watchEdges(ctx, run, p, options.Timeout)
	result := Result{Name: t.name, Line: t.node.Line}
	if err != nil {
		result.Problems = []string{err.Error()}
	} else {
		result.Problems, result.Updated = t.check(arrivals(came, edges, p, sinks), edges, options.Update)
	}
	result.Problems = p.RedactAll(result.Problems)
	result.Time = time.Since(start)
	return result
}

// watchEdges returns what goes down each edge in a dry run.
func watchEdges(ctx context.Context, run runner.DryRun, p *pipeline.Pipeline, timeout time.Duration) (map[string][]event.Message, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not end within %s (--timeout)", timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mu sync.Mutex
	came, total := map[string][]event.Message{}, 0
	record := func(from, to string, m event.Message) {
		mu.Lock()
		defer mu.Unlock()
		name := edge{from: from, to: to}.name()
		came[name] = append(came[name], m)
		total++
		if total > maxMessages {
			stop(fmt.Errorf("more than %d events went down its edges, as in a cycle without end", maxMessages))
		}
	}
	run.Watch = func(v *pipeline.Vertex, stage *flow.Stage) {
		if v != nil {
			stage.Watch = func(edge int, m event.Message) { record(v.Name, stage.Edges[edge].To.Name, m) }
		}
	}
	err := run.Run(ctx, p)
	mu.Lock() // a run that was stopped may not have ended
	defer mu.Unlock()
	return maps.Clone(came), err
}

func (t *test) check(came map[string][]arrival, edges []edge, update bool) (problems []string, updated bool) {
	if len(t.out)+len(t.never) == 0 {
		if !update {
			return []string{"it expects nothing: write out or never, or record what comes with --update"}, false
		}
		for _, e := range edges {
			if e.isToSink {
				t.record(e.to, came[e.to], false)
			}
		}
		return nil, true
	}
	for _, place := range t.out {
		if mismatches := place.mismatches(came[place.name]); mismatches != nil && update {
			t.record(place.node.Value, came[place.name], slices.ContainsFunc(place.matchers, func(m matcher) bool { return m.writes != nil }))
			updated = true
		} else {
			problems = append(problems, mismatches...)
		}
	}
	for _, place := range t.never {
		problems = append(problems, place.intrusions(came[place.name])...)
	}
	return problems, updated
}
