package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/network"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/poll"
	"github.com/numastash/numastash/pkg/retry"
)

type client struct {
	http     func() (*http.Client, error)
	maxBytes int
}

type reply struct {
	status  int
	header  http.Header
	url     *url.URL // after redirects
	body    []byte
	tooLong bool
}

func newClient(s *settings, setup *node.Setup) *client {
	return &client{maxBytes: setup.MaxRecordBytes, http: sync.OnceValues(func() (*http.Client, error) {
		trust, err := network.TrustFile(s.TLSCaFile)
		transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, IdleConnTimeout: s.RequestTimeout}
		return &http.Client{Timeout: s.RequestTimeout, Transport: transport, CheckRedirect: checkRedirect}, err
	})}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 10
	if next.Method != earlier[0].Method || len(earlier) > mostRedirects {
		return http.ErrUseLastResponse
	}
	if err := checkSameServer(earlier[0].URL, next.URL); err != nil {
		return retry.Misconfigured(fmt.Errorf("a redirect %w", err))
	}
	return nil
}

// checkSameServer keeps credentials, which any header may hold, from going elsewhere.
func checkSameServer(from, to *url.URL) error {
	server := func(u *url.URL) string {
		return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	if server(from) != server(to) {
		return fmt.Errorf("leads to another server, %s://%s, and is not followed", to.Scheme, to.Host)
	}
	return nil
}

func (c *client) do(request *http.Request) (*reply, error) {
	client, err := c.http()
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	response, err := client.Do(request)
	if explained := network.ExplainTLS(err); explained != nil {
		return nil, retry.Misconfigured(explained)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", request.URL.Host, withoutURL(err))
	}
	defer func() { _ = response.Body.Close() }() // all that counts has been read
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(c.maxBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("the reply was cut short: %w", err)
	}
	return &reply{response.StatusCode, response.Header, response.Request.URL, body, len(body) > c.maxBytes}, nil
}

// withoutURL leaves out what may hold a secret.
func withoutURL(err error) error {
	if named, ok := errors.AsType[*url.Error](err); ok {
		return named.Err
	}
	return err
}

// refusal returns nil for a status of success.
func (r *reply) refusal(quote func([]byte) string) error {
	if r.status/100 == 2 {
		return nil
	}
	err := fmt.Errorf("%s answers %d %s: %s", r.url.Host, r.status, http.StatusText(r.status), quote(r.body))
	switch retryAfter := r.header.Get("Retry-After"); {
	case r.status == http.StatusTooManyRequests || retryAfter != "" && r.status == http.StatusForbidden:
		return poll.Limited(err, retryAfter)
	case r.status == http.StatusRequestEntityTooLarge:
		return poll.TooLarge(err)
	case r.status == http.StatusServiceUnavailable:
		return poll.Unavailable(err, retryAfter)
	case r.status/100 == 5 || r.status == http.StatusRequestTimeout:
		return err
	default:
		return retry.Misconfigured(err)
	}
}
