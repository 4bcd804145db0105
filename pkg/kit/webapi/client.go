// Package webapi is what nodes share that call a REST or SOAP service: credentials, requests made
// of templates, and the ways in which a reply reports a failure.
package webapi

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Access is the settings for reaching a service.
type Access struct {
	User           string        `desc:"The user of basic authentication."`
	Password       config.Secret `desc:"That user's password."`
	BearerToken    config.Secret `desc:"The token of bearer authentication."`
	TLSCaFile      string        `desc:"A PEM file of the authorities to trust, in place of the system's."`
	RequestTimeout time.Duration `default:"60s" unit:"s" desc:"How long one request may take."`
}

// Client sends requests with the credentials. It is safe for concurrent use.
type Client struct {
	// CheckRedirect is that of [http.Client]. Without it no redirect is followed.
	CheckRedirect func(next *http.Request, earlier []*http.Request) error

	http          func() (*http.Client, error)
	authorization string
	setup         *node.Setup
}

// NewClient connects to nothing yet.
func (a *Access) NewClient(setup *node.Setup) (*Client, error) {
	c := &Client{http: network.LazyClient(a.TLSCaFile, a.RequestTimeout), setup: setup}
	switch isBasic := a.User != "" || a.Password != ""; {
	case isBasic && a.BearerToken != "":
		return c, config.Wrongf("BEARER_TOKEN", "cannot go with USER and PASSWORD")
	case isBasic:
		encoded := base64.StdEncoding.EncodeToString([]byte(a.User + ":" + string(a.Password)))
		setup.Variables().Hide(setup.Name("PASSWORD"), encoded)
		c.authorization = "Basic " + encoded
	case a.BearerToken != "":
		c.authorization = "Bearer " + string(a.BearerToken)
	}
	return c, nil
}

// Do sends a request, and reads the reply up to the limit of a record.
func (c *Client) Do(request *http.Request) (*network.Reply, error) {
	shared, err := c.http()
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	client := *shared
	if c.CheckRedirect != nil {
		client.CheckRedirect = c.CheckRedirect
	}
	if c.authorization != "" {
		request.Header.Set("Authorization", c.authorization)
	}
	if request.UserAgent() == "" {
		request.Header.Set("User-Agent", "numastash")
	}
	return network.Exchange(&client, request, c.setup.MaxRecordBytes)
}

// DoJSON is [Client.Do] for a service that speaks JSON. The body may be nil.
func (c *Client) DoJSON(ctx context.Context, method, url string, body []byte) (*network.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, network.WithoutURL(err)
	}
	if request.Header.Set("Accept", "application/json"); body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return c.Do(request)
}

// Quote gives the start of a body, on one line. Secrets go first, since a changed one is not found.
func (c *Client) Quote(body []byte) string {
	const searched = 16 << 10
	clean := c.setup.Variables().Redact(string(body[:min(len(body), searched)]))
	return fmt.Sprintf("%.300q", strings.Join(strings.Fields(clean), " "))
}

// Refusal spells a reply as an error.
func (c *Client) Refusal(r *network.Reply) error {
	return fmt.Errorf("%s answers %d %s: %s", r.URL.Host, r.Status, http.StatusText(r.Status), c.Quote(r.Body))
}
