// Package line is the codec of lines of text.
package line

import (
	"cmp"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:     "line",
	Summary:  "Makes a message of each line.",
	Logstash: []logstash.Import{{Name: "gzip_lines", Instead: "use line, since gzip is recognised"}},
}, newFormat)

func newFormat(struct{}, *node.Setup) (codec.Format, error) {
	format := codec.Lines(codec.Text)
	format.KeepsNothing = true
	return format, nil
}

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:     "line",
	Summary:  "Writes a line of text for each event.",
	Logstash: []logstash.Import{{Rewrite: (*logstash.Draft).WriteText}},
}, newEncoder)

type settings struct {
	codec.TextFormat
	Delimiter string `desc:"What ends each event; \\n, \\r, \\t and \\0 are read as escapes. The default is a line feed."`
}

func newEncoder(s settings, setup *node.Setup) (*codec.Encoder, error) {
	if setup.Destination != codec.ToMessages {
		return s.Encoder(cmp.Or(config.Unescape(s.Delimiter), "\n")), nil
	}
	if s.Delimiter != "" {
		return nil, config.Wrongf("DELIMITER", "has no use here, where each event is a message of its own")
	}
	return s.Encoder(""), nil
}
