// Package urldecode is the filter that undoes percent-encoding.
package urldecode

import (
	"context"
	"strconv"
	"strings"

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
	decode := func(text string) string {
		if !strings.Contains(text, "%") {
			return text
		}
		return event.ValidText(s.Charset.Decode(e.Build(func(dst []byte) []byte { return appendUnescaped(dst, text) })))
	}
	if s.AllFields {
		edit.MapStrings(e.Arena, e.Root(), decode)
		return nil
	}
	return edit.MapField(e, s.Field, decode)
}

// appendUnescaped keeps a % that starts no escape, where url.PathUnescape would refuse the whole text.
func appendUnescaped(dst []byte, text string) []byte {
	for {
		before, after, found := strings.Cut(text, "%")
		dst = append(dst, before...)
		if !found {
			return dst
		}
		code, err := strconv.ParseUint(after[:min(len(after), 2)], 16, 8)
		if err != nil || len(after) < 2 {
			dst, text = append(dst, '%'), after
		} else {
			dst, text = append(dst, byte(code)), after[2:]
		}
	}
}

func fromLogstash(d *logstash.Draft) {
	if d.Text("all_fields") == "true" {
		d.Ignore("all_fields is set", "field")
	}
}
