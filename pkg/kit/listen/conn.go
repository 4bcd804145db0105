package listen

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Conn is one sender's connection. While the pipeline has no room it is not read, which holds the sender back.
type Conn struct {
	net.Conn
	// Out is the connection's own.
	Out    *node.Output
	Sender Sender
	// IdleTimeout, if set, ends a connection that sends nothing for so long.
	IdleTimeout time.Duration

	stopped    context.Context
	drain      drain
	isAmongFew bool
}

const handshakeTimeout = 10 * time.Second

var errStopped = fmt.Errorf("the source has stopped: %w", context.Canceled)

// isOrdinaryEnd includes a reset, which is how many health checks hang up.
func isOrdinaryEnd(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) || errors.Is(err, syscall.ECONNRESET)
}

func (c *Conn) shakeHands() error {
	secured, usesTLS := c.Conn.(*tls.Conn)
	if !usesTLS {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.stopped, handshakeTimeout)
	defer cancel()
	if err := secured.HandshakeContext(ctx); err != nil {
		return fmt.Errorf("TLS: %w", err)
	}
	if shown := secured.ConnectionState().PeerCertificates; len(shown) > 0 {
		c.Sender.Subject = shown[0].Subject.String()
	}
	return nil
}

func (c *Conn) hurry() {
	_ = c.SetReadDeadline(time.Now().Add(quietAtStop)) // it fails only when the connection is closed
}

// Stopped ends when the source is asked to stop.
func (c *Conn) Stopped() context.Context {
	return c.stopped
}

// Read first sends what is queued in Out, so that no event waits for a slow sender.
func (c *Conn) Read(p []byte) (int, error) {
	if err := c.Out.Flush(); err != nil {
		return 0, err
	}
	if c.IdleTimeout > 0 {
		_ = c.SetReadDeadline(time.Now().Add(c.IdleTimeout)) // the read tells of a closed connection
	}
	for {
		if c.stopped.Err() != nil {
			if !c.drain.hasTime(c.Out, "closed a connection that was still sending") {
				return 0, errStopped
			}
			c.hurry()
		}
		n, err := c.Conn.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) || c.stopped.Err() == nil {
			return n, err
		}
		if n > 0 { // TLS may give both
			return n, nil
		}
		if !hasInput(network.WithoutTLS(c.Conn).(syscall.Conn)) {
			return 0, errStopped
		}
	}
}

// announceStop half-closes the connection when the source stops. A sender that gets no answers can notice only that.
func (c *Conn) announceStop() (cancel func() bool) {
	return context.AfterFunc(c.stopped, func() {
		_ = c.Conn.(interface{ CloseWrite() error }).CloseWrite() // the reader tells of a broken connection
	})
}

// Decode reads a connection without answers to its end, with the source's codec.
func (c *Conn) Decode() error {
	defer c.announceStop()()
	_, err := c.Out.Decode(context.Background(), node.Input{Name: c.Sender.String(), Stream: codec.Stream{Reader: c}, ReadOnce: true})
	return err
}

// Frames reads a connection without answers to its end, and calls use with each frame that next takes from it.
// A frame that is too long or cut short becomes a failure event.
func (c *Conn) Frames(next func(*codec.Window) codec.Record, use func(frame []byte) error) error {
	defer c.announceStop()()
	window := c.Out.Decoder().NewWindow(c)
	if c.isAmongFew {
		window.UseLargeBuffers()
	}
	for window.Has(0) {
		var err error
		switch frame := next(window); {
		case frame.Failure != "":
			err = c.Out.QueueRecord(c.Sender.String(), frame)
		case len(frame.Data) > 0:
			err = use(frame.Data)
		}
		if err != nil {
			return err
		}
	}
	if cut, isCut := errors.AsType[*codec.CutShort](window.Failure()); isCut {
		return c.Out.QueueRecord(c.Sender.String(), codec.Record{Data: cut.Rest, Failure: event.SourceFailure, Err: cut.Err})
	}
	return window.Failure()
}
