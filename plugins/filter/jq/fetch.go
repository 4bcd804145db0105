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

	"github.com/numastash/numastash/pkg/client/network"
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

// fetched is what a fetch gave.
type fetched struct {
	Status         int
	Headers        http.Header
	Body           string
	Failure        string
	metInvalidUTF8 bool
}

func (t terms) fetchedBytes() (bytes int) {
	for _, f := range t.Fetched {
		bytes += len(f.Body)
	}
	return bytes
}

// fetch halts the run at a request that has not been made yet. The node makes it and runs the expression again,
// so that a worker seldom waits for a server.
func (m *machine) fetch(_ any, args []any) any {
	if m.fetches == len(m.Fetched) {
		args = append(slices.Clone(args), nil) // the options may be left out
		if !m.WorkerFetches {
			m.wantedFetch = args
			return &gojq.HaltError{}
		}
		m.Fetched = append(m.Fetched, m.fetcher.fetch(m.ctx, args[0], args[1]))
		if m.fetchedBytes() > m.MaxRecordBytes {
			return &gojq.HaltError{} // which try cannot catch
		}
	}
	f := m.Fetched[m.fetches]
	m.fetches++
	if f.Failure != "" {
		return errors.New(f.Failure)
	}
	headers := make(map[string]any, len(f.Headers))
	for name, values := range f.Headers {
		texts := make([]any, len(values))
		for i, value := range values {
			texts[i] = value
		}
		headers[name] = texts
	}
	return map[string]any{"status_code": f.Status, "headers": headers, "body": f.Body}
}

func (f *fetcher) fetch(ctx context.Context, address, options any) fetched {
	request, err := newRequest(ctx, address, options)
	if err != nil {
		return fetched{Failure: "fetch: " + err.Error()}
	}
	response, err := f.do(request)
	if err != nil {
		return fetched{Failure: fmt.Sprintf("fetch from %s: %s", request.URL.Host, withoutURLs(err))}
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

func (f *fetcher) do(request *http.Request) (fetched, error) {
	response, err := f.client.Do(request)
	if err != nil {
		return fetched{}, err
	}
	defer func() { _ = response.Body.Close() }() // all is read by then
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(f.maxBodyBytes)+1))
	if err != nil {
		return fetched{}, fmt.Errorf("reading the response: %w", err)
	}
	if len(body) > f.maxBodyBytes {
		return fetched{}, tooLarge("the response", f.maxBodyBytes)
	}
	var r reader
	for _, values := range response.Header {
		for i, value := range values {
			values[i] = r.text(value)
		}
	}
	text := r.text(string(body))
	return fetched{Status: response.StatusCode, Headers: response.Header, Body: text, metInvalidUTF8: r.metInvalidUTF8}, nil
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
