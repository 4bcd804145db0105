// Package json is the filter that parses a field's text as JSON.
package json

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "json",
	Summary:    "Parses a field's text as JSON.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	Parses:     true,
	FailureTag: "_jsonparsefailure",
}, build)

type settings struct {
	Source            event.Ref                           `default:"message" desc:"The field that holds the text."`
	Target            event.Ref                           `desc:"Where the value goes. Without it the value must be an object, whose fields go into the event."`
	SkipOnInvalidJSON bool                                `desc:"Passes an event whose field is not JSON, or is no object where one is needed, untouched and untagged."`
	Overwrite         bool                                `default:"true" desc:"Whether a parsed value replaces a field that is there. If not, the parsed value is discarded."`
	RemoveSource      bool                                `desc:"Removes the text once it is parsed."`
	Schema            config.Map[event.Ref, convert.Type] `desc:"Types for fields of the parsed value: string, integer, long, float, double or boolean."`
	convert.Missing
}

type filter struct {
	settings
	typed []typedField
}

// typedField is an entry of SCHEMA, with the place that its field has in the event.
type typedField struct {
	topKey string
	field  event.Ref
	to     convert.Type
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.KeepsNothing = true
	f := &filter{settings: s}
	for _, entry := range s.Schema {
		f.typed = append(f.typed, typedField{entry.Key.Keys()[0], s.Target.Join(entry.Key), s.Nullable(entry.Value)})
	}
	return f, nil
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() <= event.Null {
		return node.ErrSkip
	}
	parsed, err := f.parse(e, source)
	switch {
	case err != nil && f.SkipOnInvalidJSON && !event.IsOverLimit(err):
		return node.ErrSkip
	case err != nil:
		return fmt.Errorf("%s: %w", f.Source, err)
	case f.Target.IsZero():
		return f.intoRoot(e, parsed)
	default:
		return f.intoTarget(e, parsed)
	}
}

func (f *filter) parse(e *event.Event, source *event.Value) (*event.Value, error) {
	if source.Kind() != event.String {
		return nil, fmt.Errorf("it is %s, not a text", source.Kind())
	}
	parsed, err := parseText(e, strings.TrimPrefix(source.Text(), "\uFEFF"))
	if err == nil && f.Target.IsZero() && parsed.Kind() != event.Object {
		return nil, fmt.Errorf("it holds %s, which needs a target", parsed.Kind())
	}
	return parsed, err
}

func parseText(e *event.Event, text string) (*event.Value, error) {
	parsed, err := e.Parse(text)
	if err == nil || event.IsOverLimit(err) {
		return parsed, err
	}
	if rewritten := event.WithoutHexEscapes(text); rewritten != nil {
		return e.ParseBytes(rewritten)
	}
	return nil, err
}

func (f *filter) intoTarget(e *event.Event, parsed *event.Value) error {
	replacesSource := f.RemoveSource && f.Target.Equal(f.Source)
	if !f.Overwrite && !replacesSource && e.Stored(f.Target) != nil {
		if f.RemoveSource {
			e.Remove(f.Source)
		}
		return nil
	}
	if f.RemoveSource {
		// Unlike a removal, a move keeps the text if the target cannot be set.
		if err := e.Move(f.Source, f.Target); err != nil {
			return err
		}
	}
	if err := e.Set(f.Target, parsed); err != nil {
		return err
	}
	return f.applySchema(e, parsed)
}

func (f *filter) applySchema(e *event.Event, parsed *event.Value) error {
	var failures edit.Failures
	for i := range f.typed {
		// At the root, a field that the text did not supply is not the schema's.
		if t := &f.typed[i]; !f.Target.IsZero() || parsed.Field(t.topKey) == e.Root().Field(t.topKey) {
			failures.Add("schema", t.field.String(), edit.Convert(e, t.field, t.to))
		}
	}
	return failures.Err()
}

func fromLogstash(d *logstash.Draft) {
	d.ParsesJSON = d.Find("target") == nil
}

// intoRoot makes a parsed object's fields the event's. Its keys are names, never references.
func (f *filter) intoRoot(e *event.Event, parsed *event.Value) error {
	if f.RemoveSource {
		e.Remove(f.Source) // first, since the text may supply a field of the same name
	}
	root := e.Root()
	var badTimestamp error
	for key, value := range parsed.Fields() {
		switch {
		case !f.Overwrite && root.Field(key) != nil:
		case key == "@timestamp":
			badTimestamp = putTimestamp(e, value)
		case key == "tags" && root.Field(key).Kind() > event.Null:
			root.Put(key, union(e, root.Field(key), value))
		default:
			root.Put(key, value)
		}
	}
	if badTimestamp != nil {
		e.Fail(node.TimestampFailure)
		e.SetError("json: " + badTimestamp.Error())
	}
	return f.applySchema(e, parsed)
}

func putTimestamp(e *event.Event, v *event.Value) error {
	if v.Kind() == event.Null {
		return nil
	}
	t, err := timefmt.ISO8601(v.Text(), timefmt.Context{Zone: time.UTC})
	if err != nil || v.Kind() != event.String {
		e.Root().Put("_@timestamp", v)
		return errors.New("the parsed @timestamp is not an ISO 8601 time, so it is in _@timestamp")
	}
	e.Root().Put("@timestamp", e.NewTime(t))
	return nil
}

// union lists the tags of both, each once.
func union(e *event.Event, own, parsed *event.Value) *event.Value {
	all, seen := e.NewArray(), map[string]bool{}
	for _, tag := range edit.Concat(e.Arena, own, parsed).Elements() {
		if tag.Kind() != event.Null && !seen[tag.Text()] {
			seen[tag.Text()] = true
			all.Append(tag)
		}
	}
	return all
}
