package event

import (
	"strings"
	"unsafe"
)

// Constant returns a copy of v that belongs to no arena and points into no payload, and the bytes that it takes.
// Any goroutine may [Arena.Clone] it into an event. Its JSON is made once, and a clone that nothing changes is written as that.
// Its keys are v's own, so they must not be parts of a payload.
func Constant(v *Value) (own *Value, bytes int) {
	if v.Kind() <= Bool {
		return v, 0
	}
	own = &Value{kind: v.kind, keyBits: v.keyBits, members: make([]member, len(v.members))}
	for i, m := range v.members {
		inner, innerBytes := Constant(m.value)
		own.members[i], bytes = member{m.label, inner}, bytes+innerBytes+int(unsafe.Sizeof(m))
	}
	switch {
	case v.kind == String && skipPlain(v.text, 0) == len(v.text):
		own.literal = `"` + v.text + `"`
		own.text = own.literal[1 : len(own.literal)-1]
	case v.kind == Number:
		own.text = strings.Clone(v.text)
		own.literal = own.text
	case v.kind == String:
		own.text = strings.Clone(v.text)
	case own.IsUTF8(): // or the encoder must meet those bytes in each event
		var buffer [1 << 10]byte
		own.literal = string(own.AppendJSON(buffer[:0]))
	}
	return own, bytes + int(unsafe.Sizeof(*own)) + max(len(own.text), len(own.literal))
}

// untouchedDepth returns how deeply an array or object nests, or 0 if anything in it was set or removed.
func (v *Value) untouchedDepth() int {
	if v.touched {
		return 0
	}
	depth := 1
	for _, m := range v.members {
		if m.value.kind >= Array {
			inner := m.value.untouchedDepth()
			if inner == 0 {
				return 0
			}
			depth = max(depth, inner+1)
		}
	}
	return depth
}
