package event

import "slices"

// Message returns the event as it leaves. A payload that nothing changed keeps its bytes.
func (e *Event) Message() (m Message) {
	e.StoreMessage(&m, nil)
	return m
}

// StoreMessage is [Event.Message] into its place in a batch, since a message is costly to copy.
// With a scratch, a payload that has changed may last only as long as that.
func (e *Event) StoreMessage(m *Message, scratch *Scratch) {
	*m = e.in
	if e.changed() {
		var depth int
		m.Payload = e.buildIn(scratch, e.expected, func(dst []byte) []byte {
			dst, depth = e.appendRoot(slices.Grow(dst, e.expected))
			return dst
		})
		m.markWritten(depth)
		if only := e.root.members; len(only) == 1 && only[0].key == messageKey && only[0].value.kind == String {
			m.written.message = only[0].value.text
		}
	}
	if e.metadata != nil && e.metadata.changed() {
		m.Metadata = nil
		if e.metadata.Len() > 0 {
			m.Metadata = e.BuildBytes(e.metadata.AppendJSON)
		}
	}
	m.Tags, m.SourceTags = e.numaflowTags(), nil
}

// AppendPayload appends the payload of [Event.Message].
func (e *Event) AppendPayload(dst []byte) []byte {
	if !e.changed() {
		return append(dst, e.in.Payload...)
	}
	dst, _ = e.appendRoot(dst)
	return dst
}

// appendRoot tags an event that has bytes which are not UTF-8.
func (e *Event) appendRoot(dst []byte) (_ []byte, depth int) {
	var enc encoder
	whole := enc.value(dst, e.root)
	if enc.metInvalidUTF8 {
		e.Fail(CharsetFailure)
		whole = enc.value(dst, e.root)
	}
	return whole, enc.deepest
}

const messagePrefix = `{"message":`

// WrapText turns a message of text into the one that [Event.ResetText] and [Event.Message] would give, without making a tree.
// The scratch is as for [Event.StoreMessage]. It changes nothing, and reports false, if the message has tags or its text is not UTF-8.
func (a *Arena) WrapText(m *Message, scratch *Scratch) bool {
	var enc encoder
	text := View(m.Payload)
	payload := a.buildIn(scratch, len(text), func(dst []byte) []byte {
		return append(enc.string(append(slices.Grow(dst, len(text)), messagePrefix...), text), '}')
	})
	if enc.metInvalidUTF8 || len(m.Tags)+len(m.SourceTags) > 0 {
		return false
	}
	m.Payload = payload
	m.markWritten(1)
	m.written.message = text
	return true
}
