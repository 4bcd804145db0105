// Package udp is the source that receives datagrams.
package udp

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "udp",
	Summary:  "Reads each UDP datagram with a codec.",
	Logstash: fromLogstash,
	Codec:    "plain",
	Listens:  true,
}, build)

type settings struct {
	listen.Bind
	Port              int       `required:"true" desc:"The port."`
	SourceIPFieldname event.Ref `desc:"The field for the sender's address. The default is host, or [host][ip] under the Elastic Common Schema."`
	node.ECS
	listen.UDPSettings
}

type source struct {
	*listen.UDP
	senderField event.Ref
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	server, err := listen.NewUDP(s.Bind, s.Port, s.UDPSettings, setup)
	built := &source{server, s.SourceIPFieldname}
	switch {
	case !s.SourceIPFieldname.IsZero():
	case s.UsesECS(setup):
		built.senderField = event.Path("host", "ip")
	default:
		built.senderField = event.Path("host")
	}
	setup.Traits.Listener.EnrichSample = func(e *event.Event) { built.enrich(e, listen.SampleSender) }
	return built, err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	return s.Serve(ctx, out, s.enrich, listen.QueueDatagram)
}

func (s *source) enrich(e *event.Event, from listen.Sender) {
	listen.SetDefault(e, s.senderField, e.NewString(from.IP))
}
