package network

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"
)

// LazyClient returns a client that is made at its first use. It follows no redirect, which would take credentials along.
func LazyClient(caFile string, timeout time.Duration) func() (*http.Client, error) {
	return sync.OnceValues(func() (*http.Client, error) {
		trust, err := TrustFile(caFile)
		return &http.Client{
			Timeout:       timeout,
			Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: 128},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}, err
	})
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

// Exchange sends a request and reads the reply. A failure of TLS is [retry.Misconfigured].
func Exchange(client *http.Client, request *http.Request, maxBytes int) (*Reply, error) {
	response, err := client.Do(request)
	if explained := MarkTLS(err); explained != nil {
		return nil, explained
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", request.URL.Host, WithoutURL(err))
	}
	defer func() { _ = response.Body.Close() }() // all that counts has been read
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("the reply was cut short: %w", err)
	}
	return &Reply{response.StatusCode, response.Header, response.Request.URL, body, len(body) > maxBytes}, nil
}

// RetryAfter returns the wait that such a header asks for, or 0.
func RetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// WithoutURL leaves out of an error the URL, which may hold a secret.
func WithoutURL(err error) error {
	if named, ok := errors.AsType[*url.Error](err); ok {
		return named.Err
	}
	return err
}
