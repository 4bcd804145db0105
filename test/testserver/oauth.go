package testserver

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

// TokenIssuer is an OAuth 2 token endpoint for [KafkaUser] and [KafkaPassword]. Its tokens are signed JWTs
// that last an hour, or two seconds for the scope "brief". With the scope "other" they are not meant for Kafka.
type TokenIssuer struct {
	Gate
	URL    string
	Issued atomic.Int64

	key *rsa.PrivateKey
}

// NewTokenIssuer starts one.
func NewTokenIssuer(tb testing.TB) *TokenIssuer {
	tb.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		tb.Fatal(err)
	}
	issuer := &TokenIssuer{key: key}
	issuer.URL = issuer.Serve(tb, issuer) + "/token"
	return issuer
}

var inURL = base64.RawURLEncoding.EncodeToString

// KeySet returns the JWK set that checks the tokens.
func (i *TokenIssuer) KeySet() string {
	return fmt.Sprintf(`{"keys":[{"kty":"RSA","kid":"1","alg":"RS256","use":"sig","e":"AQAB","n":%q}]}`, inURL(i.key.N.Bytes()))
}

// Token returns a token as the endpoint would.
func (i *TokenIssuer) Token(audience string, life time.Duration) string {
	now := time.Now()
	claims := fmt.Appendf(nil, `{"iss":"tests","sub":%q,"aud":%q,"iat":%d,"exp":%d}`, KafkaUser, audience, now.Unix(), now.Add(life).Unix()+1)
	signed := inURL([]byte(`{"alg":"RS256","kid":"1"}`)) + "." + inURL(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, _ := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:]) // the key and the digest are sound
	return signed + "." + inURL(signature)
}

func (i *TokenIssuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := r.BasicAuth()
	if id != KafkaUser || secret != KafkaPassword || r.PostFormValue("grant_type") != "client_credentials" {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, cmp.Or(secret, r.PostFormValue("client_secret")))
		return
	}
	audience, life := "kafka", time.Hour
	switch r.PostFormValue("scope") {
	case "brief":
		life = 2 * time.Second
	case "other":
		audience = "other"
	}
	i.Issued.Add(1)
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%d}`, i.Token(audience, life), int(life.Seconds()))
}
