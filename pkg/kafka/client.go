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
	"github.com/segmentio/kafka-go/sasl"

	"github.com/numastash/numastash/pkg/retry"
)

// Client talks to a cluster. It connects on first use.
type Client struct {
	kafkago.Client
	// Dialer makes a consumer group's connections.
	Dialer *kafkago.Dialer

	settings            Connection
	transport           *kafkago.Transport
	reached, triedLogin atomic.Bool
}

const dialTimeout = 10 * time.Second

// NewClient checks the settings, and returns their client.
func (c *Connection) NewClient() (*Client, error) {
	client := &Client{settings: *c}
	mechanism, err := c.mechanism()
	if mechanism != nil {
		mechanism = watchedLogin{mechanism, &client.triedLogin}
	}
	timeout := min(dialTimeout, c.RequestTimeoutMs.Duration/2) // so that a request lives to hear why
	client.transport = &kafkago.Transport{
		Dial: c.dial, DialTimeout: timeout, ClientID: c.ClientID, SASL: mechanism,
		IdleTimeout: c.ConnectionsMaxIdleMs.Duration, MetadataTTL: c.MetadataMaxAgeMs.Duration,
	}
	client.Client = kafkago.Client{Addr: kafkago.TCP(c.Brokers...), Timeout: c.RequestTimeoutMs.Duration, Transport: client.transport}
	client.Dialer = &kafkago.Dialer{DialFunc: c.dial, Timeout: timeout, ClientID: c.ClientID, SASLMechanism: mechanism}
	return client, errors.Join(c.Check(), err)
}

// watchedLogin notes that a broker has asked for credentials. Some refuse them by hanging up.
type watchedLogin struct {
	sasl.Mechanism
	tried *atomic.Bool
}

func (w watchedLogin) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	w.tried.Store(true)
	return w.Mechanism.Start(ctx)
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
	configuration, err := c.TLSConfig(address)
	if err != nil {
		return nil, explained{retry.Misconfigured(err)}
	}
	secured := tls.Client(socket, configuration)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, fmt.Errorf("TLS: no handshake with %s, which may not speak it on this port: %w", address, err)
	}
	return secured, nil
}

// Topics returns every topic that the user may see, by name. It never has one created.
func (c *Client) Topics(ctx context.Context) (map[string]kafkago.Topic, error) {
	metadata, err := c.Metadata(ctx, &kafkago.MetadataRequest{})
	if err != nil {
		return nil, err
	}
	c.reached.Store(true)
	topics := make(map[string]kafkago.Topic, len(metadata.Topics))
	for _, topic := range metadata.Topics {
		topics[topic.Name] = topic
	}
	return topics, nil
}

// Reset closes the idle connections and forgets the metadata. After an error it must be called,
// because kafka-go keeps old leaders, and even a failure to get any, until they expire.
func (c *Client) Reset() {
	c.transport.CloseIdleConnections()
}

// Pause waits after an error that follows so many others.
func (c *Client) Pause(ctx context.Context, err error, earlier int) error {
	first := c.settings.ReconnectBackoffMs.Duration
	if _, answered := errors.AsType[kafkago.Error](err); answered {
		first = c.settings.RetryBackoffMs.Duration
	}
	return retry.Sleep(ctx, max(first, min(first<<min(earlier, 10), time.Second)))
}
