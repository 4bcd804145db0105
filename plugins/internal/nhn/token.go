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
