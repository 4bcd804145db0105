package json

import (
	"errors"
	"time"

	"github.com/numastash/numastash/plugins/internal/edit"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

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
