// Package file is the sink that appends to files.
package file

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:    "file",
	Summary: "Appends events to files, whose paths may come from the events.",
	Doc:     doc,
}, build)

type settings struct {
	Path event.Template `required:"true" desc:"The file to append to. Missing folders are made."`
	codec.Encoding
}

type sink struct {
	settings
	spare []byte // a buffer of the last batch
}

// share is the part of a batch that goes to one file.
type share struct {
	data   []byte
	events []int
}

func build(s settings, _ *node.Setup) (node.Sink, error) {
	var err error
	if strings.HasSuffix(s.Path.String(), "/") {
		err = config.Wrongf("PATH", "%s is a folder: add a file's name", s.Path)
	}
	return &sink{settings: s}, errors.Join(err, s.Check())
}

func (s *sink) Write(_ context.Context, batch *node.Delivery) error {
	shares := map[string]*share{}
	for i, e := range batch.Events {
		path, err := s.Path.Resolve(e, asName)
		if err != nil {
			batch.Reject(i, fmt.Errorf("PATH: %w", err))
			continue
		}
		if shares[path] == nil {
			shares[path], s.spare = &share{data: s.spare[:0]}, nil
		}
		to := shares[path]
		to.data, to.events = s.Append(to.data, e), append(to.events, i)
	}
	for path, to := range shares {
		err := appendDurably(path, to.data, s.Codec != "raw")
		// No wait makes such a path usable.
		hopeless := errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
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

var nameEscaper = strings.NewReplacer("%", "%25", "/", "%2F", `\`, "%5C", "\x00", "%00", "\n", "%0A", "\r", "%0D")

// asName keeps a field's text inside one name of the path.
func asName(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.Repeat("%2E", len(text))
	}
	return nameEscaper.Replace(event.ValidText(text))
}
