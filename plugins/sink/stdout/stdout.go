// Package stdout is the sink that writes to standard output.
package stdout

import (
	"context"
	"io"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "stdout",
	Summary:  "Writes events to standard output.",
	Logstash: []logstash.Import{{Codec: "rubydebug"}},
}, build)

type sink struct {
	encoder *codec.Encoder
	output  io.Writer
	header  string // until it is written
	buffer  []byte
}

func build(encoding codec.Encoding, setup *node.Setup) (node.Sink, error) {
	encoder, err := setup.Encoder(encoding, codec.ToStream)
	if err != nil {
		return nil, err
	}
	return &sink{encoder: encoder, output: setup.Stdout, header: encoder.Layout.Header}, nil
}

func (s *sink) Write(_ context.Context, batch *node.Delivery) (err error) {
	s.buffer = append(s.buffer[:0], s.header...)
	for i, e := range batch.Events {
		if s.buffer, err = s.encoder.Append(s.buffer, e); err != nil {
			batch.Reject(i, err)
		}
	}
	if err = durable.Append(s.output, s.buffer); err == nil {
		s.header = ""
	}
	return err
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	text, err := s.encoder.Append(nil, e)
	return node.Preview{node.Text: string(text)}, err
}
