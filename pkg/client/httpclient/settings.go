package httpclient

import (
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
)

// Connection is the settings of a node whose service has its own way to log in.
type Connection struct {
	network.TLSFiles
	RequestTimeout time.Duration `default:"60s" unit:"s" desc:"How long one request may take."`
}

// Check refuses a client certificate that lacks its key, or that the server at this URL would never see.
func (c *Connection) Check(url string) error {
	if c.TLSCertFile != "" && strings.HasPrefix(strings.ToLower(url), "http:") {
		return config.Wrongf("TLS_CERT_FILE", "needs a URL that starts with https://")
	}
	return c.CheckTLS(true, "")
}

// Settings is all the settings of a node that calls a service.
type Settings struct {
	Access
	HTTPCompression bool `default:"false" desc:"Whether a request's body is compressed with gzip. The server must accept that."`
}

// NewClient is [Access.NewClient], with compression.
func (s *Settings) NewClient(url string, maxReplyBytes int, setup Setup) (*Client, error) {
	c, err := s.Access.NewClient(url, maxReplyBytes, setup)
	c.compresses = s.HTTPCompression
	return c, err
}

// Access is the settings of a node whose service takes no gzip.
type Access struct {
	User        string                     `desc:"The user of basic authentication."`
	Password    config.Secret              `desc:"That user's password."`
	BearerToken config.Secret              `desc:"The token of bearer authentication."`
	Headers     config.Map[string, string] `sensitive:"true" desc:"Headers for each request. In a value, ${NAME} is that variable, which is hidden as a secret."`
	Connection
}

// Setup is what a client needs of a node's.
type Setup interface {
	Name(option string) string
	Variables() *config.Variables
}

// NewClient checks the settings for the service at a URL, and hides their credentials.
func (a *Access) NewClient(url string, maxReplyBytes int, setup Setup) (*Client, error) {
	c := New(a.Connection, maxReplyBytes)
	c.variables = setup.Variables()
	errs := []error{a.Check(url)}
	switch isBasic := a.User != "" || a.Password != ""; {
	case isBasic && a.BearerToken != "":
		errs = append(errs, config.Wrongf("BEARER_TOKEN", "cannot go with USER and PASSWORD"))
	case isBasic:
		basic := Basic(a.User, a.Password)
		c.variables.Hide(setup.Name("PASSWORD"), strings.TrimPrefix(basic, "Basic "))
		c.Header.Set("Authorization", basic)
	case a.BearerToken != "":
		c.Header.Set("Authorization", "Bearer "+string(a.BearerToken))
	}
	for _, header := range a.Headers {
		value, unset := c.variables.Expand(header.Value)
		errs = append(errs, config.Wrong("HEADERS", errors.Join(unset, a.CheckHeader(header.Key, value, setup))))
		c.Header.Set(header.Key, value)
	}
	return c, errors.Join(errs...)
}

// Basic returns the Authorization header of basic authentication.
func Basic(user string, password config.Secret) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+string(password)))
}

// CheckHeader checks one of HEADERS, and hides its value if that is a credential.
func (a *Access) CheckHeader(name, value string, setup Setup) error {
	if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("a header's name is not valid, or its value holds a line break; a space must follow each colon")
	}
	if words := strings.Fields(value); len(words) > 0 && config.LooksSecret(name) {
		setup.Variables().Hide(setup.Name("HEADERS"), words[len(words)-1])
	}
	if strings.EqualFold(name, "Authorization") && (a.User != "" || a.Password != "" || a.BearerToken != "") {
		return errors.New("the header Authorization cannot go with USER, PASSWORD or BEARER_TOKEN")
	}
	return nil
}
