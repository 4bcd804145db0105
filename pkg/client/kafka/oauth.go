package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
)

// OAuth is the settings of the mechanism OAUTHBEARER.
type OAuth struct {
	SASLOauthbearerTokenEndpointURL tokenEndpoint              `desc:"Where oauthbearer gets its token: an OAuth 2 token endpoint, or file:///path for a file that holds one."`
	SASLOauthbearerClientID         string                     `desc:"The client's id at that endpoint."`
	SASLOauthbearerClientSecret     config.Secret              `desc:"The client's secret."`
	SASLOauthbearerScope            string                     `desc:"The scopes to ask for, with spaces between them."`
	SASLOauthbearerCaFile           string                     `desc:"A PEM file of the CA certificates to trust for that endpoint, instead of the system's."`
	SASLOauthbearerExtensions       config.Map[string, string] `desc:"SASL extensions for the broker, such as logicalCluster."`
}

type tokenEndpoint struct{ url, file string }

func (e *tokenEndpoint) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(strings.TrimSpace(string(text)))
	switch {
	case err == nil && parsed.Scheme == "file" && parsed.Host == "" && parsed.Path != "":
		e.file = parsed.Path
	case err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != "" && parsed.User == nil:
		e.url = parsed.String()
	default:
		return errors.New("must be a URL such as https://host/token, with no user, or file:///path")
	}
	return nil
}

func (tokenEndpoint) Syntax() string { return "URL" }

// What RFC 7628 allows. It keeps the byte that separates a login's parts out of them.
var (
	extensionName = regexp.MustCompile(`^[A-Za-z]+$`)
	printable     = regexp.MustCompile(`^[ -~]+$`)
)

func (o *OAuth) checkOAuth(isUsed bool) error {
	var errs config.Checks
	check := func(option string, isGiven, isAllowed, isNeeded bool) {
		option = "SASL_OAUTHBEARER_" + option
		switch {
		case isGiven && !isUsed:
			errs = append(errs, config.Wrongf(option, "needs SASL_MECHANISM=oauthbearer"))
		case isGiven && !isAllowed:
			errs = append(errs, config.Wrongf(option, "has no use with a token from a file"))
		case !isGiven && isUsed && isNeeded:
			errs = append(errs, config.Wrongf(option, "is %w, but SASL_MECHANISM=oauthbearer needs it", config.ErrUnset))
		}
	}
	endpoint := o.SASLOauthbearerTokenEndpointURL
	asksServer := endpoint.file == ""
	check("TOKEN_ENDPOINT_URL", endpoint != tokenEndpoint{}, true, true)
	check("CLIENT_ID", o.SASLOauthbearerClientID != "", asksServer, asksServer)
	check("CLIENT_SECRET", o.SASLOauthbearerClientSecret != "", asksServer, asksServer)
	check("SCOPE", o.SASLOauthbearerScope != "", asksServer, false)
	check("CA_FILE", o.SASLOauthbearerCaFile != "", asksServer, false)
	check("EXTENSIONS", len(o.SASLOauthbearerExtensions) > 0, true, false)
	for _, extension := range o.SASLOauthbearerExtensions {
		errs.WrongIf(!extensionName.MatchString(extension.Key) || extension.Key == "auth" || !printable.MatchString(extension.Value), "SASL_OAUTHBEARER_EXTENSIONS", "takes names of letters, other than auth, and values of printable ASCII")
	}
	return errors.Join(errs...)
}

// bearerLogin is the mechanism OAUTHBEARER. All connections share its token.
type bearerLogin struct {
	OAuth
	client *httpclient.Client

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

func (o *OAuth) newBearerLogin() *bearerLogin {
	connection := httpclient.Connection{TLSFiles: network.TLSFiles{TLSCaFile: o.SASLOauthbearerCaFile}, RequestTimeout: dialTimeout}
	return &bearerLogin{OAuth: *o, client: httpclient.New(connection, 0)} // oauth2 reads the replies
}

func (*bearerLogin) Name() string { return "OAUTHBEARER" }

func (b *bearerLogin) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.currentToken(ctx)
	if err != nil {
		return nil, nil, err
	}
	if !printable.MatchString(token) {
		return nil, nil, misconfigured("SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL: the token is not one line of text")
	}
	parts := []string{"n,,", "auth=Bearer " + token}
	for _, extension := range b.SASLOauthbearerExtensions {
		parts = append(parts, extension.Key+"="+extension.Value)
	}
	return b, []byte(strings.Join(parts, "\x01") + "\x01\x01"), nil
}

// Next takes the broker's answer, which is empty if it accepts the token.
func (b *bearerLogin) Next(_ context.Context, refusal []byte) (bool, []byte, error) {
	if len(refusal) == 0 {
		return true, nil, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.renewAt = time.Time{}
	return false, nil, kafkago.SASLAuthenticationFailed
}

func (b *bearerLogin) currentToken(ctx context.Context) (string, error) {
	if path := b.SASLOauthbearerTokenEndpointURL.file; path != "" {
		content, err := os.ReadFile(path) // each time, since whoever wrote it renews it
		if err != nil {
			return "", misconfigured("SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL: %w", err)
		}
		return strings.TrimSpace(string(content)), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Now().Before(b.renewAt) {
		return b.token, nil
	}
	token, err := b.requestToken(ctx)
	if err != nil {
		return "", err
	}
	life := time.Minute
	if !token.Expiry.IsZero() {
		life = time.Until(token.Expiry)
	}
	// A broker ends a connection when its token expires, so a new one gets a token with time left.
	b.token, b.renewAt = token.AccessToken, time.Now().Add(life/2)
	return b.token, nil
}

func (b *bearerLogin) requestToken(ctx context.Context) (*oauth2.Token, error) {
	client, err := b.client.Standard()
	if err != nil {
		return nil, misconfigured("SASL_OAUTHBEARER_CA_FILE: %w", errors.Unwrap(err)) // which names TLS_CA_FILE
	}
	grant := clientcredentials.Config{
		TokenURL: b.SASLOauthbearerTokenEndpointURL.url, Scopes: strings.Fields(b.SASLOauthbearerScope),
		ClientID: b.SASLOauthbearerClientID, ClientSecret: string(b.SASLOauthbearerClientSecret),
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err != nil {
		return nil, explainTokenError(err)
	}
	return token, nil
}

// explainTokenError leaves out the reply's body, which may repeat the secret.
func explainTokenError(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case network.ExplainTLS(err) != nil:
		return misconfigured("no TLS with the token endpoint (see SASL_OAUTHBEARER_CA_FILE): %w", network.WithoutURL(err))
	case !answered:
		return explained{fmt.Errorf("the token endpoint gave no token: %w", network.WithoutURL(err))}
	case httpclient.Classify(refusal.Response.StatusCode) <= httpclient.Retry:
		return explained{fmt.Errorf("the token endpoint answered %s", refusal.Response.Status)}
	default:
		return misconfigured("the token endpoint answered %s %.40q: check SASL_OAUTHBEARER_CLIENT_ID, its secret and the scope", refusal.Response.Status, refusal.ErrorCode)
	}
}
