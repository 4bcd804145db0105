package api

import (
	"cmp"
	"fmt"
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

func (c *client) do(request *http.Request) (*network.Reply, error) {
	client, err := c.http()
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	return network.Exchange(client, request, c.maxBytes)
}

// refusalIn returns nil for a status of success.
func refusalIn(r *network.Reply, quote func([]byte) string) error {
	if r.Status/100 == 2 {
		return nil
	}
	err := fmt.Errorf("%s answers %d %s: %s", r.URL.Host, r.Status, http.StatusText(r.Status), quote(r.Body))
	switch retryAfter := r.Header.Get("Retry-After"); {
	case r.Status == http.StatusTooManyRequests || retryAfter != "" && r.Status == http.StatusForbidden:
		return poll.Limited(err, retryAfter)
	case r.Status == http.StatusRequestEntityTooLarge:
		return poll.TooLarge(err)
	case r.Status == http.StatusServiceUnavailable:
		return poll.Unavailable(err, retryAfter)
	case r.Status/100 == 5 || r.Status == http.StatusRequestTimeout:
		return err
	default:
		return retry.Misconfigured(err)
	}
}
