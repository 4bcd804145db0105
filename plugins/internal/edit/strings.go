package edit

import "github.com/numastash/numastash/pkg/event"

// MapStrings changes the strings within an array or object in place. It returns a new value only for a string that has changed.
func MapStrings(arena *event.Arena, v *event.Value, change func(string) string) *event.Value {
	if v.Kind() == event.String {
		if changed := change(v.Text()); changed != v.Text() {
			return arena.NewString(changed)
		}
	}
	for i, element := range v.Elements() {
		if changed := MapStrings(arena, element, change); changed != element {
			v.SetAt(i, changed)
		}
	}
	for key, inner := range v.Fields() {
		if changed := MapStrings(arena, inner, change); changed != inner {
			v.Put(key, changed)
		}
	}
	return v
}

// MapField is [MapStrings] for a field of an event.
func MapField(e *event.Event, field event.Ref, change func(string) string) error {
	v := e.Stored(field)
	if changed := MapStrings(e.Arena, v, change); changed != v {
		return e.Set(field, changed)
	}
	return nil
}
