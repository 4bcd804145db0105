package event

import (
	"cmp"
	"strconv"
)

// Rewriting says how [Event.RewriteText] changes an event's text.
type Rewriting struct {
	// Name gets the names of fields, and the labels.
	Name func(string) string
	// Value gets strings, numbers and keys, in @metadata too. A number that changes becomes a string.
	Value func(string) string
	// Kept are the values whose fields stay as they are.
	Kept map[*Value]bool
	// Reversible lets [Arena.Original] undo the changes to values.
	Reversible bool
}

// RewriteText changes all of the event's text.
func (e *Event) RewriteText(r Rewriting) {
	e.rewriteMembers(e.Root(), &r)
	e.rewriteMembers(e.Metadata(), &r)
	var keys []string
	for _, key := range e.in.Keys {
		keys = append(keys, r.Value(key))
	}
	e.in.Keys = keys
	for i, m := range e.marks {
		if m.failure == 0 {
			e.marks[i].name = r.Name(m.name)
		}
	}
}

func (a *Arena) rewriteMembers(v *Value, r *Rewriting) {
	var renamed []renaming
	for i, m := range v.members {
		if r.Kept[m.value] {
			continue
		}
		if key := r.Name(m.key); key != m.key {
			renamed = append(renamed, renaming{i, key})
		}
		if m.value.kind >= Array {
			a.rewriteMembers(m.value, r)
		} else if changed := a.rewriteScalar(m.value, r); changed != m.value {
			v.SetAt(i, changed)
		}
	}
	if renamed != nil {
		v.rename(renamed)
	}
}

func (a *Arena) rewriteScalar(v *Value, r *Rewriting) *Value {
	rewritten := func(v *Value) *Value {
		if text := r.Value(v.text); text != v.text && v.kind > Bool {
			return a.NewString(text)
		}
		return v
	}
	changed, original := rewritten(v), a.originals[v]
	switch {
	case r.Reversible && changed != v:
		if a.originals == nil {
			a.originals = map[*Value]*Value{}
		}
		a.originals[changed] = cmp.Or(original, v)
	case !r.Reversible && original != nil:
		a.originals[changed] = rewritten(original)
	}
	return changed
}

// Original returns a value as it would be without the reversible rewritings of this event.
func (a *Arena) Original(v *Value) *Value {
	if a.originals == nil || v.Len() == 0 {
		return cmp.Or(a.originals[v], v)
	}
	original := a.Clone(v)
	for i, m := range v.members {
		original.SetAt(i, a.Original(m.value))
	}
	return original
}

type renaming struct {
	position int
	key      string
}

// rename gives some members new keys. One that is taken gets a number.
func (v *Value) rename(renamed []renaming) {
	taken := map[string]bool{}
	for _, m := range v.members {
		taken[m.key] = true
	}
	number := 1
	for _, r := range renamed {
		key := r.key
		for taken[key] {
			number++
			key = r.key + strconv.Itoa(number)
		}
		taken[key] = true
		v.members[r.position].label = newLabel(key)
		v.keyBits |= v.members[r.position].bit()
	}
	v.scans, v.touched = 0, true
}
