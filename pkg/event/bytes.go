package event

import "unicode/utf8"

// Bytes returns the payload as it would leave now. The result must not be changed.
func (e *Event) Bytes() []byte {
	if e.changed() {
		return e.BuildBytes(e.root.AppendJSON)
	}
	return e.in.Payload
}

// SetBytes replaces the payload with bytes that will never change. They leave as they are, and a
// later step reads them as the next vertex would. The error is that of [Event.Reset].
func (e *Event) SetBytes(payload []byte) error {
	e.in.Payload, e.expected, e.replaced = payload, len(payload), false
	if first, _ := nextByte(View(payload), 0); first != '{' {
		e.wrap()
		return nil
	}
	var err error
	if e.root, err = e.ParseBytes(payload); err == nil {
		e.wrapped = false
		return nil
	}
	e.wrap()
	if IsOverLimit(err) {
		e.overLimit = err
	}
	return e.overLimit
}

// IsUTF8 reports whether all of the payload's keys and strings are UTF-8.
func (e *Event) IsUTF8() bool {
	if e.changed() {
		return e.root.IsUTF8()
	}
	return e.in.isOwnJSON(e.limits.Depth) || utf8.Valid(e.in.Payload)
}

// IsUTF8 reports whether all of a value's keys and strings are. Its JSON no longer tells.
func (v *Value) IsUTF8() bool {
	if v == nil {
		return true
	}
	for _, m := range v.members {
		if !utf8.ValidString(m.key) || !m.value.IsUTF8() {
			return false
		}
	}
	return v.literal != "" || utf8.ValidString(v.text)
}
