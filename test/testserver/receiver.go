package testserver

import (
	"bufio"
	"net"
	"slices"
	"sync"
	"testing"
)

// LineReceiver takes lines over TCP, and answers nothing.
type LineReceiver struct {
	Gate
	Port string

	mu    sync.Mutex
	lines []string
}

// NewLineReceiver starts one on loopback.
func NewLineReceiver(tb testing.TB) *LineReceiver {
	r := &LineReceiver{}
	listener := r.Listen(tb)
	_, r.Port, _ = net.SplitHostPort(listener.Addr().String())
	tb.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go r.read(connection)
		}
	}()
	return r
}

func (r *LineReceiver) read(connection net.Conn) {
	defer connection.Close() //nolint:errcheck // the gate may have closed it
	for lines := bufio.NewScanner(connection); lines.Scan(); {
		r.mu.Lock()
		r.lines = append(r.lines, lines.Text())
		r.mu.Unlock()
	}
}

// Lines returns those that have arrived.
func (r *LineReceiver) Lines() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.lines)
}
