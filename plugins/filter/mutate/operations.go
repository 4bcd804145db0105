package mutate

import (
	"context"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// operation is one option's work on one field.
type operation struct {
	option, field string
	apply         func(*event.Event) error
}

type operations []operation

func (all operations) Apply(_ context.Context, e *event.Event) error {
	var failures edit.Failures
	for _, op := range all {
		failures.Add(op.option, op.field, op.apply(e))
	}
	return failures.Err()
}

func onFields(option string, fields []event.Ref, change func(*event.Event, event.Ref) error) (all operations) {
	for _, field := range fields {
		all = append(all, operation{option, field.String(), func(e *event.Event) error { return change(e, field) }})
	}
	return all
}

func withArguments[A any](option string, fields config.Map[event.Ref, A], change func(*event.Event, event.Ref, A) error) (all operations) {
	for _, pair := range fields {
		all = append(all, operation{option, pair.Key.String(), func(e *event.Event) error { return change(e, pair.Key, pair.Value) }})
	}
	return all
}

func withTemplatedFields[A any](option string, fields config.Map[event.RefTemplate, A], change func(*event.Event, event.Ref, A) error) (all operations) {
	for _, pair := range fields {
		all = append(all, operation{option, pair.Key.String(), func(e *event.Event) error {
			field, err := pair.Key.Ref(e)
			if err != nil {
				return err
			}
			return change(e, field, pair.Value)
		}})
	}
	return all
}
