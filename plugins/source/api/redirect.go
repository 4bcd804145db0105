package api

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/numastash/numastash/pkg/retry"
)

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

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// checkSameServer keeps credentials, which any header may hold, from going elsewhere.
func checkSameServer(from, to *url.URL) error {
	server := func(u *url.URL) string {
		return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), defaultPorts[u.Scheme])
	}
	if server(from) != server(to) {
		return fmt.Errorf("leads to another server, %s://%s, and is not followed", to.Scheme, to.Host)
	}
	return nil
}
