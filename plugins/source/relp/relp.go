// Package relp is the source that receives from rsyslog and other senders of the Reliable Event Logging Protocol.
package relp

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:        "relp",
	Summary:     "Receives messages from rsyslog over RELP, and acknowledges them once they are safe.",
	Logstash:    []logstash.Import{{Codec: "plain", Rewrite: fromLogstash}},
	Codec:       "plain",
	Listens:     true,
	PacedByAcks: true,
}, build)

type settings struct {
	listen.Bind
	Port int `required:"true" desc:"The port."`
	listen.Frames
	listen.TCPSettings
}

type source struct {
	*listen.TCP
	limit frameLimit
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	server, err := listen.NewTCP(s.Bind, s.Port, s.TCPSettings, setup)
	s.Limit(setup)
	setup.Traits.Listener.EnrichSample = addSender(listen.SampleSender)
	return &source{server, frameLimit{s.MaxFrameBytes, setup.Name("MAX_FRAME_BYTES")}}, err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	return s.Serve(ctx, out, func(c *listen.Conn) error {
		c.Out.Enrich = addSender(c.Sender)
		return serve(c, s.limit)
	})
}

// addSender writes over what the sender claims of itself, as Logstash does.
func addSender(sender listen.Sender) func(*event.Event) {
	address := sender.String()
	return func(e *event.Event) {
		e.Root().Put("host", e.NewString(address))
		if sender.Subject != "" {
			e.Root().Put("sslsubject", e.NewString(sender.Subject))
		}
	}
}

func fromLogstash(d *logstash.Draft) {
	d.Rename("ssl_cacert", "ssl_certificate_authorities")
	listen.Import(d, true)
}
