package httpclient

import (
	"context"
	"io"
	"net"
)

// wholeWriter sends a body that is in memory with one write. net/http would copy it, and send it 32 KiB at a time.
type wholeWriter struct {
	net.Conn
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return wholeWriter{conn}, nil
}

func (c wholeWriter) ReadFrom(body io.Reader) (int64, error) {
	if limited, ok := body.(*io.LimitedReader); ok {
		if inMemory, ok := limited.R.(io.WriterTo); ok { // net/http fails the request if the length is not the limit
			written, err := inMemory.WriteTo(c.Conn)
			limited.N -= written
			return written, err
		}
	}
	return io.Copy(c.Conn, body)
}
