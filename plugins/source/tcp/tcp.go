// Package tcp is the source that reads whatever connects to a port.
package tcp

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "tcp",
	Summary:  "Reads lines, JSON or any other codec's input from TCP or TLS connections.",
	Logstash: fromLogstash,
	Codec:    "line",
	Listens:  true,
}, build)

type settings struct {
	listen.Bind
	Port int `required:"true" desc:"The port."`
	node.ECS
	listen.Frames
	listen.TCPSettings
}

// senderFields are where the sender is written.
type senderFields struct {
	name, ip, port, subject event.Ref
}

var (
	legacyFields = senderFields{event.Path("host"), event.Path("@metadata", "ip_address"), event.Path("port"), event.Path("sslsubject")}
	ecsFields    = senderFields{ecsField("source", "name"), ecsField("source", "ip"), ecsField("source", "port"), ecsField("tls", "client", "subject")}
)

func ecsField(keys ...string) event.Ref {
	return event.Path("@metadata", "input", "tcp").Join(event.Path(keys...))
}

type source struct {
	*listen.TCP
	fields senderFields
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	server, err := listen.NewTCP(s.Bind, s.Port, s.TCPSettings, setup)
	built := &source{server, legacyFields}
	if s.UsesECS(setup) {
		built.fields = ecsFields
	}
	s.Limit(setup)
	setup.Traits.Listener.CannotResend = true
	setup.Traits.Listener.EnrichSample = built.fields.of(listen.SampleSender)
	return built, err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	return s.Serve(ctx, out, func(c *listen.Conn) error {
		c.Out.Enrich = s.fields.of(c.Sender)
		return c.Decode()
	})
}

func (f senderFields) of(sender listen.Sender) func(*event.Event) {
	return func(e *event.Event) {
		listen.SetDefault(e, f.name, e.NewString(sender.IP))
		listen.SetDefault(e, f.ip, e.NewString(sender.IP))
		listen.SetDefault(e, f.port, e.NewInt(int64(sender.Port)))
		if sender.Subject != "" {
			_ = e.Set(f.subject, e.NewString(sender.Subject)) // over any that the sender claims; nothing stands above it
		}
	}
}
