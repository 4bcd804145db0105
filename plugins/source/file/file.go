// Package file is the source that reads files, and follows them as they grow.
package file

import (
	"context"
	"log/slog"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "file",
	Summary:  "Reads the files that match paths or globs, compressed or not, and can follow them.",
	Logstash: fromLogstash,
	Codec:    "line",
	Batch:    true,
}, build)

type settings struct {
	Path          config.List[glob] `required:"true" desc:"The files to read. * ? [a-z] and {a,b} match within a name, and ** any number of folders."`
	Exclude       config.List[glob] `desc:"Files to leave out. A glob without a slash is matched against a file's name, and one with a slash against its whole path."`
	StartPosition string            `default:"beginning" oneof:"beginning,end" desc:"With end, the lines that exist at the first start are skipped. Files that appear later are read from their beginning."`
	IgnoreOlder   time.Duration     `unit:"s" desc:"A file that has not changed for this long when it is found is skipped. Lines that are added later are read."`
	Interval      time.Duration     `default:"1" unit:"s" desc:"How often a streaming source looks for changes."`
	Olddir        string            `desc:"The folder into which logs are rotated, as logrotate's olddir. Without it, the folders directly within a log's own are searched."`
	node.ECS
}

type source struct {
	settings
	pathName            string // the variable
	arena               *event.Arena
	log                 *slog.Logger
	hasCheckpoint       bool
	isRestored, isSaved bool
	rotatedAtStart      map[entry]bool
	// These are the position: what the checkpoint holds.
	since        int64
	acknowledged map[int]fileOffset // by the followed file's serial
	atStart      []fileOffset
	versions     versions
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	var err error
	if s.Interval == 0 {
		err = config.Wrongf("INTERVAL", "must be more than zero")
	}
	for _, pattern := range s.Path {
		setup.UsesPath(string(pattern))
	}
	return &source{
		settings: s, pathName: setup.Name("PATH"), arena: event.NewArena(setup.Limits), log: setup.Log,
		hasCheckpoint: setup.State() != nil, since: time.Now().UnixNano(), acknowledged: map[int]fileOffset{},
	}, err
}

func (s *source) Connect(context.Context) error {
	_, err := list(s.Path)
	return config.Wrong(s.pathName, err)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	f := newFollower(s, out)
	defer f.close()
	if out.Streams() {
		return f.readUnbounded(ctx)
	}
	return f.readBounded(ctx)
}
