package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/network"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/poll"
)

// request is the compiled settings of what is sent.
type request struct {
	method    string
	url, body template
	headers   map[string]template
	fixed     http.Header // which those replace
	uses      map[string]bool
	origin    string
}

func newRequest(s *settings, setup *node.Setup) (*request, error) {
	r := &request{method: http.MethodGet, headers: map[string]template{}, fixed: http.Header{"User-Agent": {"numastash"}}, uses: map[string]bool{}}
	var urlErr, bodyErr error
	r.url, urlErr = newTemplate(strings.TrimSpace(s.URL), inURL, setup, r.uses)
	errs := []error{config.Wrong("URL", urlErr)}
	for _, header := range s.Headers {
		value, err := newTemplate(header.Value, inHeader, setup, r.uses)
		if !httpguts.ValidHeaderFieldName(header.Key) || !httpguts.ValidHeaderFieldValue(value.fill(nil)) {
			err = fmt.Errorf("%q is no header's name, or its value holds a line break", header.Key)
		}
		r.headers[http.CanonicalHeaderKey(header.Key)], errs = value, append(errs, config.Wrong("HEADERS", err))
	}
	if r.fixed.Set("Accept", "application/json, */*;q=0.5"); s.Records.xml != nil {
		r.fixed.Set("Accept", "application/xml, text/xml, */*;q=0.5")
	}
	if s.Body != "" {
		r.method = http.MethodPost
		contentType := cmp.Or(r.headers["Content-Type"].text, contentTypeOf(s.Body))
		r.fixed.Set("Content-Type", contentType)
		r.body, bodyErr = newTemplate(s.Body, escaperFor(contentType), setup, r.uses)
	}
	r.method = cmp.Or(strings.ToUpper(s.Method), r.method)
	return r, errors.Join(append(errs, config.Wrong("BODY", bodyErr), r.checkURL(), r.authorize(s, setup))...)
}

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

func escaperFor(contentType string) escaper {
	switch contentType = strings.ToLower(contentType); {
	case strings.Contains(contentType, "json"):
		return inJSON
	case strings.Contains(contentType, "xml"):
		return inXML
	default:
		return inURL
	}
}

var address = regexp.MustCompile(`(?i)^https?://[^/?#{}@]+($|/[^?]*|\?)`)

func (r *request) checkURL() error {
	shown := address.FindString(r.url.text)
	if _, err := url.Parse(r.url.fill(nil)); r.url.text != "" && (err != nil || shown == "") {
		return config.Wrongf("URL", "must be a URL such as https://host/path, with no user and no placeholder in its host")
	}
	// A query or a body may hold a secret, and one from a variable may change.
	asked := placeholder.ReplaceAllStringFunc(r.url.text+" "+r.body.text, func(match string) string {
		if match[0] == '#' {
			return cmp.Or(r.url.constants[match], r.body.constants[match])
		}
		return match
	})
	r.origin = strings.TrimSuffix(shown, "?") + " " + poll.Digest(asked)
	return nil
}

func (r *request) authorize(s *settings, setup *node.Setup) error {
	_, hasHeader := r.headers["Authorization"]
	switch isBasic := s.User != "" || s.Password != ""; {
	case isBasic && s.BearerToken != "":
		return config.Wrongf("BEARER_TOKEN", "cannot go with USER and PASSWORD")
	case hasHeader && (isBasic || s.BearerToken != ""):
		return config.Wrongf("HEADERS", "Authorization cannot go with USER, PASSWORD or BEARER_TOKEN")
	case hasHeader:
		words := strings.Fields(" - " + r.headers["Authorization"].fill(nil))
		setup.Variables().Hide(setup.Name("HEADERS"), words[len(words)-1])
	case isBasic:
		encoded := base64.StdEncoding.EncodeToString([]byte(s.User + ":" + string(s.Password)))
		setup.Variables().Hide(setup.Name("PASSWORD"), encoded)
		r.fixed.Set("Authorization", "Basic "+encoded)
	case s.BearerToken != "":
		r.fixed.Set("Authorization", "Bearer "+string(s.BearerToken))
	}
	return nil
}

var cursorParameter = regexp.MustCompile(`([?&])[^?&=]+=%\{cursor\}(&|$)`)

// build makes one request. A link, if there is one, replaces the URL.
func (r *request) build(ctx context.Context, v values, link string) (*http.Request, error) {
	target := r.url
	if v["cursor"] == "" { // many services refuse an empty one
		target.text = strings.TrimRight(cursorParameter.ReplaceAllString(target.text, "$1"), "?&")
	}
	built, err := http.NewRequestWithContext(ctx, r.method, cmp.Or(link, target.fill(v)), strings.NewReader(r.body.fill(v)))
	if err != nil {
		return nil, network.WithoutURL(err)
	}
	built.URL.RawQuery = strings.ReplaceAll(built.URL.RawQuery, " ", "%20") // as a browser does
	built.Header = r.fixed.Clone()
	for name, value := range r.headers {
		built.Header.Set(name, value.fill(v))
	}
	built.Host = cmp.Or(built.Header.Get("Host"), built.Host)
	return built, nil
}
