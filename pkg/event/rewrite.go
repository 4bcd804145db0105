package event

// RewriteText passes all of the event's text through two functions. One gets the names of fields and the labels. The other gets
// strings, numbers and keys, in @metadata too. A number that changes becomes a string. The fields whose values are kept stay as they are.
func (e *Event) RewriteText(name, value func(string) string, kept map[*Value]bool) {
	var rewrite func(v *Value)
	rewrite = func(v *Value) {
		for i, m := range v.members {
			if kept[m.value] {
				continue
			}
			if key := name(m.key); key != m.key {
				for v.Field(key) != nil {
					key += "*"
				}
				v.members[i].key, v.keyBits, v.scans, v.touched = key, v.keyBits|keyBit(key), 0, true
			}
			if text := value(m.value.text); text != m.value.text && m.value.kind > Bool {
				v.SetAt(i, e.NewString(text))
			}
			rewrite(m.value)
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
