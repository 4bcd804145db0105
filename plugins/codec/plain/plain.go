// Package plain is the codec of whole texts.
package plain

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:    "plain",
	Summary: "Makes one message of the whole input.",
}, func(struct{}, *node.Setup) (codec.Format, error) { return codec.Whole(codec.Text), nil })

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:     "plain",
	Summary:  "Writes a text for each event, with nothing after it.",
	Logstash: []logstash.Import{{Rewrite: (*logstash.Draft).WriteText}},
}, func(s codec.TextFormat, _ *node.Setup) (*codec.Encoder, error) { return s.Encoder(""), nil })
