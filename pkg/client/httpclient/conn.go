package httpclient

import (
	"context"
	"errors"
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
		if whole, ok := limited.R.(io.WriterTo); ok {
			return whole.WriteTo(limitedWriter{c.Conn, &limited.N})
		}
	}
	return io.Copy(c.Conn, body)
}

// limitedWriter sends nothing past a body's stated length, which a server would read as the next request.
type limitedWriter struct {
	conn io.Writer
	left *int64
}

func (w limitedWriter) Write(p []byte) (int, error) {
	if int64(len(p)) > *w.left {
		return 0, errors.New("a request's body is longer than its Content-Length")
	}
	n, err := w.conn.Write(p)
	*w.left -= int64(n)
	return n, err
}
