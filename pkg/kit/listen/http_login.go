package listen

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/numastash/numastash/pkg/config"
)

// Login is the settings of who may send.
type Login struct {
	User        string        `desc:"The user that senders must name, by basic authentication."`
	Password    config.Secret `desc:"That user's password."`
	BearerToken config.Secret `desc:"The token that senders must show, by bearer authentication. With USER too, either will do."`
}

func (l *Login) check() error {
	if (l.User == "") != (l.Password == "") {
		return config.Wrongf("PASSWORD", "and USER go together")
	}
	return nil
}

func (l *Login) admits(r *http.Request) bool {
	if l.User == "" && l.BearerToken == "" {
		return true
	}
	if user, password, isBasic := r.BasicAuth(); isBasic {
		return l.User != "" && isSame(user+":"+password, l.User+":"+string(l.Password))
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return l.BearerToken != "" && strings.EqualFold(scheme, "Bearer") && isSame(token, string(l.BearerToken))
}

func isSame(shown, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(shown), []byte(secret)) == 1
}

func (l *Login) challenge() string {
	if l.User != "" {
		return `Basic realm="numastash"`
	}
	return "Bearer"
}
