package json

import "github.com/numastash/numastash/pkg/lang/logstash"

var (
	decoderFromLogstash = []logstash.Import{{Rewrite: parsesJSON}, {Name: "json_lines", Rewrite: parsesJSON}}
	encoderFromLogstash = []logstash.Import{{Name: "json_lines"}, {Name: "rubydebug", Rewrite: rewriteRubyDebug}}
)

func parsesJSON(d *logstash.Draft) {
	d.ParsesJSON = true
}

func rewriteRubyDebug(d *logstash.Draft) {
	if d.TakeBool("metadata") {
		d.Default("codec", "debug")
	} else {
		d.Note("events are written as JSON lines; CODEC=debug gives a field a line, but shows @metadata too")
	}
}
