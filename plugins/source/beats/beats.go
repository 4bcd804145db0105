// Package beats is the source that receives from Filebeat, Elastic Agent and other senders of the Lumberjack protocol.
package beats

import (
	"context"
	"errors"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:        "beats",
	Summary:     "Receives events from Filebeat, the other Beats and Elastic Agent, and acknowledges them once they are safe.",
	Logstash:    fromLogstash,
	Codec:       plainCodec,
	Listens:     true,
	PacedByAcks: true,
}, build)

type settings struct {
	listen.Bind
	Port                    int                 `default:"5044" desc:"The port."`
	Enrich                  config.List[string] `default:"[source_metadata, codec_metadata]" desc:"What is added to each event: any of source_metadata, codec_metadata and ssl_peer_metadata, or all, or none."`
	IncludeCodecTag         bool                `default:"true" desc:"Whether codec_metadata includes a tag such as beats_input_codec_plain_applied."`
	ClientInactivityTimeout time.Duration       `default:"60" unit:"s" desc:"A connection that sends nothing for so long is closed, once all its events are acknowledged. With 0 it stays open."`
	node.ECS
	MaxFrameBytes    int `default:"16777216" min:"1" desc:"The longest event, as the shipper's JSON. A longer one is passed over, and a _sourcefailure event has its start."`
	MaxUnpackedBytes int `default:"268435456" min:"1" desc:"The largest size of one compressed batch once it is unpacked. Above it, the events so far are acknowledged and the connection is closed."`
	listen.TCPSettings
}

type source struct {
	*listen.TCP
	limits
	enrichment  enrichment
	idleTimeout time.Duration
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	server, badServer := listen.NewTCP(s.Bind, s.Port, s.TCPSettings, setup)
	enrichment, badEnrichment := newEnrichment(&s, setup)
	var errs config.Checks
	errs.WrongIf(enrichment.codec == "multiline", "CODEC", "each event comes alone, so have the shipper join the lines")
	errs.WrongIf(setup.Given("CHARSET"), "CHARSET", "shippers send UTF-8, so set the encoding in the shipper")
	listen.Frames{MaxFrameBytes: s.MaxFrameBytes}.Limit(setup)
	setup.Traits.Tags = node.Tags{rawTag, enrichment.codecTag}
	setup.Traits.Listener.EnrichSample = enrichment.addToSample
	return &source{
		TCP: server, enrichment: enrichment, idleTimeout: s.ClientInactivityTimeout,
		limits: limits{s.MaxFrameBytes, s.MaxUnpackedBytes, setup.Name("MAX_FRAME_BYTES"), setup.Name("MAX_UNPACKED_BYTES")},
	}, errors.Join(badServer, badEnrichment, errors.Join(errs...))
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	turns := make(chan struct{}, maxTurns)
	return s.Serve(ctx, out, func(c *listen.Conn) error {
		c.IdleTimeout = s.idleTimeout
		input := &turnReader{conn: c, turns: turns}
		return serve(c, input, newFrameReader(input, s.limits, newShipper(c, &s.enrichment, out.Decoder().Limits).queue))
	})
}
