// Package nhn calls NHN Cloud's JSON APIs, which report most failures with HTTP 200.
package nhn

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// Settings are the options of every node that calls NHN Cloud. The node adds its own ENDPOINT and APPKEY,
// the latter as a [config.Secret].
type Settings struct {
	AccessKeyID     config.Secret `desc:"The ID of an NHN Cloud User Access Key."`
	SecretAccessKey config.Secret `desc:"That key's secret."`
	TokenEndpoint   Endpoint      `default:"https://oauth.api.nhncloudservice.com" desc:"Where the key is exchanged for a token."`
	TLSCaFile       string        `desc:"A PEM file of the authorities to trust, in place of the system's."`
	RequestTimeout  time.Duration `default:"60s" unit:"s" desc:"How long one request to NHN Cloud may take."`
}

// Auth is how an API takes the User Access Key.
type Auth uint8

// The ways. An API's version decides.
const (
	AppkeyOnly Auth = iota
	KeyHeaders      // X-TC-AUTHENTICATION-ID and -SECRET
	Token           // X-NHN-Authorization
)

// HasKey reports whether any part of a User Access Key is set.
func (s *Settings) HasKey() bool {
	return s.AccessKeyID != "" || s.SecretAccessKey != ""
}

func (s *Settings) check(auth Auth) error {
	blame := func(option string, value config.Secret) error {
		switch {
		case auth == AppkeyOnly && value != "":
			return config.Wrongf(option, "is not used by this version of the API")
		case auth != AppkeyOnly && value == "":
			return config.Wrongf(option, "is required by this version of the API, and %w", config.ErrUnset)
		default:
			return nil
		}
	}
	return errors.Join(blame("ACCESS_KEY_ID", s.AccessKeyID), blame("SECRET_ACCESS_KEY", s.SecretAccessKey))
}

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
