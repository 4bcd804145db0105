package event

import (
	"bytes"
	"errors"
)

// Bytes returns the payload as it would leave now. The result must not be changed.
func (e *Event) Bytes() []byte {
	if e.replaced || e.root.changed() {
		return e.BuildBytes(e.root.AppendJSON)
	}
	return e.in.Payload
}

// SetBytes replaces the payload with bytes that will never change. They leave as they are, and a
// later step reads them as the next vertex would. The error is that of [Event.Reset].
func (e *Event) SetBytes(payload []byte) error {
	e.in.Payload, e.expected, e.replaced = payload, len(payload), false
	if text := bytes.TrimLeft(payload, " \t\r\n"); len(text) == 0 || text[0] != '{' {
		e.wrap()
		return nil
	}
	var err error
	if e.root, err = e.ParseBytes(payload); err == nil {
		e.wrapped = false
		return nil
	}
	if e.wrap(); errors.Is(err, ErrTooDeep) {
		return err
	}
	return nil
}
