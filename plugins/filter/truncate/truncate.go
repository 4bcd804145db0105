// Package truncate is the filter that cuts long strings short.
package truncate

import (
	"context"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "truncate",
	Summary: "Cuts strings to a number of bytes.",
}, build)

type settings struct {
	LengthBytes int                            `required:"true" min:"0" desc:"The most bytes of UTF-8 that a string keeps."`
	Fields      config.List[event.RefTemplate] `desc:"The fields to cut, with all the strings inside them. Without it, all but @timestamp and tags."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) error {
	if len(s.Fields) == 0 {
		for key, v := range e.Root().Fields() {
			if key == "@timestamp" || key == "tags" {
				continue
			}
			if short := edit.MapStrings(e.Arena, v, s.cut); short != v {
				e.Root().Put(key, short)
			}
		}
	}
	var failures edit.Failures
	for i := range s.Fields {
		field, err := s.Fields[i].Ref(e)
		if err == nil {
			err = edit.MapField(e, field, s.cut)
		}
		failures.Add("truncate", s.Fields[i].String(), err)
	}
	return failures.Err()
}

func (s *settings) cut(text string) string {
	if len(text) <= s.LengthBytes {
		return text
	}
	end := s.LengthBytes
	for end > 0 && end > s.LengthBytes-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
