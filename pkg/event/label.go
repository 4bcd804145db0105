package event

import (
	"strings"
	"unsafe"
)

// label is a member's key, with what makes it quick to find and to write.
type label struct {
	key  string
	hash uint32
	// isQuoted says that the key lies in a text as "key": with at least shortBytes from its opening quote on.
	isQuoted bool
}

const shortBytes = 32

var padding = strings.Repeat(" ", shortBytes)

func newLabel(key string) label {
	if key == "" {
		return label{}
	}
	return label{key: key, hash: uint32(len(key))*7 + uint32(key[0])*3 + uint32(key[len(key)-1])}
}

// labelIn is for a key without escapes that lies in a text, between the quotes at these offsets.
func labelIn(text string, opening, closing int) label {
	l := newLabel(text[opening+1 : closing])
	l.isQuoted = uint(closing-opening-2) < shortBytes-3 && opening+shortBytes <= len(text) && text[closing+1] == ':'
	return l
}

// constantLabel is for a key that many events get.
func constantLabel(key string) label {
	if skipPlain(key, 0) < len(key) {
		return newLabel(key)
	}
	return labelIn(`"`+key+`":`+padding, 0, len(key)+1)
}

// bit stands for the key in an object's Bloom filter.
func (l label) bit() uint64 {
	return 1 << (l.hash % 64)
}

// appendQuoted is for a label that isQuoted. It appends "key":.
func (l *label) appendQuoted(dst []byte) []byte {
	quoted := (*[shortBytes]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(l.key)), -1))
	return appendShort(dst, quoted, len(l.key)+len(`"":`))
}

// appendShort appends the start of a text, to a dst with room for all of it. Two copies of a fixed size need no call.
func appendShort(dst []byte, text *[shortBytes]byte, size int) []byte {
	const half = shortBytes / 2
	room := dst[len(dst) : len(dst)+shortBytes]
	*(*[half]byte)(room) = [half]byte(text[:])
	*(*[half]byte)(room[half:]) = [half]byte(text[half:])
	return dst[:len(dst)+size]
}
