package edit

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
)

// Overlay copies an object's fields into the object at target, or into the event if target is zero. The fields that
// are there stay unless they have the same name, at any depth.
func Overlay(e *event.Event, target event.Ref, fields *event.Value) error {
	into := e.Root()
	if !target.IsZero() {
		into = e.Stored(target)
	}
	if into.Kind() <= event.Null {
		return e.Set(target, e.Clone(fields))
	}
	return OverlayValue(e.Arena, target.String(), into, fields)
}

// OverlayValue is [Overlay] for a value in hand, which has a name in the error.
func OverlayValue(arena *event.Arena, name string, into, fields *event.Value) error {
	if into.Kind() != event.Object {
		return fmt.Errorf("cannot set fields in %s, which is %s", name, into.Kind())
	}
	for key, v := range fields.Fields() {
		if v.Kind() != event.Object || into.Field(key).Kind() <= event.Null {
			into.Put(key, arena.Clone(v))
		} else if err := OverlayValue(arena, key, into.Field(key), v); err != nil {
			return err
		}
	}
	return nil
}
