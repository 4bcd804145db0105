package httpclient

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

type countingConn struct {
	net.Conn
	writes *atomic.Int64
}

func (c countingConn) Write(p []byte) (int, error) {
	c.writes.Add(1)
	return c.Conn.Write(p)
}

// How net/http wraps a body is its own affair, and may change.
func TestALargeBodyLeavesInOneWriteAfterTheHeaders(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	client := New(Connection{}, 100)
	defer client.Close()
	standard, err := client.Standard()
	if err != nil {
		t.Fatal(err)
	}
	var writes atomic.Int64
	standard.Transport.(*http.Transport).DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return wholeWriter{countingConn{conn, &writes}}, err
	}
	if _, err := client.Do(t.Context(), JSON(http.MethodPost, server.URL, make([]byte, 1<<20))); err != nil || writes.Load() != 2 {
		t.Error(writes.Load(), "writes:", err)
	}
}

func TestNothingLeavesPastABodysLength(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() {
		if _, err := (wholeWriter{ours}).ReadFrom(io.LimitReader(strings.NewReader("body and more"), 4)); err == nil {
			t.Error("a body that is too long was taken")
		}
		_ = ours.Close()
	}()
	if sent, _ := io.ReadAll(theirs); len(sent) > 4 {
		t.Errorf("%q was sent", sent)
	}
}
