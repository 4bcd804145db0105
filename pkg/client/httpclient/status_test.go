package httpclient

import (
	"context"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/retry"
)

func refusal(status int, retryAfter string) *StatusError {
	return New(Connection{}, 0).Refusal(&Reply{Status: status, URL: &url.URL{Host: "host"}, Header: http.Header{"Retry-After": {retryAfter}}})
}

func TestStatuses(t *testing.T) {
	for class, statuses := range map[Class][]int{
		RateLimit: {429}, Retry: {408, 500, 502, 503, 504}, TooLarge: {413}, RefusedCredentials: {401, 403, 407}, Permanent: {200, 302, 400, 404, 422, 501},
	} {
		for _, status := range statuses {
			if got := refusal(status, ""); got.Class != class || retry.IsMisconfigured(got) != (class >= RefusedCredentials) {
				t.Errorf("%d has the class %d, want %d", status, got.Class, class)
			}
		}
	}
	if got := refusal(403, "0"); got.Class != RateLimit || retry.IsMisconfigured(got) {
		t.Errorf("403 with Retry-After has the class %d", got.Class)
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "7": 7 * time.Second, "86400": time.Hour,
		"Sun, 06 Nov 1994 08:49:37 GMT": 0, "Fri, 31 Dec 2100 23:59:59 GMT": time.Hour,
	} {
		if got := retry.After(refusal(503, header)); got != want {
			t.Errorf("%q gives %s, want %s", header, got, want)
		}
	}
}

func TestAPolicyWaitsForRetryAfter(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	calls := 0
	_ = retry.Policy{}.Do(ctx, func() error { calls++; return refusal(503, "3600") })
	if calls != 1 {
		t.Errorf("%d calls", calls)
	}
}
