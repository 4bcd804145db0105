package opensearch

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/event"
)

// Client uses one host until that fails, and then the next. It is safe for concurrent use.
type Client struct {
	client  *httpclient.Client
	hosts   []string
	current atomic.Uint32
}

// ErrTooLong is the failure of a reply that is past the client's limit.
var ErrTooLong = errors.New("the server's reply is longer than NUMASTASH_MAX_RECORD_BYTES")

// Error is a reply that is no success.
type Error struct {
	*httpclient.StatusError
	// Type is the server's name for it, such as index_not_found_exception. A proxy's reply has none.
	Type string
}

func (e *Error) Unwrap() error { return e.StatusError }

// IsNotFound reports whether the server has answered 404.
func IsNotFound(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == http.StatusNotFound
}

// Do makes one request, whose path is escaped already and may have a query. It never repeats one, since a scroll would then skip a page.
func (c *Client) Do(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	return c.DoInto(ctx, method, path, body, nil)
}

// DoInto is [Client.Do] with a [httpclient.Request].ReplyBuffer. An error holds no part of that.
func (c *Client) DoInto(ctx context.Context, method, path string, body []byte, buffer *bytes.Buffer) ([]byte, error) {
	current := c.current.Load()
	request := httpclient.JSON(method, c.hosts[current%uint32(len(c.hosts))]+path, body)
	request.ReplyBuffer = buffer
	if strings.HasPrefix(path, "/_bulk") {
		request.Header.Set("Content-Type", "application/x-ndjson")
	}
	reply, err := c.client.Do(ctx, request)
	if err != nil || httpclient.Classify(reply.Status) <= httpclient.Retry {
		c.current.CompareAndSwap(current, current+1)
	}
	switch {
	case err != nil:
		return nil, err
	case reply.TooLong:
		return nil, ErrTooLong
	case reply.Status/100 == 2:
		return reply.Body, nil
	}
	reply.Body = bytes.Clone(reply.Body)
	parsed, _ := event.NewArena(event.DefaultLimits).ParseBytes(reply.Body) // any other text is quoted as it is
	cause := parsed.Field("error")
	if cause.Kind() == event.Object {
		reply.Body = []byte(Reason(cause))
	}
	return nil, &Error{c.client.Refusal(reply), cause.Field("type").Text()}
}

// Reason puts one of the server's errors and its causes on one line.
func Reason(cause *event.Value) string {
	var parts []string
	for cause != nil {
		parts = append(parts, cause.Field("type").Text(), cause.Field("reason").Text())
		next := cause.Field("caused_by")
		if next == nil { // a search's error has its cause only there
			next = cause.Field("failed_shards").At(0).Field("reason")
		}
		cause = next
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "null" }), ": ")
}

// Close ends the connections that are idle.
func (c *Client) Close() error {
	c.client.Close()
	return nil
}
