package jq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
	"golang.org/x/net/http/httpguts"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/network"
)

// fetcher makes the requests of fetch. Any part of a URL but its host may be a credential,
// as may any header's value, so its errors show neither.
type fetcher struct {
	client         *httpclient.Client
	hasCertificate bool
	maxBodyBytes   int
}

const maxRedirects = 10

func newFetcher(files network.TLSFiles, maxBodyBytes int) *fetcher {
	f := &fetcher{httpclient.New(httpclient.Connection{TLSFiles: files}, maxBodyBytes), files.TLSCertFile != "", maxBodyBytes}
	f.client.CheckRedirect = f.checkRedirect
	return f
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
	request, err := newRequest(address, options)
	if err != nil {
		return fetched{Failure: "fetch: " + err.Error()}
	}
	reply, err := f.client.Do(ctx, request)
	if err == nil && reply.TooLong {
		err = fmt.Errorf("%s: %w", reply.URL.Host, tooLarge("the response", f.maxBodyBytes))
	}
	if err != nil {
		return fetched{Failure: "fetch from " + withoutURLs(err)}
	}
	var r reader
	for _, values := range reply.Header {
		for i, value := range values {
			values[i] = r.text(value)
		}
	}
	text := r.text(string(reply.Body))
	return fetched{Status: reply.Status, Headers: reply.Header, Body: text, metInvalidUTF8: r.metInvalidUTF8}
}

func newRequest(address, options any) (request httpclient.Request, err error) {
	text, _ := address.(string)
	if target, err := url.Parse(text); err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return request, errors.New("the URL must be a valid one that starts with http:// or https://")
	}
	fields, err := optional[map[string]any](options, "the options", "an object")
	if err != nil {
		return request, err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "method" && name != "headers" && name != "body" {
			return request, fmt.Errorf("unknown option %.40q; there are method, headers and body", name)
		}
	}
	method, methodErr := optional[string](fields["method"], "method", "a string")
	body, bodyErr := optional[string](fields["body"], "body", "a string, as tojson makes")
	headers, headersErr := optional[map[string]any](fields["headers"], "headers", "an object")
	if err := errors.Join(methodErr, bodyErr, headersErr); err != nil {
		return request, err
	}
	method = strings.ToUpper(cmp.Or(method, http.MethodGet))
	if !httpguts.ValidHeaderFieldName(method) { // both are tokens
		return request, errors.New("method must be one word, such as POST")
	}
	request = httpclient.Request{Method: method, URL: text, Header: http.Header{}, Body: []byte(body)}
	return request, addHeaders(request.Header, headers)
}

// optional reads null as the zero T.
func optional[T any](v any, name, want string) (T, error) {
	value, ok := v.(T)
	if !ok && v != nil {
		return value, fmt.Errorf("%s must be %s, but has the type %s", name, want, gojq.TypeOf(v))
	}
	return value, nil
}

// addHeaders leaves names and values to net/http, which refuses any that could end a header.
func addHeaders(to http.Header, headers map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		values, err := texts(headers[name])
		if err != nil {
			return fmt.Errorf("a header's value %w", err)
		}
		for _, value := range values {
			to.Add(name, value)
		}
	}
	return nil
}

// checkRedirect gives another origin nothing of the request. net/http holds back only the
// standard credentials, such as Authorization but not X-Api-Key, and only from another domain.
func (f *fetcher) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	elsewhere := func(r *http.Request) bool {
		return r.URL.Scheme != next.URL.Scheme || !strings.EqualFold(r.URL.Host, next.URL.Host)
	}
	if !slices.ContainsFunc(earlier, elsewhere) {
		return nil
	}
	if next.ContentLength > 0 || f.hasCertificate {
		return http.ErrUseLastResponse
	}
	maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "Accept" && name != "User-Agent" })
	return nil
}

// net/http quotes the URLs, header names and replies that it puts into errors.
var quoted = regexp.MustCompile(` ?"(?:[^"\\]|\\.)*"`)

func withoutURLs(err error) string {
	return strings.TrimSuffix(quoted.ReplaceAllString(err.Error(), ""), " for")
}
