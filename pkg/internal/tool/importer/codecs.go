package importer

import (
	"cmp"
	"slices"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

// codec takes the plugin's codec out of its options.
func (p *plugin) codec(otherwise string) *plugin {
	written := &logstash.Plugin{At: p.At, Name: otherwise}
	if o := p.Take("codec"); o != nil {
		written = &logstash.Plugin{At: o.At, Name: o.Value.Text, Options: o.Value.Entries}
	}
	codec := p.im.newPlugin(written, "codec", p.container)
	codec.Take("id") // it names the codec in metrics, which have none here
	return codec
}

// adopt makes the codec's options of these names the plugin's, with a prefix.
func (p *plugin) adopt(codec *plugin, prefix string, names ...string) {
	for _, name := range names {
		if o := codec.Take(name); o != nil {
			o.Name = prefix + name
			p.Options = append(p.Options, *o)
		}
	}
}

// decoding sets a source's codec. Logstash's plain is plain, or line where the input has cut lines already.
func (p *plugin) decoding(plain string) {
	codec := p.codec("plain")
	ours := map[string]string{"plain": plain, "line": "line", "json": "json", "json_lines": "json", "multiline": "multiline"}[codec.Name]
	if ours == "" {
		advice := map[string]string{"csv": ": give the source CODEC=csv, which reads each file's header", "cef": ": use the cef filter", "gzip_lines": ": use line, since gzip is recognised"}
		p.Errorf(codec.At, "%s is not supported%s", codec.Title, advice[codec.Name])
		return
	}
	p.Default("codec", ours)
	p.adopt(codec, "", "charset")
	p.ParsesJSON = ours == "json"
	if ours == "multiline" {
		p.adopt(codec, "multiline_", "pattern", "negate", "what")
		codec.Ignore("the last event goes on once its file is quiet", "auto_flush_interval")
		codec.Ignore("NUMASTASH_MAX_RECORD_BYTES is the limit", "max_lines", "max_bytes")
	}
	codec.refuseRest()
}

// encoding sets a sink's codec.
func (p *plugin) encoding(otherwise string) {
	switch codec := p.codec(otherwise); {
	case codec.Name == "rubydebug" && codec.TakeBool("metadata"):
		p.Default("codec", "debug")
		codec.refuseRest()
	case slices.Contains([]string{"json", "json_lines", "rubydebug"}, codec.Name):
		if codec.Name == "rubydebug" {
			codec.Note("events are written as JSON lines; CODEC=debug gives a field a line, but shows @metadata too")
		}
		codec.refuseRest()
	case codec.Name == "line" || codec.Name == "plain":
		p.Default("codec", codec.Name)
		p.adopt(codec, "", "format", "delimiter")
		p.Default("format", "%{@timestamp} %{host} %{message}")
		codec.Choose("charset", "UTF-8")
		codec.refuseRest()
	default:
		p.Errorf(codec.At, "%s is not supported: %s", codec.Title, cmp.Or(map[string]string{"csv": "use the csv output"}[codec.Name], "use json, line or plain"))
	}
}
