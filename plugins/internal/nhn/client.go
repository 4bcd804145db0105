package nhn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

const maxReplyBytes = 256 << 20

// Client calls one API. It is safe for concurrent use.
type Client struct {
	settings  Settings
	auth      Auth
	variables *config.Variables
	http      func() (*http.Client, error)
	tokenTurn chan struct{} // guards token; unlike a mutex, a context can end the wait
	token     token
}

// NewClient checks the settings, and opens nothing. Its errors hide the secrets that the variables know.
func (s *Settings) NewClient(auth Auth, variables *config.Variables) (*Client, error) {
	return &Client{settings: *s, auth: auth, variables: variables, http: network.LazyClient(s.TLSCaFile, s.RequestTimeout), tokenTurn: make(chan struct{}, 1)}, s.check(auth)
}

// Request is one call.
type Request struct {
	Method string
	URL    string // never shown, since it holds the appkey
	Header http.Header
	Body   any // sent as JSON, unless nil
}

// Call decodes a whole successful reply into reply. What the server refuses is an [*Error]. An error that
// wrong settings would explain is [retry.Misconfigured]; any other is worth trying again.
func (c *Client) Call(ctx context.Context, r Request, reply any) error {
	used, err := c.call(ctx, r, reply)
	if used.mayHaveCaused(err) {
		c.forget(ctx, used)
		_, err = c.call(ctx, r, reply)
	}
	return c.variables.RedactError(err)
}

func (c *Client) call(ctx context.Context, r Request, reply any) (used token, err error) {
	var body []byte
	header := http.Header{"Accept": {"application/json"}}
	if maps.Copy(header, r.Header); r.Body != nil {
		if body, err = json.Marshal(r.Body); err != nil {
			return used, retry.Permanent(err)
		}
		header.Set("Content-Type", "application/json")
	}
	switch c.auth {
	case KeyHeaders:
		header.Set("X-TC-AUTHENTICATION-ID", string(c.settings.AccessKeyID))
		header.Set("X-TC-AUTHENTICATION-SECRET", string(c.settings.SecretAccessKey))
	case Token:
		if used, err = c.currentToken(ctx); err != nil {
			return used, fmt.Errorf("getting a token: %w", err)
		}
		header.Set("X-NHN-Authorization", "Bearer "+used.value)
	}
	got, err := c.send(ctx, r.Method, r.URL, header, body)
	if err == nil {
		err = c.checkEnvelope(got)
	}
	if err == nil {
		if err = json.Unmarshal(got.Body, reply); err != nil {
			err = fmt.Errorf("the reply is not as documented: %w", err)
		}
	}
	return used, err
}

func (c *Client) send(ctx context.Context, method, target string, header http.Header, body []byte) (*network.Reply, error) {
	client, err := c.http()
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return nil, retry.Permanent(network.WithoutURL(err))
	}
	request.Header = header
	got, err := network.Exchange(client, request, maxReplyBytes)
	if err == nil && got.TooLong {
		return nil, retry.Permanent(fmt.Errorf("the reply is over the limit of %d MiB", maxReplyBytes>>20))
	}
	return got, err
}

// Error is a refusal.
type Error struct {
	Status  int // HTTP's, which is often 200
	Code    int // the envelope's resultCode, or 0
	Message string
	// RetryAfter is the header of that name.
	RetryAfter string
}

func (e *Error) Error() string {
	return fmt.Sprintf("NHN Cloud refused (HTTP %d, result code %d): %s", e.Status, e.Code, e.Message)
}

// Says reports whether the status or the result code is this one.
func (e *Error) Says(status int) bool {
	return e.Status == status || e.Code == status
}

// checkEnvelope returns nil only for a reply that says it is a success.
func (c *Client) checkEnvelope(got *network.Reply) error {
	var reply struct {
		Header *struct {
			IsSuccessful  bool
			ResultCode    int
			ResultMessage string
		}
		Error string // of OAuth, and of a gateway
	}
	status, err := got.Status, json.Unmarshal(got.Body, &reply)
	refusal := &Error{Status: status, Message: cmp.Or(reply.Error, http.StatusText(status)), RetryAfter: got.Header.Get("Retry-After")}
	switch isOK := status/100 == 2; {
	case isOK && (err != nil || reply.Header == nil):
		return errors.New("the reply is not one of NHN Cloud's: it is no JSON with a header")
	case isOK && reply.Header.IsSuccessful:
		return nil
	case reply.Header != nil:
		refusal.Code, refusal.Message = reply.Header.ResultCode, reply.Header.ResultMessage
	}
	refusal.Message = fmt.Sprintf("%.300s", c.variables.Redact(refusal.Message))
	if status/100 == 5 || refusal.Code/100 == 5 || refusal.Says(http.StatusTooManyRequests) || refusal.Says(http.StatusRequestTimeout) {
		return refusal
	}
	return retry.Misconfigured(refusal)
}
