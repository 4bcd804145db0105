// Package file is the sink that appends to files.
package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "file",
	Summary:  "Appends events to files, whose paths may come from the events.",
	Logstash: fromLogstash,
}, build)

type settings struct {
	Path event.Template `required:"true" desc:"The file to append to. Missing folders are made."`
	codec.Encoding
}

type sink struct {
	path    event.Template
	encoder *codec.Encoder
	// store returns when events are on the disk.
	store func(path string, events []byte) error
	spare []byte // a buffer of the last batch
}

// share is the part of a batch that goes to one file.
type share struct {
	path   string
	data   []byte
	events []int
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	setup.UsesPath(s.Path.String())
	encoder, err := setup.Encoder(s.Encoding, codec.ToFiles)
	if strings.HasSuffix(s.Path.String(), "/") {
		err = errors.Join(config.Wrongf("PATH", "%s is a folder: add a file's name", s.Path), err)
	}
	if err != nil {
		return nil, err
	}
	setup.Traits.KeepsNothing = encoder.KeepsNothing
	store := (&appender{header: encoder.Layout.Header, lineEnd: encoder.LineEnd, headed: map[string]bool{}}).append
	if encoder.Layout.MakesWholeFiles() {
		store = (&wholeFiles{layout: encoder.Layout}).write
	}
	return &sink{path: s.Path, encoder: encoder, store: store}, nil
}

func (s *sink) Write(_ context.Context, batch *node.Delivery) error {
	var shares []*share
	var to *share
	s.spare = slices.Grow(s.spare[:0], batch.PayloadBytes()+batch.Len()*len(s.encoder.LineEnd))
	byPath := map[string]*share{}
	for i, e := range batch.Events {
		path, err := s.pathOf(e)
		if err != nil {
			batch.Reject(i, err)
			continue
		}
		if to == nil || to.path != path {
			to = byPath[path]
		}
		if to == nil || s.encoder.Layout.Whole {
			to, s.spare = &share{path: path, data: s.spare[:0]}, nil
			if len(shares) == 0 { // mostly the only one
				to.events = make([]int, 0, batch.Len())
			}
			shares, byPath[path] = append(shares, to), to
		}
		if to.data, err = s.encoder.Append(to.data, e); err != nil {
			batch.Reject(i, err)
			continue
		}
		to.events = append(to.events, i)
	}
	for _, to := range shares {
		if len(to.events) == 0 {
			continue
		}
		err := s.store(to.path, to.data)
		// No wait makes such a path usable.
		hopeless := errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR) || errors.Is(err, errOtherHeader)
		for _, i := range to.events {
			if hopeless {
				batch.Reject(i, err)
			} else if err != nil {
				batch.Retry(i, err)
			}
		}
		s.spare = to.data
	}
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	path, err := s.pathOf(e)
	if err != nil {
		return nil, err
	}
	text, err := s.encoder.Append(nil, e)
	return node.Preview{"path": path, node.Text: string(text)}, err
}

func (s *sink) pathOf(e *event.Event) (string, error) {
	path, err := s.path.Resolve(e, event.EscapeName)
	if err != nil {
		return "", fmt.Errorf("PATH: %w", err)
	}
	return path, nil
}

// wholeFiles makes a new file for each batch, in a format that cannot be appended to.
type wholeFiles struct {
	layout codec.Layout
	names  codec.Names
}

func (w *wholeFiles) write(path string, events []byte) error {
	content, err := w.layout.File(events)
	if err != nil {
		return err
	}
	return durable.WriteFile(w.names.Next(strings.TrimSuffix(path, w.layout.Extension), w.layout.Extension), content, 0o640)
}

var fromLogstash = []logstash.Import{
	{Codec: "json_lines", Destination: "path", Rewrite: rewrite},
	{Name: "csv", Renamed: map[string]string{"fields": "csv_columns"}, Destination: "path", Rewrite: rewriteCSV},
}

func rewrite(d *logstash.Draft) {
	d.Ignore("every batch is synced to the disk", "flush_interval", "stale_cleanup_interval")
	d.Choose("write_behavior", "append")
	d.Choose("create_if_deleted", "true")
	d.Choose("gzip", "false")
}

func rewriteCSV(d *logstash.Draft) {
	d.Default("codec", "csv")
	d.Note("each file starts with a header")
	rewrite(d)
}
