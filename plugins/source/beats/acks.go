package beats

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"time"

	"github.com/numastash/numastash/pkg/kit/listen"
)

const (
	// A shipper gives up after 30 seconds without an answer.
	keepAliveInterval = 3 * time.Second
	writeTimeout      = 10 * time.Second
	// A shipper may send further windows before the first is acknowledged. Filebeat sends two.
	maxOpenWindows = 16
)

// window gets the sequence number of its last event, once Numaflow has them all.
type window chan uint32

// serve returns when the last window is answered.
func serve(c *listen.Conn, input *turnReader, frames *frameReader) error {
	windows, answered := make(chan window, maxOpenWindows), make(chan error)
	go func() {
		err := answer(c, windows)
		if err != nil {
			_ = c.Close() // to end the reading
		}
		for range windows { //nolint:revive // the reader may be waiting to add one
		}
		answered <- err
	}()
	err := func() error {
		defer close(windows)
		return receive(c, input, frames, windows)
	}()
	return cmp.Or(<-answered, err)
}

func receive(c *listen.Conn, input *turnReader, frames *frameReader, windows chan<- window) error {
	for c.Stopped().Err() == nil {
		if err := frames.startWindow(); errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		stored := make(window, 1)
		windows <- stored
		// Of a window that breaks off, the shipper need only send the rest again.
		err := input.during(frames.readWindow)
		last := frames.sequence
		if err := cmp.Or(c.Out.AfterAck(func() { stored <- last }), err); err != nil {
			return err
		}
	}
	return nil
}

// answer acknowledges the windows in order. While one is open, the number 0 tells the shipper to keep waiting.
func answer(c *listen.Conn, windows <-chan window) error {
	for stored := range windows {
		for isOpen := true; isOpen; {
			var sequence uint32
			select {
			case sequence = <-stored:
				isOpen = false
			case <-time.After(keepAliveInterval):
			case <-c.Out.Closed():
				if len(stored) > 0 {
					continue
				}
				return c.Stopped().Err()
			}
			_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // the write tells of a closed connection
			if _, err := c.Write(binary.BigEndian.AppendUint32([]byte{version, ackFrame}, sequence)); err != nil {
				return err
			}
		}
	}
	return nil
}
