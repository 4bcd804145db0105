package event

import (
	"errors"
	"fmt"
	"slices"
)

const (
	messageKey   = "message"
	timestampKey = "@timestamp"
	metadataKey  = "@metadata"
)

var messageLabel = constantLabel(messageKey)

// Get returns a field, or nil. Where the event has no field of that name, @timestamp is the message's
// event time, and [@metadata][id] its id.
func (e *Event) Get(ref Ref) *Value {
	v := e.Stored(ref)
	if v != nil {
		return v
	}
	switch steps := ref.steps(); {
	case len(steps) == 1 && steps[0].key == timestampKey:
		return e.NewTime(e.in.EventTime)
	case len(steps) == 2 && steps[0].key == metadataKey && steps[1].key == "id" && !e.in.ID.IsZero():
		return e.NewString(e.in.ID.String())
	default:
		return nil
	}
}

// CheckField fails for a field of an object that was past the limits, of which [Event.Get] sees only the text.
func (e *Event) CheckField(ref Ref) error {
	if e.overLimit == nil || e.IsObject() || ref.IsZero() || ref.steps()[0].key == metadataKey {
		return nil
	}
	return e.overLimit
}

// Stored is [Event.Get] without those stand-ins.
func (e *Event) Stored(ref Ref) *Value {
	if ref.isTop() {
		root := e.Root()
		v := root.member(root.search(ref.path.label))
		if v == nil && ref.path.dotted != nil {
			e.noteMiss(ref)
		}
		return v
	}
	if ref.IsZero() {
		return nil
	}
	return follow(e.holder(ref))
}

// holder returns the tree that has the field, and the way there. A payload's own
// @metadata is data, and is read only where ours has no such name.
func (e *Event) holder(ref Ref) (*Value, []step) {
	if ref.steps()[0].key == metadataKey {
		ours, inner := e.Metadata(), ref.steps()[1:]
		if len(inner) == 0 && ours.Len() > 0 || len(inner) > 0 && inner[0].in(ours) != nil {
			return ours, inner
		}
	}
	return e.Root(), ref.steps()
}

// Metadata returns @metadata, which travels beside the payload.
func (e *Event) Metadata() *Value {
	if e.metadata == nil && len(e.in.Metadata) > 0 {
		// Only another program can have sent what does not parse; it passes on as it came.
		e.metadata, _ = e.ParseBytes(e.in.Metadata)
	}
	if e.metadata.Kind() != Object {
		e.metadata = e.NewObject()
	}
	return e.metadata
}

// SetError records why a node failed, in [@metadata][error].
func (e *Event) SetError(reason string) {
	e.Metadata().Put("error", e.NewString(reason))
}

// Set writes a field, making the objects above it. It fails, and changes nothing, where
// that would overwrite another value on the way.
func (e *Event) Set(ref Ref, v *Value) error {
	if ref.IsZero() || v == nil {
		return errors.New("a field needs a name and a value")
	}
	parent, steps := e.Root(), ref.steps()
	if ref.isTop() {
		parent.put(ref.path.label, v)
		return nil
	}
	if steps[0].key == metadataKey {
		if len(steps) == 1 {
			return e.setMetadata(v)
		}
		parent, steps = e.Metadata(), steps[1:]
	}
	for ; len(steps) > 1; steps = steps[1:] {
		child := steps[0].in(parent)
		if child.Kind() <= Null {
			break
		}
		parent = child
	}
	for i := len(steps) - 1; i > 0; i-- {
		outer := e.NewObject()
		outer.add(steps[i].label, v)
		v = outer
	}
	return put(parent, &steps[0], v, ref)
}

func put(parent *Value, at *step, v *Value, ref Ref) error {
	if parent.kind == Object {
		parent.put(at.label, v)
		return nil
	}
	if parent.kind != Array {
		return fmt.Errorf("cannot set %s: the field above it is %s", ref, parent.kind)
	}
	switch i := at.position(parent); {
	case i == parent.Len():
		parent.Append(v)
	case parent.At(i) != nil:
		parent.SetAt(i, v)
	default:
		return fmt.Errorf("cannot set %s: the array has no element %s", ref, at.key)
	}
	return nil
}

func (e *Event) setMetadata(v *Value) error {
	if v.kind != Object {
		return fmt.Errorf("cannot set %s to %s", metadataKey, v.kind)
	}
	e.metadata, v.touched = v, true
	return nil
}

// SetNewText is a parser's short way to set a field of the payload itself that is absent. For any other it does nothing, and reports false.
func (e *Event) SetNewText(ref Ref, text string) bool {
	root := e.Root()
	if !ref.isTop() || ref.path.dotted != nil || root.search(ref.path.label) >= 0 {
		return false
	}
	root.add(ref.path.label, e.newScalar(String, text, ""))
	return true
}

// Add writes a field as Logstash's add_field does: one that has a value becomes an array of both.
func (e *Event) Add(ref Ref, v *Value) error {
	if old := e.Stored(ref); old.Kind() > Null {
		if tree, _ := e.holder(ref); tree == e.Root() && ref.steps()[0].key == metadataKey {
			old = e.Clone(old) // the payload's own @metadata stays as it is
		}
		all := e.asArray(old)
		all.Append(v)
		v = all
	}
	return e.Set(ref, v)
}

func (e *Event) asArray(v *Value) *Value {
	switch v.Kind() {
	case Absent, Null:
		return e.NewArray()
	case Array:
		return v
	default:
		return e.NewArray(v)
	}
}

// Remove takes a field out and returns it, or nil.
func (e *Event) Remove(ref Ref) *Value {
	if ref.IsZero() {
		return nil
	}
	if v := e.removeTop(ref); v != nil {
		return v
	}
	tree, steps := e.holder(ref)
	if len(steps) == 0 {
		e.metadata = e.NewObject()
		e.metadata.touched = true
		return tree
	}
	parent, last := follow(tree, steps[:len(steps)-1]), steps[len(steps)-1]
	if parent.Kind() == Array {
		return parent.deleteAt(last.position(parent))
	}
	removed := parent.Delete(last.key)
	if removed == nil {
		e.noteMiss(ref)
	}
	return removed
}

// removeTop is [Event.Remove] for a field of the payload itself that is there.
func (e *Event) removeTop(ref Ref) *Value {
	if !ref.isTop() {
		return nil
	}
	root := e.Root()
	return root.deleteAt(root.search(ref.path.label))
}

// Move takes a field out and sets it under another name. If that fails, or the field is
// absent, nothing changes.
func (e *Event) Move(from, to Ref) error {
	if from.isTop() && to.isTop() && from.path.key != to.path.key { // setting such a field cannot fail
		if v := e.removeTop(from); v != nil {
			return e.Set(to, v)
		}
	}
	v := e.Get(from)
	if v == nil || from.Equal(to) {
		return nil
	}
	tree, steps := e.holder(from)
	if len(steps) == 0 { // all of @metadata
		e.Remove(from)
		err := e.Set(to, v)
		if err != nil {
			e.metadata = tree
		}
		return err
	}
	parent, last := follow(tree, steps[:len(steps)-1]), steps[len(steps)-1]
	at := last.position(parent)
	if parent.kind == Object {
		at = parent.search(last.label)
	}
	if at < 0 { // the stand-in for @timestamp
		return e.Set(to, v)
	}
	taken := parent.members[at]
	parent.deleteAt(at)
	err := e.Set(to, v)
	if err != nil {
		parent.members, parent.scans = slices.Insert(parent.members, at, taken), 0
	}
	return err
}
