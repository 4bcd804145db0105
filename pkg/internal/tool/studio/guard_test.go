package studio

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const token = "a-token-of-enough-length"

// This makes only the guard, so nothing listens at these addresses.
func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for _, c := range []struct{ address, token, refusal string }{
		{"127.0.0.1:8640", "", ""}, {"[::1]:8640", "", ""}, {"LocalHost:0", "", ""},
		{":8640", "", "set " + TokenVariable}, {"0.0.0.0:8640", "", "set " + TokenVariable}, {"[::]:8640", "", "set " + TokenVariable},
		{"192.0.2.1:8640", "", "set " + TokenVariable}, {"localhost.example:8640", "", "set " + TokenVariable},
		{"0.0.0.0:8640", token, ""}, {"0.0.0.0:8640", "short", "16 or more"}, {"0.0.0.0:8640", token + " x", "no space"},
		{"8640", "", "a host and a port"},
	} {
		if _, err := newGuard(c.address, c.token); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s with the token %q gives %v, want %q", c.address, c.token, err, c.refusal)
		}
	}
}

// These requests never leave the process.
func TestWhichHostsAndOriginsAreTheStudiosOwn(t *testing.T) {
	for _, c := range []struct {
		address, host, origin string
		isOwn                 bool
	}{
		{"127.0.0.1:1", "127.0.0.1:1", "", true}, {"127.0.0.1:1", "localhost:9", "http://localhost:9", true}, {"127.0.0.1:1", "[::1]:1", "", true},
		{"127.0.0.1:1", "other.example:1", "", false}, {"127.0.0.1:1", "127.0.0.1.example", "", false}, {"127.0.0.1:1", "192.0.2.1:1", "", false},
		{"127.0.0.1:1", "127.0.0.1:1", "http://other.example", false}, {"127.0.0.1:1", "127.0.0.1:1", "http://127.0.0.1:2", false},
		{"127.0.0.1:1", "127.0.0.1:1", "null", false},
		{":1", "192.0.2.1:1", "", true}, {":1", "other.example:1", "", false}, {":1", "", "", false},
		{"box.example:1", "BOX.example:1", "", true}, {"box.example:1", "other.example:1", "", false},
	} {
		g, err := newGuard(c.address, token)
		check(t, err)
		request, response := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		g.protect(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(response, request)
		if (response.Code == http.StatusOK) != c.isOwn || response.Header().Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%+v gives %d with %v", c, response.Code, response.Header())
		}
	}
}

func TestTheServerIsGuarded(t *testing.T) {
	f := serve(t, web(t), func(o *Options) { o.Token = token })
	for _, c := range []struct {
		path    string
		headers []string
		want    int
	}{
		{"", nil, 200}, {"", []string{"Host", "other.example"}, 403}, {"api/pipeline", nil, 401},
		{"api/pipeline", []string{"Authorization", "Bearer " + token + "x"}, 401},
		{"api/pipeline", []string{"Authorization", "Bearer " + token}, 200},
		{"api/pipeline", []string{"Authorization", "Bearer " + token, "Origin", "http://other.example"}, 403},
		{"api/live", []string{"Authorization", "Bearer " + token}, 404}, {"web.yaml", nil, 404},
	} {
		if status, answer := f.send(c.path, nil, c.headers...); status != c.want {
			t.Errorf("/%s with %q gives %d, want %d: %.100s", c.path, c.headers, status, c.want, answer)
		}
	}
}

func TestWhatIsTooLargeOrWrongIsRefused(t *testing.T) {
	f := serve(t, web(t))
	for _, c := range []struct {
		path string
		body any
		want string
	}{
		{"trials", sample{Text: strings.Repeat("x", maxSampleBytes+1)}, "the limit of 16 MiB"},
		{"trials", sample{Text: strings.Repeat("x\n", maxSampleLines+1)}, "the limit of 100,000 lines"},
		{"trials", sample{Text: "x", At: "all"}, "all is a sink"},
		{"trials", sample{Text: "x", Stubs: "{grock: {}}"}, "did you mean grok?"},
		{"trials", "text", "cannot be read"},
		{"trials/gone/events", nil, "try the events again"},
		{"trials/" + f.tryLines("x").ID + "/events/1", nil, "no such event"},
		{"grok/match", workbench{Lines: make([]string, maxWorkbenchLines+1)}, "up to 200 lines"},
		{"grok/suggestion", workbench{Lines: []string{strings.Repeat("x", maxWorkbenchBytes+1)}}, "1 MiB"},
		{"grok/match", workbench{Pattern: "%{WORDS}"}, "did you mean WORD?"},
		{"reference/filter/none", nil, "there is no filter"},
	} {
		if status, answer := f.send("api/"+c.path, c.body); status/100 != 4 || !strings.Contains(answer, c.want) {
			t.Errorf("%s gives %d %.200q, want %q", c.path, status, answer, c.want)
		}
	}
}
