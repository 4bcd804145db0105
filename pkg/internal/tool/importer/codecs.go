package importer

import (
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// decoding sets a source's codec. Logstash's plain is plain, or line where the input has cut lines already.
func (p *plugin) decoding(plain string) {
	codec := p.takeCodec("plain")
	if codec.Name == "plain" {
		codec.Name = plain
	}
	p.adopt(codec, node.KindDecoder)
	p.ParsesJSON = codec.ParsesJSON
}

// encoding sets a sink's codec.
func (p *plugin) encoding(otherwise string) {
	p.adopt(p.takeCodec(otherwise), node.KindEncoder)
	if p.Text("codec") == "json" { // the default
		p.Take("codec")
	}
}

func (p *plugin) takeCodec(otherwise string) *plugin {
	written := &logstash.Plugin{At: p.At, Name: otherwise}
	if o := p.Take("codec"); o != nil {
		written = &logstash.Plugin{At: o.At, Name: o.Value.Text, Options: o.Value.Entries}
	}
	codec := p.im.newPlugin(written, "codec", p.container)
	codec.Take("id") // it names the codec in metrics, which have none here
	return codec
}

// adopt makes the codec's options the plugin's.
func (p *plugin) adopt(codec *plugin, kind node.Kind) {
	definition, rules, err := codec.lookUp(kind)
	if err != nil {
		p.Errorf(codec.At, "%v", err)
		return
	}
	codec.rewrite(rules)
	codec.Default("codec", definition.Name)
	names := []string{"codec", "charset"}
	for _, option := range definition.Options {
		names = append(names, strings.ToLower(option.Name))
	}
	for _, name := range names {
		if o := codec.Take(name); o != nil {
			p.Options = append(p.Options, *o)
		}
	}
	codec.refuseRest()
}

// codecOptions returns those of the codec that a source or sink has by now.
func (p *plugin) codecOptions(definition *node.Definition) []config.Option {
	kind := node.KindDecoder
	if definition.Kind == node.KindSink {
		kind = node.KindEncoder
	}
	codec, err := p.im.Catalog.Find(kind, p.Text("codec"))
	if err != nil {
		return nil
	}
	return codec.Options
}
