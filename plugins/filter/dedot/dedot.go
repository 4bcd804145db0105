// Package dedot is the filter that takes the dots out of fields' names.
package dedot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "de_dot",
	Summary:    "Replaces the dots in fields' names, or makes nested fields of them.",
	FailureTag: "_de_dot_error",
}, build)

type settings struct {
	Fields    config.List[event.Ref] `desc:"The fields to rename. Without it, all at the top of the event."`
	Separator string                 `default:"_" desc:"What replaces each dot."`
	Nested    bool                   `desc:"Whether a.b becomes [a][b]. SEPARATOR then has no part."`
	Recursive bool                   `desc:"Whether the fields of the objects inside are renamed too."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	if strings.Contains(s.Separator, ".") {
		return nil, config.Wrongf("SEPARATOR", "cannot hold a dot")
	}
	s.Nested = s.Nested || s.Separator == "][" // as people write it for Logstash
	return node.FilterFunc(s.apply), nil
}

func (s *settings) apply(_ context.Context, e *event.Event) (err error) {
	if len(s.Fields) == 0 {
		return s.renameAll(e, e.Root(), 0)
	}
	for _, field := range s.Fields {
		if e.Stored(field) != nil {
			err = cmp.Or(err, s.renameAlong(e, field.Keys()))
		}
	}
	return err
}

// renameAll takes the depth at which the object lies.
func (s *settings) renameAll(e *event.Event, object *event.Value, depth int) (err error) {
	if s.Recursive {
		for key, inner := range object.Fields() {
			err = cmp.Or(err, s.renameAll(e, inner, depth+len(s.newKeys(key))))
		}
	}
	return cmp.Or(err, s.rename(e, object, depth, func(key string) bool { return strings.Contains(key, ".") }))
}

// renameAlong renames each of the keys on the way to a field.
func (s *settings) renameAlong(e *event.Event, keys []string) error {
	var path []string
	v := e.Root()
	for _, key := range keys {
		if strings.Contains(key, ".") {
			if err := s.rename(e, v, len(path), func(other string) bool { return other == key }); err != nil {
				return err
			}
		}
		path = append(path, s.newKeys(key)...)
		v = e.Stored(event.Path(path...))
	}
	if s.Recursive {
		return s.renameAll(e, v, len(path))
	}
	return nil
}

func (s *settings) newKeys(key string) []string {
	if s.Nested {
		return strings.Split(key, ".")
	}
	return []string{strings.ReplaceAll(key, ".", s.Separator)}
}

// rename leaves a field under its old name if the new one is taken or too deep.
func (s *settings) rename(e *event.Event, object *event.Value, depth int, isChosen func(key string) bool) (err error) {
	chosen := e.NewObject()
	for key, v := range object.Fields() {
		if isChosen(key) {
			chosen.Put(key, v)
		}
	}
	object.DeleteFunc(isChosen)
	for key, v := range chosen.Fields() {
		keys := s.newKeys(key)
		if depth+len(keys) > e.Limits().Depth {
			object.Put(key, v)
			err = cmp.Or(err, fmt.Errorf("%.100s would be nested more deeply than the limit of %d", key, e.Limits().Depth))
		} else if renamed := nest(e, keys, v); canMerge(object, renamed) {
			merge(object, renamed)
		} else {
			object.Put(key, v)
			err = cmp.Or(err, fmt.Errorf("%.100s would overwrite another field", key))
		}
	}
	return err
}

func nest(e *event.Event, keys []string, v *event.Value) *event.Value {
	for _, key := range slices.Backward(keys) {
		parent := e.NewObject()
		parent.Put(key, v)
		v = parent
	}
	return v
}

func canMerge(present, added *event.Value) bool {
	if present.Kind() != event.Object || added.Kind() != event.Object {
		return present.Kind() <= event.Null || present.Equal(added)
	}
	for key, v := range added.Fields() {
		if !canMerge(present.Field(key), v) {
			return false
		}
	}
	return true
}

func merge(into, added *event.Value) {
	for key, v := range added.Fields() {
		if present := into.Field(key); present.Kind() == event.Object {
			merge(present, v)
		} else {
			into.Put(key, v)
		}
	}
}
