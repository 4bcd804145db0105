// Package raw is the codec that leaves bytes as they are.
package raw

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/node"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:    "raw",
	Summary: "Makes one payload of the whole input.",
}, func(struct{}, *node.Setup) (codec.Format, error) { return codec.Whole(codec.Payload), nil })

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:    "raw",
	Summary: "Writes the payloads' bytes, with nothing between them.",
}, newEncoder)

func newEncoder(struct{}, *node.Setup) (*codec.Encoder, error) {
	return &codec.Encoder{Encode: codec.AppendPayload, Layout: codec.Layout{Extension: ".bin", ContentType: "application/octet-stream"}}, nil
}
