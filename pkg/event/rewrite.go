package event

import (
	"maps"
	"slices"
	"strconv"
)

// RewriteText passes all of the event's text through two functions. One gets the names of fields and the labels. The other gets
// strings, numbers and keys, in @metadata too. A number that changes becomes a string. The fields whose values are kept stay as they are.
func (e *Event) RewriteText(name, value func(string) string, kept map[*Value]bool) {
	var rewrite func(v *Value)
	rewrite = func(v *Value) {
		renamed := map[int]string{}
		for i, m := range v.members {
			if kept[m.value] {
				continue
			}
			if key := name(m.key); key != m.key {
				renamed[i] = key
			}
			if text := value(m.value.text); text != m.value.text && m.value.kind > Bool {
				v.SetAt(i, e.NewString(text))
			}
			rewrite(m.value)
		}
		if len(renamed) > 0 {
			v.rename(renamed)
		}
	}
	rewrite(e.Root())
	rewrite(e.Metadata())
	var keys []string
	for _, key := range e.in.Keys {
		keys = append(keys, value(key))
	}
	e.in.Keys = keys
	for i, m := range e.marks {
		if m.failure == 0 {
			e.marks[i].name = name(m.name)
		}
	}
}

// rename gives the members at some positions new keys. One that is taken gets a number.
func (v *Value) rename(keys map[int]string) {
	taken := map[string]bool{}
	for _, m := range v.members {
		taken[m.key] = true
	}
	number := 1
	for _, i := range slices.Sorted(maps.Keys(keys)) {
		key := keys[i]
		for taken[key] {
			number++
			key = keys[i] + strconv.Itoa(number)
		}
		taken[key] = true
		v.members[i].key = key
		v.keyBits |= keyBit(key)
	}
	v.scans, v.touched = 0, true
}
