// Package httpclient is the HTTP client of all nodes, with its settings and its one reading of statuses.
package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

// Client is safe for concurrent use, once its fields are set.
type Client struct {
	// Header holds what every request gets, in place of its own headers of those names.
	Header http.Header
	// CheckRedirect is that of [http.Client]. By default no redirect is followed, since it would take credentials along.
	CheckRedirect func(next *http.Request, earlier []*http.Request) error
	// Sign, if set, adds to the headers of a request that is ready to leave.
	Sign func(request *http.Request, body []byte) error
	// SkipsVerification accepts any certificate of the server.
	SkipsVerification bool

	connection    Connection
	maxReplyBytes int
	compresses    bool
	variables     *config.Variables // nil if they do not know all secrets, so that no reply may be quoted

	mu     sync.Mutex
	opened *http.Client
}

// New returns a client, which reads no file and connects to nothing until it is used.
func New(connection Connection, maxReplyBytes int) *Client {
	return &Client{
		Header:        http.Header{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		connection:    connection,
		maxReplyBytes: maxReplyBytes,
	}
}

// Standard returns the underlying client, for a library that makes its own requests. They do not get Header.
func (c *Client) Standard() (*http.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opened == nil {
		configuration, err := c.connection.TLSConfig()
		if err != nil {
			return nil, err
		}
		configuration.InsecureSkipVerify = c.SkipsVerification
		transport := &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dial, TLSClientConfig: configuration, TLSHandshakeTimeout: time.Minute,
			IdleConnTimeout: time.Minute, MaxIdleConns: 256, MaxIdleConnsPerHost: 128,
			ReadBufferSize: 32 << 10, // a reply in chunks would be read 4 KiB at a time
		}
		c.opened = &http.Client{Transport: transport, Timeout: c.connection.RequestTimeout, CheckRedirect: c.CheckRedirect}
	}
	return c.opened, nil
}

// Close ends the connections that are idle.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opened != nil {
		c.opened.CloseIdleConnections()
	}
}

// Request is what is sent. No error shows its URL, which may hold a secret.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// ReplyBuffer, if set, is overwritten with the reply's body, for a caller that is done with each reply before the next.
	ReplyBuffer *bytes.Buffer
}

// JSON returns a request to a service that speaks JSON. The body may be nil.
func JSON(method, url string, body []byte) Request {
	header := http.Header{"Accept": {"application/json"}}
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	return Request{Method: method, URL: url, Header: header, Body: body}
}

// Reply is a response that has been read.
type Reply struct {
	Status int
	Header http.Header
	URL    *url.URL // after redirects
	Body   []byte
	// TooLong says that Body is only the start.
	TooLong bool
}

// Do returns a reply of any status. A failure of TLS is [retry.Misconfigured].
func (c *Client) Do(ctx context.Context, r Request) (*Reply, error) {
	client, err := c.Standard()
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	request, err := c.newRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.URL.Host, cmp.Or(network.MarkTLS(err), network.WithoutURL(err)))
	}
	defer func() { _ = response.Body.Close() }() // all that counts has been read
	body, err := readAll(io.LimitReader(response.Body, int64(c.maxReplyBytes)+1), r.ReplyBuffer)
	if err != nil {
		return nil, fmt.Errorf("%s: reading the response: %w", request.URL.Host, err)
	}
	return &Reply{response.StatusCode, response.Header, response.Request.URL, body, len(body) > c.maxReplyBytes}, nil
}

func readAll(body io.Reader, into *bytes.Buffer) ([]byte, error) {
	if into == nil {
		return io.ReadAll(body)
	}
	into.Reset()
	_, err := into.ReadFrom(body)
	return into.Bytes(), err
}

func (c *Client) newRequest(ctx context.Context, r Request) (*http.Request, error) {
	header := http.Header{"User-Agent": {"numastash"}}
	maps.Copy(header, r.Header)
	maps.Copy(header, c.Header)
	if c.compresses && len(r.Body) > 0 {
		r.Body = compress(r.Body)
		header.Set("Content-Encoding", "gzip")
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, retry.Permanent(network.WithoutURL(err))
	}
	request.Header = header
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	if c.Sign != nil {
		err = c.Sign(request, r.Body)
	}
	return request, err
}

// A new compressor takes a megabyte.
var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return compressor
}}

func compress(body []byte) []byte {
	var compressed bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&compressed)
	_, _ = compressor.Write(body) // a Buffer does not fail
	_ = compressor.Close()
	return compressed.Bytes()
}
