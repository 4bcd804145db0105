// Package kv is the filter that parses key=value pairs.
package kv

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/plugins/internal/edit"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "kv",
	Summary:    "Parses pairs such as key=value.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	Parses:     true,
	FailureTag: "_kv_filter_error",
	TimeoutTag: "_kv_filter_timeout",
}, build)

type settings struct {
	Source               event.Ref                        `default:"message" desc:"The field that holds the text, or an array of texts."`
	Target               event.Ref                        `desc:"The field that becomes an object of the pairs. Without it they go into the event."`
	FieldSplit           charset                          `default:" " desc:"The characters that separate pairs."`
	FieldSplitPattern    string                           `desc:"A regular expression that separates pairs, in place of FIELD_SPLIT."`
	ValueSplit           charset                          `default:"=" desc:"The characters that separate a key from its value."`
	ValueSplitPattern    string                           `desc:"A regular expression that does so, in place of VALUE_SPLIT."`
	Whitespace           string                           `default:"lenient" oneof:"lenient,strict" desc:"Whether spaces may stand around what separates a key from its value."`
	IncludeBrackets      bool                             `default:"true" desc:"Whether round, square and angle brackets quote a value."`
	TrimKey              charset                          `desc:"Characters to take off both ends of a key."`
	TrimValue            charset                          `desc:"Characters to take off both ends of a value."`
	RemoveCharKey        charset                          `desc:"Characters to take out of a key."`
	RemoveCharValue      charset                          `desc:"Characters to take out of a value."`
	TransformKey         string                           `oneof:"lowercase,uppercase,capitalize" desc:"The letter case of keys."`
	TransformValue       string                           `oneof:"lowercase,uppercase,capitalize" desc:"The letter case of values."`
	IncludeKeys          config.List[event.Template]      `desc:"The only keys to keep."`
	ExcludeKeys          config.List[event.Template]      `desc:"Keys to leave out."`
	Prefix               event.Template                   `desc:"What goes before each key that is kept."`
	DefaultKeys          config.Map[string, config.Block] `desc:"Values for keys that the text does not have."`
	AllowDuplicateValues bool                             `default:"true" desc:"Whether a key that comes again with the same value gets it twice."`
	AllowEmptyValues     bool                             `desc:"Whether a key with an empty value is kept."`
	Recursive            bool                             `desc:"Whether a value that holds pairs becomes an object of them."`
	TimeoutMillis        time.Duration                    `default:"30000" unit:"ms" desc:"How long each of the two patterns may search a text; 0 for no limit."` //nolint:staticcheck // the option has Logstash's name
	TagOnTimeout         config.List[string]              `default:"_kv_filter_timeout" desc:"Tags for an event that ran out of time, in place of the failure tag."`
}

type filter struct {
	settings
	grammar  grammar
	defaults []config.Pair[string, string] // as JSON
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.KeepsNothing = true
	setup.Traits.Tags = node.Tags(s.TagOnTimeout)
	var errs []error
	compile := func(option, text string) *regex.Regexp {
		if !setup.Given(option) {
			return nil
		}
		pattern, err := regex.Compile(text, regex.Options{Timeout: s.TimeoutMillis})
		if text == "" {
			err = errors.New("must not be empty")
		}
		errs = append(errs, config.Wrong(option, err))
		return pattern
	}
	f := &filter{settings: s}
	f.grammar = grammar{
		fields:   separator{&f.FieldSplit, compile("FIELD_SPLIT_PATTERN", s.FieldSplitPattern)},
		values:   separator{&f.ValueSplit, compile("VALUE_SPLIT_PATTERN", s.ValueSplitPattern)},
		lenient:  s.Whitespace == "lenient",
		brackets: s.IncludeBrackets,
	}
	for _, entry := range s.DefaultKeys {
		value, err := entry.Value.JSON()
		f.defaults, errs = append(f.defaults, config.Pair[string, string]{Key: entry.Key, Value: value}), append(errs, config.Wrong("DEFAULT_KEYS", err))
	}
	return f, errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	pairs, err := f.read(e)
	switch {
	case errors.Is(err, regex.ErrTimeout):
		return node.WithTags(fmt.Errorf("%s: %w", f.Source, err), f.TagOnTimeout)
	case err != nil:
		return fmt.Errorf("%s: %w", f.Source, err)
	case pairs.Len() == 0:
		return node.ErrSkip
	case !f.Target.IsZero():
		return e.Set(f.Target, pairs)
	}
	for key, value := range pairs.Fields() {
		if tags := e.Root().Field("tags"); key == "tags" && tags.Kind() == event.Array {
			value = edit.Concat(e.Arena, tags, value) // the text must not wipe out a failure tag
		}
		e.Root().Put(key, value)
	}
	return nil
}

func (f *filter) read(e *event.Event) (*event.Value, error) {
	c := f.newCollector(e)
	for _, text := range edit.Concat(e.Arena, e.Get(f.Source)).Elements() {
		if kind := text.Kind(); kind != event.String && kind != event.Null {
			return nil, fmt.Errorf("it holds %s, not a text", kind)
		} else if kind == event.String {
			if err := c.collect(text.Text()); err != nil {
				return nil, err
			}
		}
	}
	for _, entry := range f.defaults {
		if c.pairs.Field(entry.Key) == nil {
			value, err := e.Parse(entry.Value)
			if err != nil {
				return nil, err
			}
			c.pairs.Put(entry.Key, value)
		}
	}
	return c.pairs, nil
}
