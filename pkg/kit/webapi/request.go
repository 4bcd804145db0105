package webapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// Call is the settings of what is sent.
type Call struct {
	URL     string                     `required:"true" desc:"The URL. It may hold placeholders after its host."`
	Headers config.Map[string, string] `sensitive:"true" desc:"The request's headers. Their values may hold placeholders."`
	Body    string                     `desc:"The request's body: JSON, XML or a form. It may hold placeholders."`
	Access
}

// Request is a compiled [Call], whose placeholders are filled from a T.
type Request[T any] struct {
	// Address is the URL without its query, which may hold a secret.
	Address string
	// Defaults are the headers that HEADERS may replace.
	Defaults http.Header

	url, body template[T]
	headers   map[string]template[T]
}

var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^https?://[^/?#{}@]+($|/[^?]*|\?)`) })

// Compile checks a call, and hides the credentials among its headers.
func Compile[T any](c Call, compile Compiler[T], setup *node.Setup) (*Request[T], error) {
	written := strings.TrimSpace(c.URL)
	r := &Request[T]{Address: strings.TrimSuffix(address().FindString(written), "?"), Defaults: http.Header{}, headers: map[string]template[T]{}}
	var urlErr, bodyErr error
	r.url, urlErr = newTemplate(written, placeInURL, compile, setup)
	outline, _ := r.url.outline() // a URL takes any text
	if _, err := url.Parse(outline); written != "" && (err != nil || r.Address == "") {
		urlErr = errors.Join(urlErr, errors.New("must be a URL such as https://host/path, with no user and no placeholder in its host"))
	}
	errs, contentType := []error{config.Wrong("URL", urlErr)}, contentTypeOf(c.Body)
	for _, header := range c.Headers {
		errs = append(errs, config.Wrong("HEADERS", r.addHeader(header.Key, header.Value, compile, setup)))
		if strings.EqualFold(header.Key, "Content-Type") {
			contentType = header.Value
		}
	}
	if _, has := r.headers["Authorization"]; has && (c.User != "" || c.Password != "" || c.BearerToken != "") {
		errs = append(errs, config.Wrongf("HEADERS", "Authorization cannot go with USER, PASSWORD or BEARER_TOKEN"))
	}
	if c.Body != "" {
		r.Defaults.Set("Content-Type", contentType)
		r.body, bodyErr = newTemplate(c.Body, placeInBody(contentType), compile, setup)
	}
	return r, errors.Join(append(errs, config.Wrong("BODY", bodyErr))...)
}

func (r *Request[T]) addHeader(name, text string, compile Compiler[T], setup *node.Setup) error {
	value, err := newTemplate(text, placeInHeader, compile, setup)
	r.headers[http.CanonicalHeaderKey(name)] = value
	outline, unfit := value.outline()
	if !httpguts.ValidHeaderFieldName(name) || unfit != nil || !httpguts.ValidHeaderFieldValue(outline) {
		return errors.New("a header's name is not valid, or its value holds a line break; a space must follow each colon")
	}
	if words := strings.Fields(outline); len(words) > 0 && credentialName().MatchString(name) {
		setup.Variables().Hide(setup.Name("HEADERS"), words[len(words)-1])
	}
	return err
}

var credentialName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)authorization|token|secret|api-?key|cookie`) })

func contentTypeOf(body string) string {
	switch body = strings.TrimSpace(body); {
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

// Filled is one request's texts, which a caller may replace before it is sent.
type Filled struct {
	URL, Body string
	header    http.Header
}

// Fill makes one request.
func (r *Request[T]) Fill(from T) (Filled, error) {
	return r.fill(func(t template[T]) (string, error) { return t.fill(from) })
}

// Outline makes a request whose placeholders, but for secrets, are empty.
func (r *Request[T]) Outline() (Filled, error) {
	return r.fill(template[T].outline)
}

func (r *Request[T]) fill(fill func(template[T]) (string, error)) (f Filled, err error) {
	if f.URL, err = fill(r.url); err != nil {
		return f, fmt.Errorf("URL: %w", err)
	}
	if f.Body, err = fill(r.body); err != nil {
		return f, fmt.Errorf("BODY: %w", err)
	}
	f.header = r.Defaults.Clone()
	for name, value := range r.headers {
		text, err := fill(value)
		if err != nil {
			return f, fmt.Errorf("HEADERS: %w", err)
		}
		f.header.Set(name, text)
	}
	return f, nil
}

// Send sends a request.
func (c *Client) Send(ctx context.Context, method string, f Filled) (*network.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, asBrowser(f.URL), strings.NewReader(f.Body))
	if err != nil {
		return nil, network.WithoutURL(err)
	}
	request.Header, request.Host = f.header, cmp.Or(f.header.Get("Host"), request.Host)
	return c.Do(request)
}
