// Package file is the source that reads files, and follows them as they grow.
package file

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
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
	Path     config.List[glob] `required:"true" desc:"The files to read. * ? [a-z] and {a,b} match within a name, and ** any number of folders."`
	Interval time.Duration     `default:"1" unit:"s" desc:"How often an unbounded source looks for changes."`
	Olddir   string            `desc:"The folder into which logs are rotated, as logrotate's olddir. Without it, the folders directly within a log's own are searched."`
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

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"stat_interval": "interval"},
	Codec:   "line",
	Fields: []logstash.Field{
		{Name: "[host]", ECSName: "[host][name]", Value: logstash.PodName},
		{Name: "[path]", ECSName: "[log][file][path]", Value: "%{[@metadata][file][path]}"},
		{Name: "[@metadata][path]", Value: "%{[@metadata][file][path]}"},
		{Name: "[@metadata][host]", Value: logstash.PodName},
	},
	Rewrite: rewrite,
}}

func rewrite(d *logstash.Draft) {
	d.Note("on a cluster, mount the files")
	d.Ignore("new files are found at every look", "discover_interval")
	d.Ignore("files are read one after another", "max_open_files", "close_older", "file_chunk_size", "file_chunk_count")
	d.Ignore("the checkpoint looks after itself", "sincedb_clean_after", "sincedb_write_interval")
	d.Unsupported("narrow the globs of path", "exclude", "ignore_older")
	if o := d.Find("interval"); o != nil {
		o.Value.Text = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "sec", "s").Replace(o.Value.Text)
	}
	start := d.Choose("start_position", "end", "beginning")
	exits := d.TakeBool("exit_after_read")
	if d.Choose("mode", "tail", "read") == "read" {
		d.Note("no file is deleted or logged once it is read")
		d.Take("file_completed_action")
		d.Take("file_completed_log_path")
	} else if start == "end" {
		d.Note("at the first start, files are read from their beginning; Logstash would skip what they hold by then")
	}
	if exits {
		d.Default("mode", "batch")
	}
	d.Default("mode", "streaming")
	d.KeepSincedb()
}
