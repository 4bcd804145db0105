// Package stdout is the sink that writes to standard output.
package stdout

import (
	"context"
	_ "embed"
	"io"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:    "stdout",
	Summary: "Writes events to standard output.",
	Doc:     doc,
}, build)

type sink struct {
	encoding codec.Encoding
	output   io.Writer
	buffer   []byte
}

func build(encoding codec.Encoding, setup *node.Setup) (node.Sink, error) {
	return &sink{encoding: encoding, output: setup.Stdout}, encoding.Check()
}

func (s *sink) Write(_ context.Context, batch *node.Delivery) error {
	s.buffer = s.buffer[:0]
	for _, e := range batch.Events {
		s.buffer = s.encoding.Append(s.buffer, e)
	}
	_, err := s.output.Write(s.buffer)
	return err
}
