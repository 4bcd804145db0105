// Package syslog is the source that receives syslog over UDP, TCP and TLS.
package syslog

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/syslog"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "syslog",
	Summary:  "Receives and parses syslog messages over UDP, TCP or TLS.",
	Logstash: fromLogstash,
	Codec:    "plain",
	Listens:  true,
}, build)

type settings struct {
	listen.Bind
	Port     int    `default:"514" desc:"The port, for UDP and for TCP."`
	Protocol string `oneof:"both,tcp,udp" desc:"What to listen for. The default is both, or with TLS only tcp."`
	syslog.Settings
	SyslogField event.Ref `default:"message" desc:"The field that holds the message once the codec has read it."`
	GrokPattern string    `desc:"A grok pattern to use in place of the parser, for a sender with a format of its own."`
	ServiceType string    `default:"system" desc:"The field [service][type], under the Elastic Common Schema."`
	listen.Frames
	listen.TCPSettings
	listen.UDPSettings
}

type source struct {
	listen.Sockets
	parser parser
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	var tcpErr, udpErr error
	parser, err := newParser(&s, setup)
	built := &source{parser: parser}
	if s.Protocol != "udp" {
		built.TCP, tcpErr = listen.NewTCP(s.Bind, s.Port, s.TCPSettings, setup)
	}
	switch {
	case s.Protocol == "udp" && s.UsesTLS():
		udpErr = config.Wrongf("PROTOCOL", "udp has no TLS")
	case s.Protocol != "tcp" && (s.Protocol != "" || !s.UsesTLS()):
		built.UDP, udpErr = listen.NewUDP(s.Bind, s.Port, s.UDPSettings, setup)
	}
	s.Limit(setup)
	setup.Traits.Tags, setup.Traits.KeepsNothing = node.Tags{parseFailure}, true
	setup.Traits.Listener.CannotResend = true
	setup.Traits.Listener.EnrichSample = func(e *event.Event) { parser.enrich(e, listen.SampleSender) }
	return built, errors.Join(err, tcpErr, udpErr)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	servers, ctx := errgroup.WithContext(ctx)
	if s.TCP != nil {
		servers.Go(func() error { return s.TCP.Serve(ctx, out, s.readConnection) })
	}
	if s.UDP != nil {
		parser := s.parser
		servers.Go(func() error { return s.UDP.Serve(ctx, out, parser.enrich, listen.QueueDatagram) })
	}
	return servers.Wait()
}

func (s *source) readConnection(c *listen.Conn) error {
	parser := s.parser
	c.Out.Enrich = func(e *event.Event) { parser.enrich(e, c.Sender) }
	return c.Frames(nextFrame, func(frame []byte) error { return c.Out.Queue(event.Message{Payload: frame}) })
}
