// Package urlfilter is the filter that takes a URL apart.
package urlfilter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "url",
	Summary:    "Takes a URL apart, and decodes its parameters.",
	FailureTag: "_urlparsefailure",
	Parses:     true,
}, func(s settings, _ *node.Setup) (node.Filter, error) { return &s, nil })

type settings struct {
	Source  event.Ref           `default:"message" desc:"The field with the URL, or with the path and query of a request."`
	Target  event.Ref           `default:"url" desc:"The object that the parts go into. If it is SOURCE, the text is kept there as original."`
	Params  config.List[string] `desc:"The parameters to keep. The default is all of them, and [] keeps none."`
	Charset codec.Charset       `default:"UTF-8" desc:"The character set of the parameters' encoded bytes."`
}

func (s *settings) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(s.Source)
	text := strings.TrimSpace(source.Text())
	if source.Kind() <= event.Null || text == "" || text == "-" { // as an access log writes no referrer
		return node.ErrSkip
	}
	if source.Kind() != event.String {
		return fmt.Errorf("%s is %s, not a string", s.Source, source.Kind())
	}
	u, err := split(text)
	if err != nil {
		return fmt.Errorf("%s %w", s.Source, err)
	}
	params, err := s.decode(e, u.query)
	if err != nil {
		return err
	}
	target := e.Stored(s.Target)
	switch {
	case s.Target.Equal(s.Source):
		target = e.NewObject()
		target.Put("original", source)
	case target.Kind() <= event.Null:
		target = e.NewObject()
	case target.Kind() != event.Object:
		return fmt.Errorf("%s is %s, not an object", s.Target, target.Kind())
	}
	u.write(e, target)
	if params.Len() > 0 {
		target.Put("params", params)
	}
	return e.Set(s.Target, target)
}

// decode reads a query as a browser writes a form. A name that comes again gives an array.
func (s *settings) decode(e *event.Event, query string) (*event.Value, error) {
	decode := func(text string) string {
		return edit.PercentDecode(e.Arena, strings.ReplaceAll(text, "+", " "), s.Charset)
	}
	if e.Limits().Exceeded(strings.Count(query, "&")) {
		return nil, e.Limits().TooManyValues()
	}
	params := e.NewObject()
	for pair := range strings.SplitSeq(query, "&") {
		name, text, _ := strings.Cut(pair, "=")
		name = decode(name)
		if name == "" || s.Params != nil && !slices.Contains(s.Params, name) {
			continue
		}
		value := e.NewString(decode(text))
		switch earlier := params.Field(name); earlier.Kind() {
		case event.Absent:
			params.Put(name, value)
		case event.Array:
			earlier.Append(value)
		default:
			params.Put(name, e.NewArray(earlier, value))
		}
	}
	return params, nil
}
