package nhn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/retry"
)

type token struct {
	value           string
	issued, renewAt time.Time
	reused          bool
}

// mayHaveCaused reports whether a new token is worth a try. NHN documents no code for one that is
// revoked, so any refusal may mean that; but a lasting refusal must not cost a token each time.
func (t token) mayHaveCaused(err error) bool {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || !t.reused || !retry.IsMisconfigured(err) {
		return false
	}
	return refusal.Status == http.StatusUnauthorized || refusal.Code == http.StatusUnauthorized || time.Since(t.issued) > time.Minute
}

func (c *Client) currentToken(ctx context.Context) (token, error) {
	select {
	case c.tokenTurn <- struct{}{}:
		defer func() { <-c.tokenTurn }()
	case <-ctx.Done():
		return token{}, ctx.Err()
	}
	if time.Now().Before(c.token.renewAt) {
		c.token.reused = true
		return c.token, nil
	}
	var err error
	c.token, err = c.newToken(ctx)
	return c.token, err
}

func (c *Client) forget(ctx context.Context, refused token) {
	select {
	case c.tokenTurn <- struct{}{}:
		if c.token.issued.Equal(refused.issued) {
			c.token = token{}
		}
		<-c.tokenTurn
	case <-ctx.Done():
	}
}

func (c *Client) newToken(ctx context.Context) (token, error) {
	issued := time.Now()
	got, err := c.send(ctx, httpclient.Request{
		Method: http.MethodPost, URL: c.settings.TokenEndpoint.URL("oauth2", "token", "create"), Body: []byte("grant_type=client_credentials"),
		Header: http.Header{
			"Content-Type":  {"application/x-www-form-urlencoded"},
			"Authorization": {httpclient.Basic(string(c.settings.AccessKeyID), c.settings.SecretAccessKey)},
		},
	})
	if err != nil {
		return token{}, err
	}
	var reply struct {
		AccessToken string  `json:"access_token"`
		ExpiresIn   float64 `json:"expires_in"`
	}
	if json.Unmarshal(got.Body, &reply) != nil || reply.AccessToken == "" {
		return token{}, cmp.Or(c.checkEnvelope(got), errors.New("the reply holds none"))
	}
	c.variables.Hide("token", reply.AccessToken)
	const usedShare = 0.9 // of its life
	return token{value: reply.AccessToken, issued: issued, renewAt: issued.Add(time.Duration(usedShare * reply.ExpiresIn * float64(time.Second)))}, nil
}
