// Package file is the source that reads files.
package file

import (
	"context"
	_ "embed"
	"errors"
	"os"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:    "file",
	Summary: "Reads the files that match paths or globs, compressed or not.",
	Doc:     doc,
	Codec:   "line",
	Batch:   true,
}, build)

type settings struct {
	Path config.List[glob] `required:"true" desc:"The files to read. * ? [a-z] and {a,b} match within a name, and ** any number of folders."`
}

type source struct {
	globs []glob
	arena *event.Arena
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	return &source{globs: s.Path, arena: event.NewArena(setup.Limits)}, nil
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	paths, err := list(s.globs)
	if err != nil {
		return config.Wrong("FILE_PATH", err)
	}
	for _, path := range paths {
		if err := s.readFile(ctx, path, out); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) readFile(ctx context.Context, path string, out *node.Output) error {
	input := node.Input{Name: path, Metadata: s.metadata(path)}
	file, err := os.Open(path)
	if err != nil {
		return out.Fail(input, err)
	}
	input.Reader = file
	_, err = out.Decode(ctx, input)
	return errors.Join(err, file.Close())
}

func (s *source) metadata(path string) *event.Value {
	s.arena.Recycle()
	metadata, file := s.arena.NewObject(), s.arena.NewObject()
	file.Put("path", s.arena.NewString(path))
	metadata.Put("file", file)
	return metadata
}
