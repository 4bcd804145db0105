// Package testserver gives tests the servers that connectors talk to: stand-ins on loopback,
// or real ones where the environment names them. Each stands behind a [Gate].
package testserver

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Gate makes the servers behind it fail as networks do. The zero Gate is open.
type Gate struct {
	mu          sync.Mutex
	down        bool
	cutAfter    int
	connections map[net.Conn]bool
}

// Listen returns a listener on loopback behind the gate.
func (g *Gate) Listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = listener.Close() })
	return gatedListener{listener, g}
}

// Serve starts an HTTP server behind the gate, and returns its URL.
func (g *Gate) Serve(tb testing.TB, handler http.Handler) string {
	server := &httptest.Server{Listener: g.Listen(tb), Config: &http.Server{Handler: handler}}
	server.Start()
	tb.Cleanup(server.Close)
	return server.URL
}

// SetDown breaks every connection and refuses new ones, or ends that.
func (g *Gate) SetDown(down bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.down, g.cutAfter = down, 0; down {
		g.breakConnections()
	}
}

func (g *Gate) breakConnections() {
	for connection := range g.connections {
		_ = connection.Close()
	}
}

// DownAfter lets the servers send so many more bytes, and then goes down in mid-reply.
func (g *Gate) DownAfter(bytes int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.cutAfter = bytes
}

// IsDown reports whether the gate is shut.
func (g *Gate) IsDown() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.down
}

func (g *Gate) admit(connection net.Conn) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.connections == nil {
		g.connections = map[net.Conn]bool{}
	}
	if !g.down {
		g.connections[connection] = true
	}
	return !g.down
}

// allow returns how many of the bytes may pass, and whether the gate shuts after them.
func (g *Gate) allow(bytes int) (allowed int, shuts bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.cutAfter == 0 {
		return bytes, false
	}
	allowed = min(bytes, g.cutAfter)
	g.cutAfter -= allowed
	g.down = g.down || g.cutAfter == 0 // now, or the gate could shut after a test has opened it
	return allowed, g.cutAfter == 0
}

type gatedListener struct {
	net.Listener
	gate *Gate
}

func (l gatedListener) Accept() (net.Conn, error) {
	for {
		connection, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if l.gate.admit(connection) {
			return gatedConnection{connection, l.gate}, nil
		}
		_ = connection.Close()
	}
}

type gatedConnection struct {
	net.Conn
	gate *Gate
}

func (c gatedConnection) Write(p []byte) (int, error) {
	allowed, shuts := c.gate.allow(len(p))
	n, err := c.Conn.Write(p[:allowed])
	if shuts {
		c.gate.mu.Lock()
		defer c.gate.mu.Unlock()
		c.gate.breakConnections()
		err = net.ErrClosed
	}
	return n, err
}

func (c gatedConnection) Close() error {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	delete(c.gate.connections, c.Conn)
	return c.Conn.Close()
}
