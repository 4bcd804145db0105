package jolt

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
)

// output is a place in a shift's result.
type output struct {
	written string
	path    path
}

func parseOutputs(at place, spec *event.Value) (outputs []output) {
	switch spec.Kind() {
	case event.Null:
	case event.String:
		outputs = append(outputs, output{spec.Text(), parsePath(at, spec.Text())})
	case event.Array:
		for i, element := range spec.Elements() {
			outputs = append(outputs, parseOutputs(at.element(i), element)...)
		}
	default:
		at.refusef("it is %s, not a path to write to", spec.Kind())
	}
	return outputs
}

// write puts a copy of v under the holder's one element, making what is missing on the way.
// Values that meet in one place become an array.
func (o *output) write(r *run, holder, v *event.Value) {
	r.addresses = r.addresses[:0]
	for i := range o.path {
		to, ok := o.path[i].resolve(r)
		if !ok {
			return
		}
		r.addresses = append(r.addresses, to)
	}
	parent, at := holder, address{kind: toElement}
	for _, next := range r.addresses {
		child, needed := at.get(parent), next.container()
		if child.Kind() <= event.Null {
			child = r.newContainer(needed)
			at.set(r, parent, child)
		} else if child.Kind() != needed {
			r.fail(fmt.Errorf("cannot write to %q: it needs %s where %s was written", o.written, needed, child.Kind()))
			return
		}
		parent, at = child, next
	}
	switch old := at.get(parent); old.Kind() {
	case event.Absent, event.Null:
		at.set(r, parent, r.copy(v))
	case event.Array:
		old.Append(r.copy(v))
	default:
		at.set(r, parent, r.NewArray(old, r.copy(v)))
	}
}

func (a *address) container() event.Kind {
	if a.kind == toField {
		return event.Object
	}
	return event.Array
}

func (a *address) get(parent *event.Value) *event.Value {
	switch a.kind {
	case toField:
		return parent.Field(a.key)
	case toEnd:
		return nil
	default:
		return parent.At(a.index)
	}
}

func (a *address) set(r *run, parent, v *event.Value) {
	switch {
	case a.kind == toField:
		r.spend(len(a.key))
		parent.Put(a.key, v)
	case a.kind == toEnd:
		parent.Append(v)
	case r.pad(parent, a.index+1):
		parent.SetAt(a.index, v)
	}
}
