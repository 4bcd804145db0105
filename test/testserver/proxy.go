package testserver

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// NewProxy returns a proxy that reads each request whole. One that streams a request now and then
// breaks off a quick reply, because Go's server closes the request's body once the reply begins.
// A request without a login gets the target's.
func NewProxy(target *url.URL) *httputil.ReverseProxy {
	rewrite := func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host, r.Out.URL.RawQuery = r.In.Host, r.In.URL.RawQuery // a signature covers both
		if password, hasLogin := target.User.Password(); hasLogin && r.In.Header.Get("Authorization") == "" {
			r.Out.SetBasicAuth(target.User.Username(), password)
		}
		if r.Out.Body == nil {
			return
		}
		body, err := io.ReadAll(r.Out.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
	}
	return &httputil.ReverseProxy{Rewrite: rewrite, ErrorLog: log.New(io.Discard, "", 0)}
}
