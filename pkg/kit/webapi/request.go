// Package webapi is what nodes share that call any REST or SOAP service: requests made of templates,
// and the ways in which a reply reports a failure.
package webapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// Call is the settings of what is sent.
type Call struct {
	URL                 string                     `required:"true" desc:"The URL. It may hold placeholders after its host."`
	Headers             config.Map[string, string] `sensitive:"true" desc:"The request's headers. Their values may hold placeholders."`
	Body                string                     `desc:"The request's body: JSON, XML or a form. It may hold placeholders."`
	httpclient.Settings                            // whose Headers, without placeholders, are left empty
}

// Request is a compiled [Call], whose placeholders are filled from a T.
type Request[T any] struct {
	// Address is the URL without its query, which may hold a secret.
	Address string
	// Defaults are the headers that HEADERS may replace.
	Defaults http.Header

	method    string
	url, body template[T]
	headers   map[string]template[T]
}

var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^https?://[^/?#{}@]+($|/[^?]*|\?)`) })

// Compile checks a call, and hides the credentials among its headers.
func Compile[T any](method string, c Call, compile Compiler[T], setup *node.Setup) (*Request[T], error) {
	written := strings.TrimSpace(c.URL)
	r := &Request[T]{Address: strings.TrimSuffix(address().FindString(written), "?"), Defaults: http.Header{}, method: method, headers: map[string]template[T]{}}
	var urlErr, bodyErr error
	r.url, urlErr = newTemplate(written, placeInURL, compile, setup)
	outline, _ := r.url.fill(nil) // a URL takes any text
	if _, err := url.Parse(outline); written != "" && (err != nil || r.Address == "") {
		urlErr = errors.Join(urlErr, errors.New("must be a URL such as https://host/path, with no user and no placeholder in its host"))
	}
	errs, contentType := []error{config.Wrong("URL", urlErr)}, contentTypeOf(c.Body)
	for _, header := range c.Headers {
		value, err := newTemplate(header.Value, placeInHeader, compile, setup)
		r.headers[http.CanonicalHeaderKey(header.Key)] = value
		outline, unfit := value.fill(nil)
		if unfit != nil {
			err = errors.Join(err, fmt.Errorf("a header's value: %w", unfit))
		}
		errs = append(errs, config.Wrong("HEADERS", errors.Join(err, c.CheckHeader(header.Key, outline, setup))))
		if strings.EqualFold(header.Key, "Content-Type") {
			contentType = header.Value
		}
	}
	if c.Body != "" {
		r.Defaults.Set("Content-Type", contentType)
		r.body, bodyErr = newTemplate(c.Body, placeInBody(contentType), compile, setup)
	}
	return r, errors.Join(append(errs, config.Wrong("BODY", bodyErr))...)
}

func contentTypeOf(body string) string {
	body = strings.TrimSpace(body)
	switch {
	case strings.HasPrefix(body, "<") && strings.Contains(body, "http://www.w3.org/2003/05/soap-envelope"):
		return "application/soap+xml; charset=utf-8"
	case strings.HasPrefix(body, "<"):
		return "text/xml; charset=utf-8"
	case strings.HasPrefix(body, "{") || strings.HasPrefix(body, "["):
		return "application/json"
	default:
		return "application/x-www-form-urlencoded"
	}
}

// Fill makes one request.
func (r *Request[T]) Fill(from T) (httpclient.Request, error) {
	return r.fill(&from)
}

// Outline makes a request whose placeholders, but for secrets, are empty.
func (r *Request[T]) Outline() (httpclient.Request, error) {
	return r.fill(nil)
}

func (r *Request[T]) fill(from *T) (httpclient.Request, error) {
	address, err := r.url.fill(from)
	if err != nil {
		return httpclient.Request{}, fmt.Errorf("URL: %w", err)
	}
	body, err := r.body.fill(from)
	if err != nil {
		return httpclient.Request{}, fmt.Errorf("BODY: %w", err)
	}
	header := r.Defaults.Clone()
	for name, value := range r.headers {
		text, err := value.fill(from)
		if err != nil {
			return httpclient.Request{}, fmt.Errorf("HEADERS: %w", err)
		}
		header.Set(name, text)
	}
	return httpclient.Request{Method: r.method, URL: EncodeURL(address), Header: header, Body: []byte(body)}, nil
}
