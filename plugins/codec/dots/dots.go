// Package dots is the codec that shows how fast events come.
package dots

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:    "dots",
	Summary: "Writes a dot for each event, and nothing of the event itself.",
}, func(struct{}, *node.Setup) (*codec.Encoder, error) {
	return &codec.Encoder{Encode: appendDot, Layout: codec.TextLayout()}, nil
})

func appendDot(dst []byte, _ *event.Event) ([]byte, error) {
	return append(dst, '.'), nil
}
