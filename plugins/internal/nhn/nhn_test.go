package nhn_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/plugins/internal/nhn"
)

const success = `{"header":{"isSuccessful":true},"body":7}`

func caller(t *testing.T, auth nhn.Auth, handler http.HandlerFunc) func() error {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	variables := config.NewVariables(map[string]string{"X_ACCESS_KEY_ID": "the-id", "X_SECRET_ACCESS_KEY": "hush-secret", "X_TOKEN_ENDPOINT": server.URL}, nil)
	variables.Hide("X_APPKEY", "hush-appkey")
	settings := config.Load[nhn.Settings](variables.Scope("x"))
	client, err := settings.NewClient(settings.TokenEndpoint, auth, variables)
	if err != nil {
		t.Fatal(err)
	}
	return func() error {
		var reply struct{ Body int }
		err := client.Call(t.Context(), nhn.Request{Method: http.MethodGet, URL: settings.TokenEndpoint.URL("hush-appkey")}, &reply)
		if err == nil && reply.Body != 7 {
			t.Errorf("the reply is %v", reply)
		}
		return err
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		status        int
		body, want    string
		misconfigured bool
	}{
		{200, success, "<nil>", false},
		{200, `{"header":{"isSuccessful":false,"resultCode":-1,"resultMessage":"bad hush-appkey"}}`, "bad ${X_APPKEY}", true},
		{200, `{"header":{"isSuccessful":false,"resultCode":429}}`, "result code 429", false},
		{200, "<html>", "not one of NHN", false},
		{500, `{"status":500,"error":"Oops"}`, "Oops", false},
		{403, "", "Forbidden", true},
		{302, "", "HTTP 302", true},
		{0, "", "EOF", false},
	} {
		err := caller(t, nhn.KeyHeaders, func(w http.ResponseWriter, r *http.Request) {
			if c.status == 0 || r.Header.Get("X-TC-AUTHENTICATION-SECRET") != "hush-secret" {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})()
		if text := fmt.Sprint(err); !strings.Contains(text, c.want) || strings.Contains(text, "hush") || retry.IsMisconfigured(err) != c.misconfigured {
			t.Errorf("%d %s gives %v", c.status, c.body, err)
		}
	}
}

func TestTokenIsKeptUntilItEndsOrIsRefused(t *testing.T) {
	for life, want := range map[int]int32{3600: 2, 0: 3} {
		var issued, revoked atomic.Int32
		call := caller(t, nhn.Token, func(w http.ResponseWriter, r *http.Request) {
			switch id, _, _ := r.BasicAuth(); {
			case r.URL.Path == "/oauth2/token/create" && id == "the-id" && r.FormValue("grant_type") == "client_credentials":
				fmt.Fprintf(w, `{"access_token":"t%d","expires_in":%d}`, issued.Add(1), life)
			case r.Header.Get("X-NHN-Authorization") == fmt.Sprintf("Bearer t%d", issued.Load()) && issued.Load() != revoked.Load():
				fmt.Fprint(w, success)
			default:
				w.WriteHeader(http.StatusUnauthorized)
			}
		})
		for i := range 3 {
			if i == 2 {
				revoked.Store(issued.Load())
			}
			if err := call(); err != nil {
				t.Fatal(err)
			}
		}
		if issued.Load() != want {
			t.Errorf("%d tokens of %d seconds, want %d", issued.Load(), life, want)
		}
	}
}
