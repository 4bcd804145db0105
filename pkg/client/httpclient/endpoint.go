package httpclient

import (
	"errors"
	"net/url"
	"strings"
)

// Endpoint is a setting that is an API's base URL.
type Endpoint struct {
	base string
}

// UnmarshalText checks the URL.
func (e *Endpoint) UnmarshalText(text []byte) error {
	base := strings.TrimRight(strings.TrimSpace(string(text)), "/")
	u, err := url.Parse(base)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || strings.ContainsAny(base, "?#") {
		return errors.New("must be a URL such as https://host, with no user and no query")
	}
	e.base = base
	return nil
}

// Syntax names the type in the reference pages.
func (Endpoint) Syntax() string { return "URL" }

// String returns the base URL.
func (e Endpoint) String() string { return e.base }

// URL returns the URL of a path. Each segment stays one, whatever it holds.
func (e Endpoint) URL(segments ...string) string {
	full := e.base
	for _, segment := range segments {
		full += "/" + url.PathEscape(segment)
	}
	return full
}
