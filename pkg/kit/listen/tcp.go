package listen

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// TCP serves connections. A source that embeds it is a [node.Starter] and an [io.Closer].
type TCP struct {
	settings TCPSettings
	address  string
	setup    *node.Setup
	tls      *tls.Config
	socket   *net.TCPListener
	open     atomic.Int64 // connections
}

// NewTCP checks the settings. With port 0 the system chooses one, and the log names it.
func NewTCP(bind Bind, port int, settings TCPSettings, setup *node.Setup) (*TCP, error) {
	address, err := bind.address(port, "TCP", setup)
	return &TCP{settings: settings, address: address, setup: setup}, errors.Join(err, settings.check())
}

// Start takes the port.
func (t *TCP) Start(ctx context.Context) (err error) {
	if t.settings.UsesTLS() {
		if t.tls, err = t.settings.tlsConfig(); err != nil {
			return err
		}
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", t.address)
	if err != nil {
		return err
	}
	t.socket = socket.(*net.TCPListener)
	t.setup.Log.Info("listening", "tcp", socket.Addr().String())
	return nil
}

// Close gives up the port.
func (t *TCP) Close() error {
	if err := t.socket.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Listener is for a source with a server of its own, such as net/http's. It keeps to MAX_CONNECTIONS, and offers the protocols in TLS.
func (t *TCP) Listener(out *node.Output, protocols ...string) net.Listener {
	limited := &limitedListener{TCP: t, TCPListener: t.socket, out: out}
	if t.tls == nil {
		return limited
	}
	offering := t.tls.Clone()
	offering.NextProtos = protocols
	return tls.NewListener(limited, offering)
}

// Serve calls handle for each connection, on a goroutine of its own. An error from it is logged and ends that connection alone.
// When ctx ends, the connections read what has arrived, and Serve returns after the last.
func (t *TCP) Serve(ctx context.Context, out *node.Output, handle func(*Conn) error) error {
	var connections sync.WaitGroup
	defer connections.Wait()
	listener := t.Listener(out)
	defer listener.Close() //nolint:errcheck // Close reports it
	// Those that the system has accepted for us may hold events already.
	hurry := func() { _ = t.socket.SetDeadline(time.Now().Add(quietAtStop)) }
	defer context.AfterFunc(ctx, hurry)()
	var atStop drain
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			if !hasInput(t.socket) || !atStop.hasTime(out, "closed a port at which connections were still waiting") {
				return nil
			}
			hurry()
		case errors.Is(err, net.ErrClosed):
			return err
		case err != nil: // such as too many open files
			out.Warn("could not accept a connection", err)
			if retry.Sleep(ctx, 100*time.Millisecond) != nil {
				return nil
			}
		default:
			isAmongFew := t.open.Load() <= fewConnections
			connections.Go(func() { serve(ctx, socket, out, handle, isAmongFew) })
		}
	}
}

// So many connections at once get a file's buffers, which make fewer and fuller batches. A thousand could not.
const fewConnections = 32

func serve(stopped context.Context, socket net.Conn, out *node.Output, handle func(*Conn) error, isAmongFew bool) {
	sender := senderAt(socket.RemoteAddr().(*net.TCPAddr).AddrPort())
	c := &Conn{Conn: socket, Out: out.Fork(context.Background()), Sender: sender, stopped: stopped, isAmongFew: isAmongFew}
	defer func() {
		if value := recover(); value != nil {
			out.Warn("the source has a bug", fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
		}
		_ = c.Out.Flush() // it fails only when the source is closed
		_ = socket.Close()
	}()
	err := c.shakeHands()
	if err == nil {
		defer context.AfterFunc(stopped, c.hurry)()
		err = handle(c)
	}
	if err != nil && !isOrdinaryEnd(err) {
		out.Warn("closed a connection", fmt.Errorf("%s: %w", c.Sender.IP, err))
	}
}

type limitedListener struct {
	*net.TCPListener
	TCP *TCP
	out *node.Output
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		socket, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		limit := l.TCP.settings.MaxConnections
		if l.TCP.open.Load() < int64(limit) {
			l.TCP.open.Add(1)
			return countedConn{socket, sync.OnceFunc(func() { l.TCP.open.Add(-1) })}, nil
		}
		_ = socket.SetLinger(0) // a reset tells the sender that nothing was read
		_ = socket.Close()
		l.out.WarnOfLoss("refused a connection", fmt.Errorf("%d are open (%s)", limit, l.TCP.setup.Name("MAX_CONNECTIONS")))
	}
}

type countedConn struct {
	*net.TCPConn
	uncount func()
}

func (c countedConn) Close() error {
	c.uncount()
	return c.TCPConn.Close()
}
