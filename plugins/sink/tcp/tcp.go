// Package tcp is the sink that writes to a TCP port.
package tcp

import (
	"context"
	"errors"

	"github.com/numastash/numastash/pkg/client/socket"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "tcp",
	Summary:  "Writes events to a TCP port, with or without TLS.",
	Logstash: []logstash.Import{{Codec: "json", Renamed: map[string]string{"ssl_enabled": "tls", "ssl_enable": "tls"}, Rewrite: fromLogstash}},
}, build)

type settings struct {
	socket.Settings
	TLS bool `desc:"Whether to use TLS. The receiver's certificate is always checked."`
	codec.Encoding
}

type sink struct {
	*socket.Client
	encoder *codec.Encoder
	buffer  []byte
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, clientErr := s.NewClient(s.TLS, "TLS=true")
	encoder, err := setup.Encoder(s.Encoding, codec.ToStream)
	if err == nil {
		client.Header = encoder.Layout.Header
	}
	return &sink{Client: client, encoder: encoder}, errors.Join(clientErr, err)
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) (err error) {
	s.buffer = s.buffer[:0]
	for i, e := range batch.Events {
		if s.buffer, err = s.encoder.Append(s.buffer, e); err != nil {
			batch.Reject(i, err)
		}
	}
	return s.Send(ctx, s.buffer, batch.WarnOfLoss)
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	text, err := s.encoder.Append(nil, e)
	return node.Preview{node.Text: string(text)}, err
}

func fromLogstash(d *logstash.Draft) {
	d.Choose("mode", "client")
	socket.Import(d, d.Text("tls") == "true")
}
