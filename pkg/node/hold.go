package node

// End says that a source has no more to give, and will end once all is acknowledged.
type End uint8

// The ends. The zero End is none.
const (
	Complete End = iota + 1
	CutShort     // the source has failed
)

// heldCallback is one of [Output.AfterAck], or with an input one of [Input].Acked.
type heldCallback struct {
	call  func()
	input int
}

// HoldAcks keeps acknowledgements from the source until release is called. Of an input's
// positions only the last is kept, so memory does not grow with its events.
func (f *Feed) HoldAcks() (release func()) {
	f.ackMutex.Lock()
	defer f.ackMutex.Unlock()
	f.holding = true
	return func() {
		f.ackMutex.Lock()
		defer f.ackMutex.Unlock()
		for _, callback := range f.held {
			callback.call()
		}
		f.holding, f.held = false, nil
		f.moved.Store(true)
	}
}

// tell tells the source that a chunk and all before it are acknowledged.
func (f *Feed) tell(c *chunk) {
	switch last := len(f.held) - 1; {
	case c.afterAck == nil:
	case !f.holding:
		c.afterAck()
		f.moved.Store(true)
	case c.input != 0 && last >= 0 && f.held[last].input == c.input:
		f.held[last].call = c.afterAck
	default:
		f.held = append(f.held, heldCallback{c.afterAck, c.input})
	}
}
