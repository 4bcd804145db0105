// Package nhn calls NHN Cloud's JSON APIs, which report most failures with HTTP 200.
package nhn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

const maxReplyBytes = 256 << 20

// Client calls one API. It serves one goroutine at a time.
type Client struct {
	settings  Settings
	auth      Auth
	variables *config.Variables
	http      *httpclient.Client
	token     token
}

// NewClient checks the settings, and opens nothing. Its errors hide the secrets that the variables know.
func (s *Settings) NewClient(endpoint httpclient.Endpoint, auth Auth, variables *config.Variables) (*Client, error) {
	c := &Client{settings: *s, auth: auth, variables: variables, http: httpclient.New(s.Connection, maxReplyBytes)}
	return c, errors.Join(s.check(auth), s.Check(endpoint.String()))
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
	hadToken := c.token.isFresh()
	err := c.call(ctx, r, reply)
	if hadToken && c.token.mayHaveCaused(err) {
		c.token = token{}
		err = c.call(ctx, r, reply)
	}
	return c.variables.RedactError(err)
}

func (c *Client) call(ctx context.Context, r Request, reply any) (err error) {
	var body []byte
	if r.Body != nil {
		if body, err = json.Marshal(r.Body); err != nil {
			return retry.Permanent(err)
		}
	}
	request := httpclient.JSON(r.Method, r.URL, body)
	maps.Copy(request.Header, r.Header)
	switch c.auth {
	case KeyHeaders:
		request.Header.Set("X-TC-AUTHENTICATION-ID", string(c.settings.AccessKeyID))
		request.Header.Set("X-TC-AUTHENTICATION-SECRET", string(c.settings.SecretAccessKey))
	case Token:
		if err := c.renewToken(ctx); err != nil {
			return fmt.Errorf("getting a token: %w", err)
		}
		request.Header.Set("X-NHN-Authorization", "Bearer "+c.token.value)
	}
	got, err := c.send(ctx, request)
	if err != nil {
		return err
	}
	if err := c.checkEnvelope(got); err != nil {
		return err
	}
	if err := json.Unmarshal(got.Body, reply); err != nil {
		return fmt.Errorf("the reply is not as documented: %w", err)
	}
	return nil
}

func (c *Client) send(ctx context.Context, request httpclient.Request) (*httpclient.Reply, error) {
	got, err := c.http.Do(ctx, request)
	if err == nil && got.TooLong {
		return nil, retry.Permanent(fmt.Errorf("the reply is over the limit of %d MiB", maxReplyBytes>>20))
	}
	return got, err
}

// Error is a refusal, whose HTTP status is often 200.
type Error struct {
	*httpclient.StatusError
	Code int // the envelope's resultCode, or 0
}

func (e *Error) Unwrap() error { return e.StatusError }

// checkEnvelope returns nil only for a reply that says it is a success.
func (c *Client) checkEnvelope(got *httpclient.Reply) error {
	var reply struct {
		Header *struct {
			IsSuccessful  bool
			ResultCode    int
			ResultMessage string
		}
		Error string // of OAuth, and of a gateway
	}
	err := json.Unmarshal(got.Body, &reply)
	code, message := 0, cmp.Or(reply.Error, http.StatusText(got.Status))
	switch isOK := got.Status/100 == 2; {
	case isOK && (err != nil || reply.Header == nil):
		return errors.New("the reply is not one of NHN Cloud's: it is no JSON with a header")
	case isOK && reply.Header.IsSuccessful:
		return nil
	case reply.Header != nil:
		code, message = reply.Header.ResultCode, reply.Header.ResultMessage
	}
	refusal := c.http.Refusal(got)
	refusal.Class = min(refusal.Class, httpclient.Classify(code)) // many codes are HTTP's statuses
	refusal.Message = fmt.Sprintf("NHN Cloud refused (HTTP %d, result code %d): %.300s", got.Status, code, c.variables.Redact(message))
	return &Error{refusal, code}
}

type token struct {
	value           string
	issued, renewAt time.Time
}

func (t token) isFresh() bool {
	return time.Now().Before(t.renewAt)
}

// mayHaveCaused reports whether a new token is worth a try. NHN documents no code for one that is
// revoked, so any refusal may mean that; but a lasting refusal must not cost a token each time.
func (t token) mayHaveCaused(err error) bool {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || !retry.IsMisconfigured(err) {
		return false
	}
	return refusal.Status == http.StatusUnauthorized || refusal.Code == http.StatusUnauthorized || time.Since(t.issued) > time.Minute
}

func (c *Client) renewToken(ctx context.Context) error {
	if c.token.isFresh() {
		return nil
	}
	issued := time.Now()
	got, err := c.send(ctx, httpclient.Request{
		Method: http.MethodPost, URL: c.settings.TokenEndpoint.URL("oauth2", "token", "create"), Body: []byte("grant_type=client_credentials"),
		Header: http.Header{
			"Content-Type":  {"application/x-www-form-urlencoded"},
			"Authorization": {httpclient.Basic(string(c.settings.AccessKeyID), c.settings.SecretAccessKey)},
		},
	})
	if err != nil {
		return err
	}
	var reply struct {
		AccessToken string  `json:"access_token"`
		ExpiresIn   float64 `json:"expires_in"`
	}
	if json.Unmarshal(got.Body, &reply) != nil || reply.AccessToken == "" {
		return cmp.Or(c.checkEnvelope(got), errors.New("the reply holds none"))
	}
	c.variables.Hide("token", reply.AccessToken)
	const usedShare = 0.9 // of its life
	c.token = token{value: reply.AccessToken, issued: issued, renewAt: issued.Add(time.Duration(usedShare * reply.ExpiresIn * float64(time.Second)))}
	return nil
}

// Settings are the options of every node that calls NHN Cloud. The node adds its own ENDPOINT and APPKEY,
// the latter as a [config.Secret].
type Settings struct {
	AccessKeyID     config.Secret       `desc:"The ID of an NHN Cloud User Access Key."`
	SecretAccessKey config.Secret       `desc:"That key's secret."`
	TokenEndpoint   httpclient.Endpoint `default:"https://oauth.api.nhncloudservice.com" desc:"Where the key is exchanged for a token."`
	httpclient.Connection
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
	checkPart := func(option string, value config.Secret) error {
		switch {
		case auth == AppkeyOnly && value != "":
			return config.Wrongf(option, "is not used by this version of the API")
		case auth != AppkeyOnly && value == "":
			return config.Wrongf(option, "is required by this version of the API, and %w", config.ErrUnset)
		default:
			return nil
		}
	}
	return errors.Join(checkPart("ACCESS_KEY_ID", s.AccessKeyID), checkPart("SECRET_ACCESS_KEY", s.SecretAccessKey))
}
