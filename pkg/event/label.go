package event

import (
	"strings"
	"unsafe"
)

// label is a member's key, with what makes it quick to find and to write.
type label struct {
	key  string
	hash uint32
	// isQuoted says that the key lies in a text as "key": with at least quotedBytes from its opening quote on.
	isQuoted bool
}

const quotedBytes = 32

func newLabel(key string) label {
	if key == "" {
		return label{}
	}
	return label{key: key, hash: uint32(len(key))*7 + uint32(key[0])*3 + uint32(key[len(key)-1])}
}

// labelIn is for a key without escapes that lies in a text, between the quotes at these offsets.
func labelIn(text string, opening, closing int) label {
	l := newLabel(text[opening+1 : closing])
	l.isQuoted = uint(closing-opening-2) < quotedBytes-3 && opening+quotedBytes <= len(text) && text[closing+1] == ':'
	return l
}

// constantLabel is for a key that many events get.
func constantLabel(key string) label {
	if skipPlain(key, 0) < len(key) {
		return newLabel(key)
	}
	return labelIn(`"`+key+`":`+strings.Repeat(" ", quotedBytes), 0, len(key)+1)
}

// bit stands for the key in an object's Bloom filter.
func (l label) bit() uint64 {
	return 1 << (l.hash % 64)
}

// copyQuoted writes "key": and whatever follows it, since a copy of a fixed size needs no call. It returns the length that counts.
func (l *label) copyQuoted(room *[quotedBytes]byte) int {
	const half = quotedBytes / 2
	quoted := (*[quotedBytes]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(l.key)), -1))
	*(*[half]byte)(room[:half]) = [half]byte(quoted[:half])
	*(*[half]byte)(room[half:]) = [half]byte(quoted[half:])
	return len(l.key) + len(`"":`)
}
