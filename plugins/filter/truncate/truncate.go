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
			if key != "@timestamp" && key != "tags" {
				s.cutField(e, e.Root(), key, v)
			}
		}
	}
	var failures edit.Failures
	for i := range s.Fields {
		field, err := s.Fields[i].Ref(e)
		if v := e.Stored(field); v != nil {
			if short := s.cut(e, v); short != v {
				err = e.Set(field, short)
			}
		}
		failures.Add("truncate", s.Fields[i].String(), err)
	}
	return failures.Err()
}

// cut changes arrays and objects in place, and returns a new value for a string that is too long.
func (s *settings) cut(e *event.Event, v *event.Value) *event.Value {
	if v.Kind() == event.String && len(v.Text()) > s.LengthBytes {
		text, end := v.Text(), s.LengthBytes
		for end > 0 && end > s.LengthBytes-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
			end--
		}
		return e.NewString(text[:end])
	}
	for i, element := range v.Elements() {
		if short := s.cut(e, element); short != element {
			v.SetAt(i, short)
		}
	}
	for key, inner := range v.Fields() {
		s.cutField(e, v, key, inner)
	}
	return v
}

func (s *settings) cutField(e *event.Event, object *event.Value, key string, v *event.Value) {
	if short := s.cut(e, v); short != v {
		object.Put(key, short)
	}
}
