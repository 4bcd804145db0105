// Package idle keeps the machines of a language between runs, where they cost so much to make that a [sync.Pool] would drop them too often.
package idle

import "runtime"

// List holds up to one machine for each core. It is safe for concurrent use.
type List[Machine any] chan *Machine

// NewList returns an empty list.
func NewList[Machine any]() List[Machine] {
	return make(List[Machine], runtime.GOMAXPROCS(0))
}

// Take returns nil if there is none.
func (l List[Machine]) Take() *Machine {
	select {
	case m := <-l:
		return m
	default:
		return nil
	}
}

// Put drops a machine for which there is no room.
func (l List[Machine]) Put(m *Machine) {
	select {
	case l <- m:
	default:
	}
}
