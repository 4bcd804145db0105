// Package selectfilter is the filter that keeps and renames chosen fields.
package selectfilter

import (
	"context"
	"errors"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "select",
	Summary: "Keeps only chosen fields, under new names if you like.",
}, build)

type settings struct {
	Fields config.Mapping[event.Ref] `required:"true" desc:"Each new name and the field that it is taken from, or a list of fields that keep their names."`
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	var errs config.Checks
	for i, field := range s.Fields {
		errs.WrongIf(slices.Equal(field.Key.Keys(), []string{"@metadata"}), "FIELDS", "@metadata stays without being named")
		for _, earlier := range s.Fields[:i] {
			errs.WrongIf(earlier.Key.Contains(field.Key) || field.Key.Contains(earlier.Key), "FIELDS", "%s would overwrite %s", field.Key, earlier.Key)
		}
	}
	return node.FilterFunc(s.apply), errors.Join(errs...)
}

func (s settings) apply(_ context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	values, hasAny := make([]*event.Value, 0, 32), false
	for _, field := range s.Fields {
		values, hasAny = append(values, e.Clone(e.Get(field.Value))), hasAny || e.Stored(field.Value) != nil
	}
	if !hasAny {
		return errors.New("the event has none of the fields")
	}
	whole := e.Root()
	e.SetPayload(e.NewObject())
	for i, v := range values {
		if v == nil {
			continue
		}
		if err := e.Set(s.Fields[i].Key, v); err != nil {
			e.SetPayload(whole)
			return err
		}
	}
	return nil
}
