package event

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"
)

// Event is a message while a node works on it. A payload that is a JSON object is the
// event; any other payload is the event {"message": its text}.
//
// An event is reused: [Event.Reset] ends the life of its values and of the events derived from it.
type Event struct {
	*Arena
	in        Message
	root      *Value // nil until it is needed, for a payload that is known to parse
	wrapped   bool   // root is {"message": payload}
	replaced  bool   // root is not what in.Payload parses to
	expected  int    // the bytes to set aside for writing it; none for a derived event, which may be a small piece
	overLimit error  // why an object is wrapped
	metadata  *Value
	marks     []mark
	failures  int
	dropped   bool
	isReport  bool
	children  []*Event
}

// New returns an event that is ready for [Event.Reset].
func New(limits Limits) *Event {
	return &Event{Arena: NewArena(limits)}
}

// Reset makes e the event of a message. An object that is past the limits is an
// error, and the event then holds it as text.
func (e *Event) Reset(m *Message) error {
	e.clear(m)
	if m.isOwnJSON(e.limits.Depth) {
		e.root = nil
		return nil
	}
	return e.SetBytes(m.Payload)
}

// ResetText makes e the event {"message": the payload's text}, even if that text is JSON.
func (e *Event) ResetText(m *Message) {
	e.clear(m)
	e.wrap()
	e.wrapped, e.replaced = false, true
}

func (e *Event) clear(m *Message) {
	e.Recycle()
	e.in, e.expected = *m, len(m.Payload)
	e.wrapped, e.replaced, e.dropped = false, false, false
	e.metadata, e.children, e.marks, e.failures = nil, nil, e.marks[:0], 0
	if len(m.SourceTags) > 0 {
		e.adoptSourceTags()
	}
}

func (e *Event) wrap() {
	e.root, e.wrapped, e.overLimit = e.holding(View(e.in.Payload)), true, nil
}

// holding returns {"message": text}, as if it had been parsed.
func (e *Event) holding(text string) *Value {
	object := e.NewObject()
	object.members = append(object.members, member{messageLabel, e.NewString(text)})
	object.keyBits = messageLabel.bit()
	return object
}

func (e *Event) changed() bool {
	return e.replaced || e.root != nil && e.root.changed()
}

// Root returns the event's fields, without @metadata.
func (e *Event) Root() *Value {
	if e.root == nil {
		e.parseOwn()
	}
	return e.root
}

// isBareLine reports whether the event is known, without a tree, to have a message and no other field.
func (e *Event) isBareLine() bool {
	return e.root == nil && e.in.written.message != ""
}

//go:noinline
func (e *Event) parseOwn() {
	if !e.isBareLine() {
		// This process has held these values already, so their number is no reason to refuse them.
		p := parser{arena: e.Arena, text: View(e.in.Payload), room: math.MaxInt}
		e.root, _ = p.value(0, 0)
		return
	}
	e.root = e.holding(e.in.written.message)
	e.root.members[0].value.literal = View(e.in.Payload[len(messagePrefix) : len(e.in.Payload)-1])
}

// IsObject reports whether the payload, as it would leave now, is a JSON object.
func (e *Event) IsObject() bool {
	return !e.wrapped || e.root.changed()
}

// Payload returns the payload itself as JSON, whatever its kind, for nodes such as jq.
// To change one that is not an object, use [Event.SetPayload].
func (e *Event) Payload() (*Value, error) {
	if e.IsObject() {
		return e.Root(), nil
	}
	return e.ParseBytes(e.in.Payload)
}

// SetPayload replaces the payload with any JSON value.
func (e *Event) SetPayload(v *Value) {
	if v.Kind() == Object {
		e.root, e.wrapped, e.replaced = v, false, true
		return
	}
	var enc encoder
	e.in.Payload = e.BuildBytes(func(dst []byte) []byte { return enc.value(dst, v) })
	e.replaced = false
	e.wrap()
	if enc.metInvalidUTF8 {
		e.LabelFailure(CharsetFailure)
	}
}

// Normalize makes the payload leave as one line of valid JSON: text is wrapped in an object,
// and JSON is written anew only if it has line breaks or bytes that are not UTF-8.
func (e *Event) Normalize() {
	if e.root == nil {
		return
	}
	v, err := e.Payload()
	if raw := e.in.Payload; errors.Is(err, ErrTooManyValues) && utf8.Valid(raw) && json.Valid(raw) {
		if bytes.ContainsAny(raw, "\r\n") {
			var line bytes.Buffer
			_ = json.Compact(&line, raw) // it is valid
			e.in.Payload = line.Bytes()
		}
		return
	}
	if err != nil {
		e.SetPayload(e.root)
		return
	}
	if raw := e.in.Payload; bytes.IndexByte(raw, '\n') >= 0 || bytes.IndexByte(raw, '\r') >= 0 || !utf8.Valid(raw) {
		e.SetPayload(v)
	}
}

// Keys returns the message's Numaflow keys.
func (e *Event) Keys() []string {
	return e.in.Keys
}

// SetKeys replaces the message's Numaflow keys, and keeps the slice.
func (e *Event) SetKeys(keys []string) {
	for i, key := range keys {
		keys[i] = ValidText(key) // gRPC refuses any other string
	}
	e.in.Keys = keys
}

// Headers returns the message's headers, which must not be changed.
func (e *Event) Headers() map[string]string {
	return e.in.Headers
}

// EventTime returns the message's event time.
func (e *Event) EventTime() time.Time {
	return e.in.EventTime
}

// IsLate reports whether Numaflow's watermark had passed the event time.
func (e *Event) IsLate() bool {
	return e.in.IsLate
}

// ID returns the event's id, which is zero if its source cannot send it again.
func (e *Event) ID() ID {
	return e.in.ID
}

// SetEventTime sets the message's event time. Numaflow takes that only from sources and transformers.
func (e *Event) SetEventTime(t time.Time) {
	e.in.EventTime = t
}

// Drop keeps the event from going on.
func (e *Event) Drop() {
	e.dropped = true
}

// Derive returns a new event with the given payload and e's keys, tags and metadata.
// A nil payload stands for a copy of e's own. The events derived from e go on in its place.
func (e *Event) Derive(payload *Value) (*Event, error) {
	if len(e.children) > 0 { // the first takes the place of e
		if e.derived+1 >= e.limits.Outputs {
			return nil, e.limits.TooManyOutputs()
		}
		e.derived++
	}
	child := &Event{Arena: e.Arena, in: e.in, metadata: e.Clone(e.metadata), marks: slices.Clone(e.marks), failures: e.failures, isReport: e.isReport}
	child.in.ID = e.in.ID.Extend(uint64(len(e.children)))
	if payload == nil {
		child.root, child.wrapped, child.replaced = e.Clone(e.Root()), e.wrapped, e.replaced
	} else {
		child.SetPayload(payload)
	}
	e.children = append(e.children, child)
	return child, nil
}

// TooManyOutputs returns the error for an event that would become more events than the limit.
func (l Limits) TooManyOutputs() error {
	return fmt.Errorf("too many outputs from one event: the limit is %d (NUMASTASH_MAX_OUTPUTS)", l.Outputs)
}

// Recall undoes [Event.Drop] and [Event.Derive], so that e itself goes on.
func (e *Event) Recall() {
	for _, child := range e.children {
		child.Recall()
	}
	e.derived -= max(len(e.children)-1, 0)
	e.dropped, e.children = false, nil
}

// Outputs yields what goes on: e, or the events derived from it, less those that were dropped.
func (e *Event) Outputs(yield func(*Event) bool) {
	e.walk(yield)
}

func (e *Event) walk(yield func(*Event) bool) bool {
	if e.dropped {
		return true
	}
	if len(e.children) == 0 {
		return yield(e)
	}
	for _, child := range e.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// IsOnlyOutput reports whether [Event.Outputs] is just e.
func (e *Event) IsOnlyOutput() bool {
	return !e.dropped && len(e.children) == 0
}
