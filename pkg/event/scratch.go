package event

import "sync"

// Scratch is a chunk for outputs that their reader copies at once. Unlike an arena's own it is used again, and so makes no garbage.
type Scratch struct {
	chunk
	memory []byte
}

// It holds the outputs of a usual batch. Those that no longer fit go into the arena.
const scratchBytes = 512 << 10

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

func (s *Scratch) hasRoom(bytes int) bool {
	return s != nil && cap(s.free) >= bytes+minFreeBytes
}
