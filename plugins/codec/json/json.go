// Package json is the codec of JSON.
package json

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:       "json",
	Summary:    "Makes an event of each JSON value.",
	Logstash:   []logstash.Import{{Rewrite: parsesJSON}, {Name: "json_lines", Rewrite: rewriteLines}},
	FailureTag: event.JSONParseFailure,
	Parses:     true,
}, func(struct{}, *node.Setup) (codec.Format, error) { return codec.JSONValues(), nil })

// Encoder is the definition for sinks.
var Encoder = node.DefineEncoder(node.Info{
	Name:     "json",
	Summary:  "Writes a line of JSON for each event.",
	Logstash: []logstash.Import{{Name: "json_lines"}, {Name: "rubydebug", Rewrite: rewriteRubyDebug}},
}, newEncoder)

func newEncoder(_ struct{}, setup *node.Setup) (*codec.Encoder, error) {
	layout := codec.Layout{Extension: ".json", ContentType: "application/x-ndjson"}
	if setup.Destination == codec.ToMessages {
		layout.ContentType = "application/json"
	}
	return &codec.Encoder{Encode: appendLine, LineEnd: "\n", Layout: layout, KeepsNothing: true}, nil
}

func appendLine(dst []byte, e *event.Event) ([]byte, error) {
	e.Normalize()
	return codec.AppendPayload(dst, e)
}

func parsesJSON(d *logstash.Draft) {
	d.ParsesJSON = true
}

func rewriteLines(d *logstash.Draft) {
	parsesJSON(d)
	if d.UsesECS() {
		d.Default("keep_original", "false")
	}
}

func rewriteRubyDebug(d *logstash.Draft) {
	if d.TakeBool("metadata") {
		d.Default("codec", "debug")
	} else {
		d.Note("events are written as JSON lines; CODEC=debug gives a field a line, but shows @metadata too")
	}
}
