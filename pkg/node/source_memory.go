package node

import (
	"sync/atomic"

	"github.com/numastash/numastash/pkg/event"
)

// ReuseMemory lets the source write over what it has read, once that is acknowledged. It is called before the first Read,
// by a host that reads no message after its acknowledgement, and all of whose nodes have the trait KeepsNothing.
func (f *Feed) ReuseMemory() {
	if !f.listens() {
		f.output.memory = &sourceMemory{waiting: &f.waitingScratches}
	}
	for range cap(f.slots) { // a listener has many connections, but only those with a slot write payloads
		free := <-f.slots
		f.slots <- slot{free.event, &sourceMemory{waiting: &f.waitingScratches}}
	}
}

// sourceMemory gives a source the buffers that it reads into, and the room for its payloads. A full scratch goes with the
// next chunk, and is released when that is acknowledged. All earlier chunks then are too, so no message in it is left.
type sourceMemory struct {
	input, payloads *event.Scratch
	full            []*event.Scratch
	waiting         *atomic.Int64 // the feed's count
}

// Further full scratches are left to the collector. A long stretch without records sends no chunk,
// and one event in a sink that is down holds up the acknowledgements of all later ones.
const maxWaitingScratches = 64

// withRoom returns a scratch, or the next one if that is full.
func (m *sourceMemory) withRoom(s *event.Scratch, bytes int) *event.Scratch {
	if s.HasRoom(bytes) {
		return s
	}
	if s != nil && m.waiting.Load() < maxWaitingScratches {
		m.full = append(m.full, s)
		m.waiting.Add(1)
	}
	return event.NewScratch()
}

// newBuffer is called when the last buffer has given all its records.
func (m *sourceMemory) newBuffer(bytes int) []byte {
	m.input = m.withRoom(m.input, bytes)
	return m.input.Take(bytes)
}

// forPayload returns nil where payloads must last, and for one that would waste much of a scratch.
func (m *sourceMemory) forPayload(bytes int) *event.Scratch {
	const largest = 32 << 10
	if m == nil || bytes > largest {
		return nil
	}
	m.payloads = m.withRoom(m.payloads, bytes)
	return m.payloads
}

func (m *sourceMemory) takeFull() (full []*event.Scratch) {
	if m != nil {
		full, m.full = m.full, nil
	}
	return full
}

func (f *Feed) releaseScratches(c *chunk) {
	for _, s := range c.scratches {
		s.Release()
		f.waitingScratches.Add(-1)
	}
}
