// Package gelf is the source that receives the Graylog Extended Log Format.
package gelf

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "gelf",
	Summary:  "Receives GELF messages, as Docker and many logging libraries send them, over UDP, TCP or TLS.",
	Logstash: fromLogstash,
	Codec:    "json",
	Listens:  true,
}, build)

type settings struct {
	listen.Bind
	Port    int  `default:"12201" desc:"The port."`
	UseUDP  bool `default:"true" desc:"Whether to listen for UDP."`
	UseTCP  bool `default:"false" desc:"Whether to listen for TCP."`
	PortUDP int  `desc:"Another port for UDP."`
	PortTCP int  `desc:"Another port for TCP."`
	fieldSettings
	MaxUnfinishedBytes int `default:"33554432" min:"1" desc:"How much memory one replica fills with messages that still lack a chunk. Past it, the older ones are dropped and counted."`
	listen.Frames
	listen.TCPSettings
	listen.UDPSettings
}

type source struct {
	listen.Sockets
	fieldSettings
	maxUnfinishedBytes int
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	var tcpErr, udpErr error
	built := &source{fieldSettings: s.fieldSettings, maxUnfinishedBytes: s.MaxUnfinishedBytes}
	if s.UseTCP {
		built.TCP, tcpErr = listen.NewTCP(s.Bind, cmp.Or(s.PortTCP, s.Port), s.TCPSettings, setup)
	}
	if s.UseUDP {
		built.UDP, udpErr = listen.NewUDP(s.Bind, cmp.Or(s.PortUDP, s.Port), s.UDPSettings, setup)
	}
	var errs config.Checks
	errs.WrongIf(!s.UseTCP && !s.UseUDP, "USE_UDP", "or USE_TCP must be true")
	errs.WrongIf(s.UsesTLS() && s.UseUDP, "TLS_CERT_FILE", "needs USE_TCP=true and USE_UDP=false, since UDP has no TLS")
	for _, option := range []string{"CODEC", "CHARSET"} {
		errs.WrongIf(setup.Given(option), option, "has no use here, since GELF is always JSON in UTF-8")
	}
	s.Limit(setup)
	setup.Traits.Listener.CannotResend = true
	setup.Traits.Listener.EnrichSample = func(e *event.Event) { s.enrich(e, listen.SampleSender) }
	return built, errors.Join(tcpErr, udpErr, errors.Join(errs...))
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	servers, ctx := errgroup.WithContext(ctx)
	if s.TCP != nil {
		servers.Go(func() error { return s.TCP.Serve(ctx, out, s.readConnection) })
	}
	if s.UDP != nil {
		servers.Go(func() error { return s.readDatagrams(ctx, out) })
	}
	return servers.Wait()
}

func (s *source) readConnection(c *listen.Conn) error {
	c.Out.Enrich = func(e *event.Event) { s.enrich(e, c.Sender) }
	sender := c.Sender.String()
	return c.Frames(nextFrame, func(frame []byte) error {
		if len(bytes.TrimSpace(frame)) == 0 {
			return nil
		}
		return c.Out.QueueRecord(sender, codec.Record{Data: frame, Form: codec.JSON})
	})
}

func nextFrame(w *codec.Window) codec.Record {
	w.Ends = "\x00"
	return w.NextLine(codec.JSON)
}

func (s *source) readDatagrams(ctx context.Context, out *node.Output) error {
	reader := newDatagramReader(out.Decoder(), s.maxUnfinishedBytes, out.CountLost)
	defer reader.chunks.dropAll()
	s.UDP.EachSecond = reader.chunks.tick
	return s.UDP.Serve(ctx, out, s.enrich, func(out *node.Output, from listen.Sender, datagram []byte) error {
		if record := reader.read(from.IP, datagram); len(record.Data) > 0 || record.Failure != "" {
			return out.QueueRecord(from.IP, record)
		}
		return nil
	})
}

var fromLogstash = []logstash.Import{{
	Rewrite: func(d *logstash.Draft) {
		listen.Import(d, false)
		d.Ignore("Logstash does not use it either", "codec")
	},
}}
