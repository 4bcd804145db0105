package event

import (
	"strings"
	"unsafe"
)

// Constant returns a copy of v that belongs to no arena and points into no payload, and the bytes that it takes.
// Any goroutine may [Arena.Clone] it into an event. Its keys are v's own, so they should be constants.
func Constant(v *Value) (_ *Value, bytes int) {
	if v.Kind() <= Bool {
		return v, 0
	}
	own := &Value{kind: v.kind, keyBits: v.keyBits, members: make([]member, len(v.members))}
	for i, m := range v.members {
		inner, innerBytes := Constant(m.value)
		own.members[i], bytes = member{m.key, inner}, bytes+innerBytes+int(unsafe.Sizeof(m))
	}
	if v.kind == String && skipPlain(v.text, 0) == len(v.text) {
		own.literal = `"` + v.text + `"`
		own.text = own.literal[1 : len(own.literal)-1]
	} else {
		own.text = strings.Clone(v.text)
	}
	return own, bytes + int(unsafe.Sizeof(*own)) + len(own.text)
}
