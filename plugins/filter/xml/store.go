package xml

import (
	"errors"

	"github.com/numastash/numastash/plugins/internal/edit"

	"github.com/numastash/numastash/pkg/event"
)

func (f *filter) store(e *event.Event, document *event.Value, results []*event.Value) (err error) {
	if document != nil {
		err = f.storeDocument(e, document)
	}
	for i, q := range f.queries {
		err = errors.Join(err, f.addResults(e, q.field, results[i]))
	}
	return err
}

func (f *filter) storeDocument(e *event.Event, value *event.Value) error {
	if !f.Target.IsZero() {
		return e.Set(f.Target, value)
	}
	if value.Kind() != event.Object {
		e.Root().Put(f.shape.TextName, value)
	}
	for name, field := range value.Fields() {
		if name == "tags" { // the event's own may report failures
			field = joined(e, e.Root().Field(name), field)
		}
		e.Root().Put(name, field)
	}
	return nil
}

func (f *filter) addResults(e *event.Event, field event.Ref, results *event.Value) error {
	if results.Len() == 0 {
		return nil
	}
	if results.Len() == 1 && !f.ForceArray {
		results = results.At(0)
	}
	return e.Set(field, joined(e, e.Stored(field), results))
}

// joined adds a value, or its elements, to those that a field has.
func joined(e *event.Event, earlier, more *event.Value) *event.Value {
	if earlier.Kind() <= event.Null {
		return more
	}
	return edit.Concat(e.Arena, earlier, more)
}
