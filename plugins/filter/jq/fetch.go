package jq

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/network"
)

// fetcher makes the requests of fetch. Any part of a URL but its host may be a credential,
// as may any header's value, so its errors show neither.
type fetcher struct {
	client       *http.Client
	maxBodyBytes int
}

const maxRedirects = 10

func newFetcher(maxBodyBytes int) *fetcher {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &fetcher{client: &http.Client{Transport: transport, CheckRedirect: checkRedirect}, maxBodyBytes: maxBodyBytes}
}

func (m *machine) fetch(_ any, args []any) any {
	ctx, cancel := context.WithCancel(m.ctx)
	defer cancel()
	defer context.AfterFunc(m.caller, cancel)()
	var options any
	if len(args) > 1 {
		options = args[1]
	}
	request, err := newRequest(ctx, args[0], options)
	if err != nil {
		return fmt.Errorf("fetch: %w", err)
	}
	response, err := m.fetcher.do(request, &m.reader)
	if err != nil {
		return fmt.Errorf("fetch from %s: %s", request.URL.Host, withoutURLs(err))
	}
	return response
}

func newRequest(ctx context.Context, address, options any) (*http.Request, error) {
	text, _ := address.(string)
	if target, err := url.Parse(text); err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("the URL must be a valid one that starts with http:// or https://")
	}
	fields, err := optional[map[string]any](options, "the options", "an object")
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "method" && name != "headers" && name != "body" {
			return nil, fmt.Errorf("unknown option %.40q; there are method, headers and body", name)
		}
	}
	method, methodErr := optional[string](fields["method"], "method", "a string")
	body, bodyErr := optional[string](fields["body"], "body", "a string, as tojson makes")
	headers, headersErr := optional[map[string]any](fields["headers"], "headers", "an object")
	if err := errors.Join(methodErr, bodyErr, headersErr); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(method), text, strings.NewReader(body))
	if err != nil {
		return nil, errors.New("method must be one word, such as POST")
	}
	return request, setHeaders(request, headers)
}

// optional reads null as the zero T.
func optional[T any](v any, name, want string) (T, error) {
	value, ok := v.(T)
	if !ok && v != nil {
		return value, fmt.Errorf("%s must be %s, but has the type %s", name, want, gojq.TypeOf(v))
	}
	return value, nil
}

// setHeaders leaves names and values to net/http, which refuses any that could end a header.
func setHeaders(request *http.Request, headers map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		values, err := texts(headers[name])
		if err != nil {
			return fmt.Errorf("a header's value %w", err)
		}
		for _, value := range values {
			request.Header.Add(name, value)
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return nil
}

func (f *fetcher) do(request *http.Request, r *reader) (map[string]any, error) {
	response, err := f.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // all is read by then
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(f.maxBodyBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("reading the response: %w", err)
	}
	if len(body) > f.maxBodyBytes {
		return nil, tooLarge("the response", f.maxBodyBytes)
	}
	headers := make(map[string]any, len(response.Header))
	for name, values := range response.Header {
		headers[name] = r.texts(values)
	}
	return map[string]any{"status_code": response.StatusCode, "headers": headers, "body": r.text(string(body))}, nil
}

// checkRedirect gives another origin nothing of the request. net/http holds back only the
// standard credentials, such as Authorization but not X-Api-Key, and only from another domain.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	elsewhere := func(r *http.Request) bool {
		return r.URL.Scheme != next.URL.Scheme || !strings.EqualFold(r.URL.Host, next.URL.Host)
	}
	if !slices.ContainsFunc(earlier, elsewhere) {
		return nil
	}
	if next.ContentLength > 0 {
		return http.ErrUseLastResponse
	}
	maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "Accept" && name != "User-Agent" })
	return nil
}

// net/http quotes the URLs, header names and replies that it puts into errors.
var quoted = regexp.MustCompile(` ?"(?:[^"\\]|\\.)*"`)

func withoutURLs(err error) string {
	return strings.TrimSuffix(quoted.ReplaceAllString(network.WithoutURL(err).Error(), ""), " for")
}
