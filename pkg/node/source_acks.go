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
	input int64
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

// notify tells the source that a chunk and all before it are acknowledged.
func (f *Feed) notify(c *chunk) {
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

// Drain waits until all that was sent is acknowledged, which may still happen after the source
// was stopped, and reports whether it was. A source that commits its position does so once more after it.
// Nothing may be sent afterwards. The failure is the error that the source is about to return, or nil.
func (o *Output) Drain(failure error) bool {
	if failure != nil && o.feed.stopped.Err() == nil {
		return o.awaitAcks(CutShort)
	}
	return o.awaitAcks(Complete)
}

// AwaitAcks is [Output.Drain] for a source that may then send more. See [Info].PacedByAcks.
func (o *Output) AwaitAcks() bool {
	return o.awaitAcks(0)
}

func (o *Output) awaitAcks(end End) bool {
	drained, notice := make(chan struct{}), &chunk{end: end}
	if o.AfterAck(func() { close(drained) }) != nil {
		return false
	}
	for reader := o.feed.chunks; ; reader = nil {
		select {
		case reader <- notice:
		case <-drained:
			return true
		case <-o.feed.closed:
			return false
		}
	}
}
