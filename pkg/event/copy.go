package event

// Adopt is [Arena.Clone] for a value of another arena, which the copy outlives. An absent value becomes null.
func (a *Arena) Adopt(v *Value) *Value {
	if v.Kind() <= Null {
		return nullValue
	}
	own := a.newValue(v.kind, v.text)
	own.literal, own.keyBits, own.touched = v.literal, v.keyBits, v.touched
	for _, m := range v.members {
		own.members = append(own.members, member{m.key, a.Adopt(m.value)})
	}
	return own
}

// AdoptFields sets some fields to another event's values, or to null where it has none.
func (e *Event) AdoptFields(from *Event, fields []Ref) error {
	for _, field := range fields {
		if err := e.Set(field, e.Adopt(from.Get(field))); err != nil {
			return err
		}
	}
	return nil
}
