// Package urldecode is the filter that undoes percent-encoding.
package urldecode

import (
	"context"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:     "urldecode",
	Summary:  "Undoes the percent-encoding of URLs.",
	Logstash: []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Field     event.Ref     `default:"message" desc:"The field to decode, with all the strings inside it."`
	AllFields bool          `desc:"Whether to decode every field, in place of FIELD."`
	Charset   codec.Charset `default:"UTF-8" desc:"The character set of the encoded bytes."`
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if s.AllFields && setup.Given("FIELD") {
		return nil, config.Wrongf("FIELD", "cannot go with ALL_FIELDS")
	}
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	decode := func(text string) string { return edit.PercentDecode(e.Arena, text, s.Charset) }
	if s.AllFields {
		edit.MapStrings(e.Arena, e.Root(), decode)
		return nil
	}
	return edit.MapField(e, s.Field, decode)
}

func fromLogstash(d *logstash.Draft) {
	if d.Text("all_fields") == "true" {
		d.Ignore("all_fields is set", "field")
	}
}
