package mqtt

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/retry"
)

// Session is what the broker keeps for a client. The zero Session ends with its connection, and disturbs no other.
type Session struct {
	ClientID string
	Expiry   time.Duration
}

// Conn is one connection. It stays alive while nobody takes from Incoming.
type Conn struct {
	// Welcome is the broker's answer to the login.
	Welcome *packets.Connack
	// Incoming is closed when the connection ends, and Err then says why.
	Incoming <-chan packets.Packet

	socket    net.Conn
	keepAlive time.Duration
	wake      chan struct{}
	life      context.Context
	end       context.CancelCauseFunc

	mu                  sync.Mutex
	outgoing            bytes.Buffer
	pings, awaitedReply int
}

// Dial connects and logs in.
func (c *Connection) Dial(ctx context.Context, session Session) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.KeepAlive)
	defer cancel()
	socket, err := c.TLSFiles.Dial(ctx, c.Broker.address, c.Broker.usesTLS)
	if err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = socket.Close() })
	welcome, err := c.logIn(socket, session)
	if !stopWatching() || err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("the broker %s: %w", c.Broker.address, cmp.Or(ctx.Err(), err))
	}
	incoming := make(chan packets.Packet, 64)
	conn := &Conn{Welcome: welcome, Incoming: incoming, socket: socket, keepAlive: c.KeepAlive, wake: make(chan struct{}, 1)}
	if seconds := welcome.Properties.ServerKeepAlive; seconds != nil && *seconds > 0 {
		conn.keepAlive = min(conn.keepAlive, time.Duration(*seconds)*time.Second)
	}
	conn.life, conn.end = context.WithCancelCause(context.Background())
	go conn.read(incoming)
	go conn.write()
	return conn, nil
}

func (c *Connection) logIn(socket net.Conn, session Session) (*packets.Connack, error) {
	hello := &packets.Connect{
		ProtocolName: "MQTT", ProtocolVersion: 5, KeepAlive: uint16(c.KeepAlive.Seconds()),
		ClientID: cmp.Or(session.ClientID, "numastash"+rand.Text()[:14]), CleanStart: session.Expiry == 0,
		Username: c.Username, UsernameFlag: c.Username != "", Password: []byte(c.Password), PasswordFlag: c.Password != "",
		// Without ReceiveMaximum, Mosquitto would wait after 20 messages.
		Properties: &packets.Properties{SessionExpiryInterval: new(uint32(session.Expiry.Seconds())), ReceiveMaximum: new(uint16(1 << 15))},
	}
	var answer *packets.ControlPacket
	_, err := hello.WriteTo(socket)
	if err == nil {
		answer, err = packets.ReadPacket(socket)
	}
	if err != nil {
		return nil, cmp.Or(network.MarkTLS(err), fmt.Errorf("no answer in MQTT 5: %w", err))
	}
	welcome, ok := answer.Content.(*packets.Connack)
	if !ok {
		return nil, retry.Misconfigured(errors.New("it does not speak MQTT on this port"))
	}
	switch reason := Reason(welcome.ReasonCode); {
	case reason == 0:
		return welcome, nil
	case reason < FirstRefusal: // a code of MQTT 3
		return nil, retry.Misconfigured(WrongVersion)
	case reason >= WrongVersion && reason <= NotAuthorized:
		return nil, retry.Misconfigured(fmt.Errorf("the login is refused: %w", reason))
	default:
		return nil, fmt.Errorf("the connection is refused: %w", reason)
	}
}

func (c *Conn) read(incoming chan<- packets.Packet) {
	defer close(incoming)
	reader := bufio.NewReaderSize(deadlineReader{c}, 32<<10)
	for replies := 0; ; {
		packet, err := packets.ReadPacket(reader)
		if err != nil {
			c.fail(err)
			return
		}
		switch content := packet.Content.(type) {
		case *packets.Disconnect:
			c.fail(Reason(content.ReasonCode))
			return
		case *packets.Pingresp:
			replies++
			if !c.awaits(replies) {
				continue
			}
		}
		incoming <- packet.Content
	}
}

// deadlineReader waits as long as bytes keep coming, which the replies to pings ensure.
type deadlineReader struct{ *Conn }

func (r deadlineReader) Read(into []byte) (int, error) {
	_ = r.socket.SetReadDeadline(time.Now().Add(r.keepAlive)) // Read reports a closed socket
	ackAtOnce(r.socket)
	return r.socket.Read(into)
}

func (c *Conn) write() {
	ticks := time.Tick(c.keepAlive / 3)
	for {
		select {
		case <-c.life.Done():
			return
		case <-ticks:
			c.ping(false)
		case <-c.wake:
			c.mu.Lock()
			data := c.outgoing.Bytes()
			c.outgoing = bytes.Buffer{}
			c.mu.Unlock()
			if _, err := c.socket.Write(data); err != nil {
				return // the reader meets it too, after the broker's last words
			}
		}
	}
}

func (c *Conn) fail(err error) {
	c.end(fmt.Errorf("the connection to the broker ended: %w", err))
	_ = c.socket.Close()
}

// Err says why the connection has ended, or is nil.
func (c *Conn) Err() error {
	return context.Cause(c.life)
}

// Send queues packets and does not wait. Any goroutine may call it.
func (c *Conn) Send(all ...packets.Packet) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue(all...)
}

func (c *Conn) queue(all ...packets.Packet) {
	for _, packet := range all {
		if _, err := packet.WriteTo(&c.outgoing); err != nil {
			c.fail(err)
		}
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Sync has a Pingresp come in once the broker has read all that was sent.
func (c *Conn) Sync() {
	c.ping(true)
}

func (c *Conn) ping(isAwaited bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pings++
	if isAwaited {
		c.awaitedReply = c.pings
	}
	c.queue(&packets.Pingreq{})
}

func (c *Conn) awaits(reply int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return reply == c.awaitedReply
}

// Close gives the broker a moment to read what was sent, and to hang up.
func (c *Conn) Close() {
	const moment = 2 * time.Second
	c.Send(&packets.Disconnect{})
	defer time.AfterFunc(moment, func() { c.fail(net.ErrClosed) }).Stop()
	for range c.Incoming { //nolint:revive // what is not acknowledged comes again
	}
}

// Reason is a broker's reason code. From 0x80 on it is a refusal.
type Reason byte

// NoSubscribers comes with the acknowledgement of a message that the broker gave to nobody.
const NoSubscribers Reason = 0x10

// The refusals that callers distinguish.
const (
	FirstRefusal    Reason = 0x80
	WrongVersion    Reason = 0x84
	WrongClientID   Reason = 0x85
	WrongLogin      Reason = 0x86
	NotAuthorized   Reason = 0x87
	TopicInvalid    Reason = 0x90
	PacketTooLarge  Reason = 0x95
	PayloadInvalid  Reason = 0x99
	sessionTakeover Reason = 0x8E
)

func (r Reason) Error() string {
	words, isKnown := map[Reason]string{
		WrongVersion: "it does not speak MQTT 5", WrongClientID: "the client id is not valid", WrongLogin: "wrong name or password",
		NotAuthorized: "not authorized", 0x88: "unavailable", 0x89: "busy", 0x8A: "banned", 0x8B: "it is shutting down",
		sessionTakeover: "another client has the same CLIENT_ID", 0x8F: "the topic filter is not valid", TopicInvalid: "the topic is not valid",
		PacketTooLarge: "the message is too large", 0x96: "the rate is too high", 0x97: "a quota is used up", PayloadInvalid: "the payload is not valid",
		0x9A: "it retains no messages", 0x9B: "it does not support this QoS", 0x9E: "it has no shared subscriptions", 0xA2: "it takes no wildcards",
	}[r]
	if !isKnown {
		return fmt.Sprintf("reason code 0x%02X", byte(r))
	}
	return words
}
