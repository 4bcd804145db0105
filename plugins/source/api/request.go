package api

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// values are what the placeholders %{name} stand for in one request.
type values map[string]string

// request is the compiled settings of what is sent.
type request struct {
	// first is usual without the URL's parameter for a cursor, since many services refuse an empty one.
	first, usual *webapi.Request[values]
	uses         map[string]bool
	origin       string
}

func newRequest(s *settings, setup *node.Setup) (r *request, err error) {
	r = &request{uses: map[string]bool{}}
	method := http.MethodGet
	if s.Body != "" {
		method = http.MethodPost
	}
	method = cmp.Or(strings.ToUpper(s.Method), method)
	var variables []string // each placeholder, and its text
	compile := func(placeholder string, _ webapi.Place) (webapi.Lookup[values], error) {
		if placeholder[0] != '#' {
			return r.compileValue(placeholder)
		}
		text, err := webapi.Variable(placeholder, setup)
		variables = append(variables, placeholder, text)
		return webapi.Constant[values](text), err
	}
	call, address := s.Call, strings.TrimSpace(s.URL)
	r.usual, err = webapi.Compile(method, call, compile, setup)
	call.URL = strings.TrimRight(regexp.MustCompile(`([?&])[^?&=]+=%\{cursor\}(&|$)`).ReplaceAllString(address, "$1"), "?&")
	r.first, _ = webapi.Compile(method, call, compile, setup) // it has no faults of its own
	accept := "application/json, */*;q=0.5"
	if s.Records.XML != nil {
		accept = "application/xml, text/xml, */*;q=0.5"
	}
	r.first.Defaults.Set("Accept", accept)
	r.usual.Defaults.Set("Accept", accept)
	// A query or a body may hold a secret, and one from a variable may change.
	r.origin = r.usual.Address + " " + poll.Digest(strings.NewReplacer(variables...).Replace(address+" "+s.Body))
	return r, err
}

func (r *request) compileValue(placeholder string) (webapi.Lookup[values], error) {
	name, names := webapi.Name(placeholder), []string{"from", "to", "page", "offset", "cursor"}
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("%s is unknown; there are %s", placeholder, strings.Join(names, ", "))
	}
	r.uses[name] = true
	return func(v values) (webapi.Value, error) { return webapi.Text(v[name]), nil }, nil
}

// fill makes one request. A link, if there is one, replaces the URL.
func (r *request) fill(v values, link string) (httpclient.Request, error) {
	compiled := r.usual
	if v["cursor"] == "" {
		compiled = r.first
	}
	filled, err := compiled.Fill(v)
	if link != "" {
		filled.URL = webapi.EncodeURL(link)
	}
	return filled, err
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
