package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

// Client talks to a cluster. It connects on first use.
type Client struct {
	kafkago.Client

	settings            Connection
	transport           *transport
	brokers             atomic.Pointer[[]kafkago.Broker] // as they were last listed
	reached, triedLogin atomic.Bool
}

// transport starts from addresses that can change.
type transport struct {
	kafkago.Transport
	seeds atomic.Pointer[net.Addr]
}

func (t *transport) RoundTrip(ctx context.Context, _ net.Addr, request kafkago.Request) (kafkago.Response, error) {
	return t.Transport.RoundTrip(ctx, *t.seeds.Load(), request)
}

const dialTimeout = 10 * time.Second

// NewClient checks the settings, and returns their client. The variables supply those that start with AWS_.
func (c *Connection) NewClient(variables *config.Variables) (*Client, error) {
	client := &Client{settings: *c}
	client.settings.Brokers = c.addresses()
	mechanism, err := c.mechanism(variables)
	if mechanism != nil {
		mechanism = watchedLogin{mechanism, &client.triedLogin}
	}
	timeout := min(dialTimeout, c.RequestTimeoutMs.Duration/2) // so that a request lives to hear why
	client.transport = &transport{Transport: kafkago.Transport{
		Dial: c.dial, DialTimeout: timeout, ClientID: c.ClientID, SASL: mechanism,
		IdleTimeout: c.ConnectionsMaxIdleMs.Duration, MetadataTTL: c.MetadataMaxAgeMs.Duration,
	}}
	client.Client = kafkago.Client{Addr: kafkago.TCP(client.settings.Brokers...), Timeout: c.RequestTimeoutMs.Duration, Transport: client.transport}
	client.Reset()
	return client, errors.Join(c.Check(), err)
}

func (c *Connection) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if deadline, ok := ctx.Deadline(); ok { // which all brokers share, so a silent one must leave time for the next
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	connection, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	ready, err := c.prepare(ctx, connection.(*net.TCPConn), address)
	if err != nil {
		_ = connection.Close() // it has failed already
	}
	return ready, err
}

func (c *Connection) prepare(ctx context.Context, socket *net.TCPConn, address string) (_ net.Conn, err error) {
	if c.SendBufferBytes > 0 {
		err = socket.SetWriteBuffer(c.SendBufferBytes)
	}
	if c.ReceiveBufferBytes > 0 {
		err = errors.Join(err, socket.SetReadBuffer(c.ReceiveBufferBytes))
	}
	if err != nil || !c.usesTLS() {
		return socket, err
	}
	configuration, err := c.TLSConfig()
	if err != nil {
		return nil, explained{retry.Misconfigured(err)}
	}
	configuration.ServerName, _, _ = net.SplitHostPort(address) // it has been dialled
	secured := tls.Client(socket, configuration)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, fmt.Errorf("TLS: no handshake with %s, which may not speak it on this port: %w", address, err)
	}
	return secured, nil
}

// Pause waits after an error that follows so many others.
func (c *Client) Pause(ctx context.Context, err error, earlier int) error {
	first := c.settings.ReconnectBackoffMs.Duration
	if _, answered := errors.AsType[kafkago.Error](err); answered {
		first = c.settings.RetryBackoffMs.Duration
	}
	return retry.Sleep(ctx, max(first, min(first<<min(earlier, 10), time.Second)))
}
