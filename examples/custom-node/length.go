package main

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

var length = node.DefineFilter(node.Info{Name: "length", Summary: "Counts a field's bytes."},
	func(s lengthFilter, _ *node.Setup) (node.Filter, error) { return s, nil })

type lengthFilter struct {
	Source event.Ref `default:"message" desc:"The field to measure."`
	Target event.Ref `required:"true" desc:"Where its length goes."`
}

func (f lengthFilter) Apply(_ context.Context, e *event.Event) error {
	text := e.Get(f.Source).Text()
	return e.Set(f.Target, e.NewInt(int64(len(text))))
}
