package event

import "slices"

// Move takes a field out and sets it under another name. If that fails, or the field is
// absent, nothing changes.
func (e *Event) Move(from, to Ref) error {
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
		at = parent.find(last.key)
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
