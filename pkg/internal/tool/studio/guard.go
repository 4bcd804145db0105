package studio

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// TokenVariable holds the token.
const TokenVariable = "NUMASTASH_STUDIO_TOKEN"

// The page runs only its own scripts, talks only to this server, and cannot turn a text into HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// A browser can put no other characters into a header.
var goodToken = regexp.MustCompile(`^[!-~]{16,}$`)

// guard keeps other machines, and the other pages in the user's browser, away from the studio.
type guard struct {
	host, token string
}

func newGuard(address, token string) (*guard, error) {
	host, _, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the studio's address must be a host and a port, such as %s, not %q", DefaultAddress, address)
	case token == "" && !isLoopback(host):
		return nil, fmt.Errorf("other machines could reach the studio at %s: set %s, or listen at a loopback address such as %s", address, TokenVariable, DefaultAddress)
	case token != "" && !goodToken.MatchString(token):
		return nil, fmt.Errorf("%s needs 16 or more characters of ASCII, and no space", TokenVariable)
	}
	return &guard{host: host, token: token}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func (g *guard) urlOf(listening net.Addr) string {
	_, port, _ := net.SplitHostPort(listening.String()) // it is TCP's
	host := g.host
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port) + "/"
}

// isOwn takes no name that somebody else could have pointed at this machine. The port may be that of a tunnel.
func (g *guard) isOwn(hostHeader string) bool {
	host := (&url.URL{Host: hostHeader}).Hostname()
	return isLoopback(host) || host != "" && strings.EqualFold(host, g.host) || !isLoopback(g.host) && net.ParseIP(host) != nil
}

func (g *guard) check(r *http.Request) error {
	if !g.isOwn(r.Host) {
		return errors.New("the Host header is not this studio's: open the address that numastash has printed")
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		return errors.New("the request comes from another site's page")
	}
	return nil
}

func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if err := g.check(r); err != nil {
			refuse(w, refusal{http.StatusForbidden, err})
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *guard) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) == 0 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, refusal{http.StatusUnauthorized, errors.New("this studio needs its token")})
			return
		}
		next.ServeHTTP(w, r)
	})
}
