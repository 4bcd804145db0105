package beats

import (
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/kit/listen"
)

const (
	// A window that is being read needs a decompressor, so only so many connections read one at once.
	maxTurns = 64
	// A sender that keeps its connection waiting for so long goes on without a turn, and so holds up no other.
	slowSender = 100 * time.Millisecond
)

// turnReader reads a connection, and gives up its turn when the sender is slow.
type turnReader struct {
	conn  *listen.Conn
	turns chan struct{}
	// endTurn may be called more than once, and from a timer.
	endTurn  func()
	waitLeft time.Duration
}

// during waits for a turn in which to call read. Nothing may be queued, since that would hold up those who have one.
func (r *turnReader) during(read func() error) error {
	r.turns <- struct{}{}
	r.endTurn, r.waitLeft = sync.OnceFunc(func() { <-r.turns }), slowSender
	defer func() {
		r.endTurn()
		r.waitLeft = 0
	}()
	return read()
}

func (r *turnReader) Read(p []byte) (int, error) {
	if r.waitLeft <= 0 {
		return r.conn.Read(p)
	}
	if err := r.conn.Out.Flush(); err != nil { // a full pipeline is not the sender's delay
		return 0, err
	}
	start, timer := time.Now(), time.AfterFunc(r.waitLeft, r.endTurn)
	n, err := r.conn.Read(p)
	timer.Stop()
	r.waitLeft -= time.Since(start)
	if r.waitLeft <= 0 {
		r.endTurn()
	}
	return n, err
}
