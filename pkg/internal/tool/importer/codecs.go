package importer

import (
	"slices"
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

// moveToCodec gives the inputs a first filter that only a codec can stand for, if they all read plain lines.
// The fields and tags that the filter adds and removes become a mutate.
func (im *importer) moveToCodec(inputs, filters []logstash.Statement) (_, _ []logstash.Statement) {
	if len(filters) == 0 {
		return inputs, filters
	}
	first, isPlugin := filters[0].(*logstash.Plugin)
	if !isPlugin {
		return inputs, filters
	}
	if _, rules := im.find(node.KindFilter, first.Name); rules.IsCodec == nil || !rules.IsCodec(first) {
		return inputs, filters
	}
	var own []logstash.Entry
	mutate := &logstash.Plugin{At: first.At, Name: "mutate"}
	for _, o := range first.Options {
		if slices.Contains([]string{"add_field", "add_tag", "remove_field", "remove_tag", "id"}, o.Name) {
			mutate.Options = append(mutate.Options, o)
		} else {
			own = append(own, o)
		}
	}
	var decoding []logstash.Statement
	for _, statement := range inputs {
		input, isPlugin := statement.(*logstash.Plugin)
		if !isPlugin || !im.readsLines(input) {
			return inputs, filters
		}
		options := slices.Concat(input.Option("codec").Entries, own)
		decoding = append(decoding, input.With("codec", logstash.Value{Kind: logstash.Codec, Text: first.Name, Entries: options}))
	}
	im.Notef(first.At, "the %s filter has become the inputs' codec, which reads each file's own header, keeps no message field, gives an empty cell as \"\", and tags a row that does not fit the header or convert", first.Name)
	if mutate.Options == nil {
		return decoding, filters[1:]
	}
	return decoding, append([]logstash.Statement{mutate}, filters[1:]...)
}

func (im *importer) readsLines(input *logstash.Plugin) bool {
	_, rules := im.find(node.KindSource, input.Name)
	codec := input.Option("codec").Text
	return codec == "line" || rules.Codec == "line" && (codec == "" || codec == "plain")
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
	codec := p.im.newPlugin(written, "codec")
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
	names := []string{"codec", "charset", "keep_original"}
	for _, option := range definition.Options() {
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
	return codec.Options()
}
