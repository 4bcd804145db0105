package importer

import (
	"cmp"
	"slices"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

// codec takes the plugin's codec out of its options.
func (p *plugin) codec(otherwise string) *plugin {
	written := &logstash.Plugin{At: p.at, Name: otherwise}
	if o := p.take("codec"); o != nil {
		written = &logstash.Plugin{At: o.At, Name: o.Value.Text, Options: o.Value.Entries}
	}
	codec := p.newPlugin(written, "codec", p.container)
	codec.take("id") // it names the codec in metrics, which ours have none of
	return codec
}

// adopt makes the codec's options of these names the plugin's, with a prefix.
func (p *plugin) adopt(codec *plugin, prefix string, names ...string) {
	for _, name := range names {
		if o := codec.take(name); o != nil {
			o.Name = prefix + name
			p.options = append(p.options, *o)
		}
	}
}

// decoding sets a source's codec. Logstash's plain is plain, or line where the input has cut lines already.
func (p *plugin) decoding(plain string) {
	codec := p.codec("plain")
	ours := map[string]string{"plain": plain, "line": "line", "json": "json", "json_lines": "json", "multiline": "multiline"}[codec.name]
	if ours == "" {
		advice := map[string]string{"csv": ": give the source CODEC=csv, which reads each file's header", "cef": ": use the cef filter", "gzip_lines": ": use line, since gzip is recognised"}
		p.errorf(codec.at, "%s is not supported%s", codec.title, advice[codec.name])
		return
	}
	p.fill("codec", ours)
	p.adopt(codec, "", "charset")
	p.parsesJSON = p.parsesJSON || ours == "json"
	if ours == "multiline" {
		p.adopt(codec, "multiline_", "pattern", "negate", "what")
		codec.needless("the last event goes on once its file is quiet", "auto_flush_interval")
		codec.needless("NUMASTASH_MAX_RECORD_BYTES is the limit", "max_lines", "max_bytes")
	}
	codec.refuseRest()
}

// encoding sets a sink's codec.
func (p *plugin) encoding(otherwise string) {
	switch codec := p.codec(otherwise); {
	case codec.name == "rubydebug" && codec.isSet("metadata"):
		p.fill("codec", "debug")
		codec.refuseRest()
	case slices.Contains([]string{"json", "json_lines", "rubydebug"}, codec.name):
		if codec.name == "rubydebug" {
			codec.note("events are written as JSON lines; CODEC=debug gives a field a line, but shows @metadata too")
		}
		codec.refuseRest()
	case codec.name == "line" || codec.name == "plain":
		p.fill("codec", codec.name)
		p.adopt(codec, "", "format", "delimiter")
		p.fill("format", "%{@timestamp} %{host} %{message}")
		codec.choose("charset", "UTF-8")
		codec.refuseRest()
	default:
		p.errorf(codec.at, "%s is not supported: %s", codec.title, cmp.Or(map[string]string{"csv": "use the csv output"}[codec.name], "use json, line or plain"))
	}
}
