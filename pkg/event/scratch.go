package event

import "sync"

// Scratch is a chunk for bytes whose last reader is known. Unlike an arena's own it is used again, and so makes no garbage.
type Scratch struct {
	chunk
	memory []byte
}

// It holds the outputs of a usual batch, or a few reads. What does not fit goes into the arena.
const scratchBytes = 512<<10 + minFreeBytes

var scratches = sync.Pool{New: func() any { return &Scratch{memory: make([]byte, 0, scratchBytes)} }}

// NewScratch returns an empty scratch.
func NewScratch() *Scratch {
	s := scratches.Get().(*Scratch)
	s.free = s.memory
	return s
}

// Release ends the life of the scratch, and of all that was written in it.
func (s *Scratch) Release() {
	scratches.Put(s)
}

// HasRoom reports whether so many bytes fit, and a few more. A nil scratch has none.
func (s *Scratch) HasRoom(bytes int) bool {
	return s != nil && cap(s.free) >= bytes+minFreeBytes
}

// Take returns an empty buffer of a size for which there is room.
func (s *Scratch) Take(bytes int) []byte {
	return s.keep(s.free[:bytes])[:0]
}

// buildIn is [Arena.BuildBytes] in a scratch, if that has room for the expected bytes.
func (a *Arena) buildIn(s *Scratch, expected int, write func(dst []byte) []byte) []byte {
	if s.HasRoom(expected) {
		return s.keep(write(s.free))
	}
	return a.BuildBytes(write)
}
