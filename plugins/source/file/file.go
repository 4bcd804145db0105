// Package file is the source that reads files, and follows them as they grow.
package file

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

//go:embed doc.md
var doc string

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:    "file",
	Summary: "Reads the files that match paths or globs, compressed or not, and can follow them.",
	Doc:     doc,
	Codec:   "line",
	Batch:   true,
}, build)

type settings struct {
	Path     config.List[glob] `required:"true" desc:"The files to read. * ? [a-z] and {a,b} match within a name, and ** any number of folders."`
	Interval time.Duration     `default:"1" unit:"s" desc:"How often a stream looks for changes."`
}

type source struct {
	settings
	pathName      string // the variable
	arena         *event.Arena
	log           *slog.Logger
	hasCheckpoint bool
	// acknowledged is the position: what the checkpoint holds.
	acknowledged map[identity]bookmark
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	var err error
	if s.Interval == 0 {
		err = config.Wrongf("INTERVAL", "must be more than zero")
	}
	for _, pattern := range s.Path {
		setup.UsesPath(string(pattern))
	}
	return &source{
		settings: s, pathName: setup.Name("PATH"), arena: event.NewArena(setup.Limits), log: setup.Log,
		hasCheckpoint: setup.State() != nil, acknowledged: map[identity]bookmark{},
	}, err
}

func (s *source) Origin() string {
	return fmt.Sprint(slices.Sorted(slices.Values(s.Path)))
}

func (s *source) Restore(position json.RawMessage) error {
	var bookmarks []bookmark
	if json.Unmarshal(position, &bookmarks) != nil {
		return fmt.Errorf("%w: it holds no list of files", state.ErrDamaged)
	}
	for _, b := range bookmarks {
		s.acknowledged[b.identity] = b
	}
	return nil
}

func (s *source) Position() (json.RawMessage, error) {
	return json.Marshal(slices.SortedFunc(maps.Values(s.acknowledged), func(a, b bookmark) int { return a.compare(b.identity) }))
}

func (s *source) Connect(context.Context) error {
	_, err := list(s.Path)
	return config.Wrong(s.pathName, err)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	f := newFollower(s, out)
	defer f.close()
	for {
		if err := f.pass(ctx); err != nil || !out.Streams() {
			return err
		}
		if err := retry.Sleep(ctx, s.Interval); err != nil {
			return err
		}
	}
}
