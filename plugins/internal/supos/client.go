// Package supos is the client of supOS's object model API, for the source and the sink.
package supos

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Settings name the server and the login.
type Settings struct {
	Endpoint  httpclient.Endpoint `required:"true" desc:"The server, such as https://supos.example:8080."`
	AccessKey config.Secret       `required:"true" desc:"The access key (AK) of an app."`
	SecretKey config.Secret       `required:"true" desc:"Its secret key (SK)."`
	httpclient.Connection
}

// Client is safe for concurrent use.
type Client struct {
	http     *httpclient.Client
	endpoint httpclient.Endpoint
}

// NewClient connects to nothing yet.
func (s *Settings) NewClient(setup *node.Setup) (*Client, error) {
	client, err := (&httpclient.Access{Connection: s.Connection}).NewClient(s.Endpoint.String(), setup.MaxRecordBytes, setup)
	client.Sign = func(request *http.Request, _ []byte) error {
		signature := hmac.New(sha256.New, []byte(s.SecretKey))
		// The three empty lines are the query, the x-mc- headers and the body, which is never signed.
		fmt.Fprintf(signature, "%s\n%s\n%s\n\n\n", request.Method, request.URL.Path, request.Header.Get("Content-Type"))
		request.Header.Set("Authorization", fmt.Sprintf("Sign %s-%x", string(s.AccessKey), signature.Sum(nil)))
		return nil
	}
	return &Client{client, s.Endpoint}, err
}

// Post calls the API at a path, and decodes the reply's data. A failure that the reply reports is an [httpclient.StatusError], whatever its status.
func (c *Client) Post(ctx context.Context, path []string, body json.RawMessage, data any) error {
	url := c.endpoint.URL(append([]string{"open-api", "supos", "oodm", "v2"}, path...)...)
	reply, err := c.http.Do(ctx, httpclient.JSON(http.MethodPost, url, body))
	if err != nil {
		return err
	}
	var envelope struct {
		Code int
		Data json.RawMessage
	}
	isJSON := json.Unmarshal(reply.Body, &envelope) == nil
	switch {
	case reply.TooLong:
		return &httpclient.StatusError{Class: httpclient.TooLarge, Message: "the reply is longer than NUMASTASH_MAX_RECORD_BYTES"}
	case reply.Status != http.StatusOK:
		return c.http.Refusal(reply)
	case isJSON && envelope.Code != 0 && envelope.Code != http.StatusOK:
		refusal := c.http.Refusal(reply)
		refusal.Status, refusal.Class = envelope.Code, httpclient.Classify(envelope.Code)
		return refusal
	case json.Unmarshal(envelope.Data, data) != nil || envelope.Code == 0:
		return retry.Misconfigured(errors.New("this is no reply of supOS: " + c.http.Quote(reply.Body)))
	}
	return nil
}

// SplitInstance returns the namespace, the template and the instance's own name.
func SplitInstance(name string) ([]string, error) {
	parts := strings.Split(name, ".")
	if len(parts) != 3 || slices.Contains(parts, "") {
		return nil, fmt.Errorf("%.100q is not namespace.template.instance", name)
	}
	return parts, nil
}
