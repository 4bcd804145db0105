// Package whole is the codec for payloads that are files already.
package whole

import (
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:    "whole",
	Summary: "Writes each payload as a file or object of its own.",
}, build)

type settings struct {
	Extension string `desc:"What ends the name of each file, such as .parquet."`
}

func build(s settings, _ *node.Setup) (*codec.Encoder, error) {
	extension := "." + strings.TrimPrefix(s.Extension, ".")
	encoder := &codec.Encoder{Encode: codec.AppendPayload, Layout: codec.Layout{Extension: extension, ContentType: "application/octet-stream", Whole: true}}
	if extension == "." || event.EscapeName(extension) != extension {
		return encoder, config.Wrongf("EXTENSION", "must end the files' names for the codec whole, as .parquet does")
	}
	return encoder, nil
}
