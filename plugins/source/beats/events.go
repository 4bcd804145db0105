package beats

import (
	"cmp"
	"crypto/tls"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
)

const (
	plainCodec = "plain"
	rawCodec   = "raw"
	// rawTag marks an event without a message, such as a metric.
	rawTag = "beats_input_raw_event"
)

// senderFields are where the sender is written.
type senderFields struct {
	ip, subject, protocol, cipher event.Ref
}

var (
	tlsPeerField  = event.Path("@metadata", "tls_peer")
	originalField = event.Path("event", "original")
	legacyFields  = senderFields{
		event.Path("@metadata", "ip_address"),
		tlsPeerField.Join(event.Path("subject")), tlsPeerField.Join(event.Path("protocol")), tlsPeerField.Join(event.Path("cipher_suite")),
	}
	ecsFields = senderFields{ecsField("host", "ip"), ecsField("tls", "client", "subject"), ecsField("tls", "version_protocol"), ecsField("tls", "cipher")}
)

func ecsField(keys ...string) event.Ref {
	return event.Path("@metadata", "input", "beats").Join(event.Path(keys...))
}

// enrichment is what the source adds to a shipper's events.
type enrichment struct {
	fields                                       senderFields
	codec, codecTag                              string
	addsSender, addsPeer, addsTag, keepsOriginal bool
}

func newEnrichment(s *settings, setup *node.Setup) (enrichment, error) {
	has := func(name string) bool { return slices.Contains(s.Enrich, name) || slices.Contains(s.Enrich, "all") }
	codecName := cmp.Or(strings.ToLower(strings.TrimSpace(setup.Variables().Get(setup.Name("CODEC")))), plainCodec)
	en := enrichment{
		fields: legacyFields, codec: codecName, codecTag: "beats_input_codec_" + codecName + "_applied",
		addsSender: has("source_metadata"), addsPeer: has("ssl_peer_metadata") && s.TLSCaFile != "", addsTag: has("codec_metadata") && s.IncludeCodecTag,
	}
	if s.UsesECS(setup) {
		en.fields, en.keepsOriginal = ecsFields, has("codec_metadata")
	}
	for _, name := range s.Enrich {
		if !slices.Contains([]string{"source_metadata", "codec_metadata", "ssl_peer_metadata", "all", "none"}, name) {
			return en, config.Wrongf("ENRICH", "takes source_metadata, codec_metadata, ssl_peer_metadata, all or none, not %q", name)
		}
	}
	return en, nil
}

// addCodec gets the message that the codec has read, or nil.
func (en *enrichment) addCodec(e *event.Event, message *event.Value) {
	if en.keepsOriginal && message != nil {
		listen.SetDefault(e, originalField, message)
	}
	switch {
	case !en.addsTag:
	case message == nil:
		e.AddTag(rawTag)
	default:
		e.AddTag(en.codecTag)
	}
}

func (en *enrichment) addToSample(e *event.Event) {
	en.addCodec(e, e.Clone(e.Root().Field("message")))
	if en.addsSender {
		_ = e.Set(en.fields.ip, e.NewString(listen.SampleSender.IP)) // nothing stands above it
	}
}

// shipper makes the events of one connection.
type shipper struct {
	*enrichment
	conn  *listen.Conn
	name  string
	tls   tls.ConnectionState
	arena *event.Arena
	// While the codec reads a message, envelope has the other fields that came with it.
	envelope, message *event.Value
	isDecoded         bool
}

func newShipper(c *listen.Conn, en *enrichment, limits event.Limits) *shipper {
	s := &shipper{enrichment: en, conn: c, name: c.Sender.String(), arena: event.NewArena(limits)}
	if secured, usesTLS := c.Conn.(*tls.Conn); usesTLS {
		s.tls = secured.ConnectionState()
	}
	c.Out.Enrich = s.enrich
	return s
}

func (s *shipper) queue(frame codec.Record) error {
	switch {
	case frame.Failure != "", s.codec == plainCodec:
	case s.codec == rawCodec:
		frame.Form = codec.Payload
	default:
		if err := s.decodeMessage(frame.Data); err != nil || s.isDecoded {
			return err
		}
	}
	return s.conn.Out.QueueRecord(s.name, frame)
}

func (s *shipper) decodeMessage(frame []byte) error {
	s.arena.Recycle()
	envelope, _ := s.arena.ParseBytes(frame) // what is no JSON is tagged later
	s.message, s.isDecoded = messageOf(envelope), false
	if s.message.Text() == "" {
		return nil
	}
	envelope.Delete("message")
	s.envelope = envelope
	defer func() { s.envelope = nil }()
	return s.conn.Out.Queue(event.Message{Payload: []byte(s.message.Text())})
}

// messageOf takes the field line for the message, as the forwarders before Filebeat named it.
func messageOf(fields *event.Value) *event.Value {
	if message := fields.Field("message"); message.Kind() > event.Null {
		return message
	}
	if fields.Field("line").Kind() <= event.Null {
		return nil
	}
	fields.Put("message", fields.Delete("line"))
	return fields.Field("message")
}

func (s *shipper) enrich(e *event.Event) {
	switch {
	case s.envelope != nil:
		s.isDecoded = true
		takeMetadata(e)
		s.addEnvelope(e)
		takeMetadata(e)
		s.addCodec(e, e.Adopt(s.message))
	case listen.RequireObject(e, "beats"):
		takeMetadata(e)
		s.addCodec(e, e.Clone(messageOf(e.Root())))
	}
	s.addSender(e)
}

// addEnvelope lets the shipper's fields win, but merges two objects, and keeps the tags of both.
func (s *shipper) addEnvelope(e *event.Event) {
	for name, value := range s.envelope.Fields() {
		decoded, value := e.Root().Field(name), e.Adopt(value)
		switch {
		case name == "tags" && value.Kind() == event.Array && decoded.Kind() == event.Array:
			for _, tag := range value.Elements() {
				decoded.Append(tag)
			}
		case value.Kind() == event.Object && decoded.Kind() == event.Object:
			putAll(decoded, value)
		default:
			e.Root().Put(name, value)
		}
	}
}

func takeMetadata(e *event.Event) {
	if e.Root().Field("@metadata").Kind() == event.Object {
		putAll(e.Metadata(), e.Root().Delete("@metadata"))
	}
}

func putAll(into, from *event.Value) {
	for name, value := range from.Fields() {
		into.Put(name, value)
	}
}

// addSender writes over what the sender claims of itself.
func (s *shipper) addSender(e *event.Event) {
	set := func(field event.Ref, text string) {
		_ = e.Set(field, e.NewString(text)) // it fails only where the shipper has put a text above it
	}
	if s.addsSender {
		set(s.fields.ip, s.conn.Sender.IP)
	}
	if !s.addsPeer {
		return
	}
	peer := e.NewObject()
	e.Metadata().Put("tls_peer", peer)
	if len(s.tls.PeerCertificates) == 0 {
		e.Remove(s.fields.subject)
		peer.Put("status", e.NewString("unverified"))
		return
	}
	peer.Put("status", e.NewString("verified"))
	set(s.fields.protocol, strings.Replace(tls.VersionName(s.tls.Version), " ", "v", 1))
	set(s.fields.subject, s.conn.Sender.Subject)
	set(s.fields.cipher, tls.CipherSuiteName(s.tls.CipherSuite))
}
