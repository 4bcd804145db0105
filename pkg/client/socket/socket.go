// Package socket sends bytes to a receiver that gives no answers, over TCP or TLS.
package socket

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
)

// Settings name the receiver.
type Settings struct {
	Host    string        `required:"true" desc:"The receiver's name or address."`
	Port    int           `required:"true" min:"1" desc:"Its port."`
	Confirm string        `default:"close" oneof:"close,none" desc:"With close, each batch has a connection of its own, and counts as stored when the receiver has read it all and hung up. With none, one connection stays open, and what is under way when it breaks is lost."`
	Timeout time.Duration `default:"1m" unit:"s" desc:"How long one batch may take."`
	network.TLSFiles
}

// Address returns the host and the port.
func (s *Settings) Address() string {
	return net.JoinHostPort(s.Host, strconv.Itoa(s.Port))
}

// Client sends one batch at a time.
type Client struct {
	settings *Settings
	usesTLS  bool
	// Header starts each connection.
	Header string
	dials  *rate.Limiter
	open   net.Conn
}

// Each closed connection keeps its port for a minute, and a host has 28,000.
const connectionsPerSecond = 200

// NewClient connects to nothing yet. The setting in needs is the one that turns TLS on.
func (s *Settings) NewClient(usesTLS bool, needs string) (*Client, error) {
	err := s.CheckTLS(usesTLS, needs)
	if s.Port > 65535 {
		err = errors.Join(err, config.Wrongf("PORT", "must be at most 65535"))
	}
	return &Client{settings: s, usesTLS: usesTLS, dials: rate.NewLimiter(connectionsPerSecond, connectionsPerSecond)}, err
}

// Connect tries the receiver.
func (c *Client) Connect(ctx context.Context) error {
	connection, err := c.settings.Dial(ctx, c.settings.Address(), c.usesTLS)
	if err != nil {
		return err
	}
	return connection.Close()
}

// Send calls warnOfLoss when a connection breaks on which earlier batches went unconfirmed.
func (c *Client) Send(ctx context.Context, data []byte, warnOfLoss func(what string, reason error)) (err error) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	if c.open != nil {
		if err = c.checkOpen(); err == nil {
			err = c.write(ctx, data)
		}
		if err == nil {
			return nil
		}
		warnOfLoss("the connection has ended, and the receiver may not have read all of the batches before", err)
		_ = c.Close() // it is broken
	}
	if err := c.dials.Wait(ctx); err != nil {
		return err
	}
	if c.open, err = c.settings.Dial(ctx, c.settings.Address(), c.usesTLS); err != nil {
		c.open = nil
		return err
	}
	err = c.write(ctx, append([]byte(c.Header), data...))
	if err != nil || c.settings.Confirm == "close" {
		_ = c.Close() // all is known by now
	}
	return err
}

// checkOpen finds a receiver that has hung up, since the next write would succeed all the same.
func (c *Client) checkOpen() error {
	_ = c.open.SetReadDeadline(time.Now().Add(200 * time.Microsecond)) // the read tells of a closed connection
	_, err := io.Copy(io.Discard, c.open)
	switch {
	case err == nil, hasHungUp(network.WithoutTLS(c.open).(*net.TCPConn)):
		return errors.New("the receiver has hung up")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil
	default:
		return err
	}
}

func (c *Client) write(ctx context.Context, data []byte) error {
	connection := c.open
	_ = connection.SetDeadline(time.Time{}) // the write tells of a closed connection
	defer context.AfterFunc(ctx, func() { _ = connection.SetDeadline(time.Now()) })()
	if _, err := connection.Write(data); err != nil || c.settings.Confirm != "close" {
		return err
	}
	return confirm(connection)
}

// confirm ends our side, and waits for the receiver to end its own. One that does so with bytes unread resets the connection.
func confirm(connection net.Conn) error {
	if secured, usesTLS := connection.(*tls.Conn); usesTLS {
		if err := secured.CloseWrite(); err != nil {
			return err
		}
	}
	socket := network.WithoutTLS(connection).(*net.TCPConn)
	_ = socket.CloseWrite() // the reads tell of a reset
	for _, layer := range []net.Conn{connection, socket} {
		_, err := io.Copy(io.Discard, layer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("the receiver has not hung up after the batch; if it never does, set CONFIRM to none: %w", err)
		}
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) { // many hang up without ending TLS
			return cmp.Or(network.ExplainTLS(err), err)
		}
	}
	if hasUnsent(socket) {
		return errors.New("the receiver hung up before it had the batch")
	}
	return nil
}

// Close closes the connection, if one is open.
func (c *Client) Close() error {
	if c.open == nil {
		return nil
	}
	defer func() { c.open = nil }()
	return c.open.Close()
}
