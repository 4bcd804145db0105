package studio

import (
	"crypto/rand"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"sync"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/graph"
)

// revision is the files as they were at one time. It does not change.
type revision struct {
	// pipeline and graph are nil if the files are too wrong to hold one pipeline.
	pipeline *pipeline.Pipeline
	graph    *graph.Graph
	findings []pipeline.Finding
	// isValid says that events can be tried.
	isValid bool
	view    *pipelineView
	// groks are the grok steps, by their keys in the view.
	groks map[string]grokStep
}

func newRevision(paths []string, pipelines []*pipeline.Pipeline, findings []pipeline.Finding) *revision {
	_, err := pipeline.One(pipelines, findings)
	r := &revision{findings: findings, isValid: err == nil, groks: map[string]grokStep{}}
	if len(pipelines) == 1 {
		r.pipeline, r.graph = pipelines[0], graph.Of(pipelines[0])
	} else if _, err := pipeline.One(pipelines, nil); len(pipelines) > 1 || len(findings) == 0 {
		whole := pipeline.Finding{Message: err.Error()}
		whole.At.File = paths[0]
		r.findings = append(r.findings, whole)
	}
	r.view = r.describe(paths[0])
	r.view.Version = rand.Text()
	return r
}

// watcher reads the files again whenever it is asked for them and they have changed, so an idle studio does nothing.
type watcher struct {
	options Options
	seed    maphash.Seed

	mu          sync.Mutex
	latest      *revision
	fingerprint uint64
	mounts      *pipeline.Mounts // of the latest
}

func newWatcher(options Options) *watcher {
	w := &watcher{options: options, seed: maphash.MakeSeed(), mounts: &pipeline.Mounts{}}
	if options.Live != nil {
		w.latest = options.Live.revision
		w.fingerprint = w.fingerprintOf(w.read(), w.namedFiles())
	}
	return w
}

func (w *watcher) current() *revision {
	w.mu.Lock()
	defer w.mu.Unlock()
	files := w.read()
	named := w.namedFiles()
	fingerprint := w.fingerprintOf(files, named)
	if w.latest != nil && fingerprint == w.fingerprint {
		return w.latest
	}
	if w.options.Live != nil {
		w.latest = w.latest.outdated()
	} else {
		w.latest = w.parse(files)
	}
	w.fingerprint = fingerprint // from before, so that a save during the parse is seen
	if !slices.Equal(named, w.namedFiles()) {
		w.fingerprint = w.fingerprintOf(files, w.namedFiles())
	}
	return w.latest
}

// namedFiles are those that the settings name, such as steps, patterns and scripts.
func (w *watcher) namedFiles() []string {
	if w.latest == nil || w.latest.pipeline == nil {
		return nil
	}
	return w.latest.pipeline.Files()
}

func (w *watcher) read() (files []pipeline.File) {
	for _, path := range w.options.Paths {
		files = append(files, pipeline.ReadFile(path))
	}
	return files
}

func (w *watcher) parse(files []pipeline.File) *revision {
	w.mounts.Remove()
	w.mounts = &pipeline.Mounts{}
	options := w.options.Read
	options.Outlines, options.Mounts = true, w.mounts
	pipelines, findings := pipeline.Parse(files, options)
	return newRevision(w.options.Paths, pipelines, findings)
}

// outdated returns a running pipeline's revision, with the word that its files have changed.
func (r *revision) outdated() *revision {
	marked, view := *r, *r.view
	view.IsOutdated, view.Version = true, rand.Text()
	marked.view = &view
	return &marked
}

func (w *watcher) fingerprintOf(files []pipeline.File, named []string) uint64 {
	var hash maphash.Hash
	hash.SetSeed(w.seed)
	for _, file := range files {
		_, missing := os.Stat(file.Name)
		fmt.Fprintln(&hash, missing, maphash.Bytes(w.seed, file.Text))
	}
	add := func(info os.FileInfo, err error) {
		if err == nil {
			fmt.Fprintln(&hash, info.Name(), info.Size(), info.ModTime())
		}
	}
	for _, path := range named {
		add(os.Stat(path))
		entries, _ := os.ReadDir(path) // it may be no folder
		for _, entry := range entries {
			add(entry.Info())
		}
	}
	return hash.Sum64()
}

func (w *watcher) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mounts.Remove()
}
