// Package opensearch is the connection to a cluster of OpenSearch or Elasticsearch.
package opensearch

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
)

// Connection is the settings that the sources and sinks share.
type Connection struct {
	Hosts               config.List[string] `desc:"The cluster's nodes, such as [https://search-1:9200, https://search-2:9200]. The port is 9200 unless one is given, and a path may follow it."`
	CloudID             string              `desc:"The id of a deployment in Elastic Cloud, in place of HOSTS."`
	SSLEnabled          bool                `default:"false" desc:"Whether a host without a scheme is reached by https, as it also is with a TLS_ file."`
	SSLVerificationMode string              `default:"full" oneof:"full,none" desc:"With none, any certificate of the server is accepted, so anyone on the way can read the events and the login."`
	APIKey              config.Secret       `desc:"An API key of Elasticsearch, as id:key or in its encoded form."`
	CloudAuth           config.Secret       `desc:"USER and PASSWORD in one, as user:password."`
	AWS
	httpclient.Settings
}

// Open checks the settings and returns a client, which connects to nothing yet.
func (c Connection) Open(maxReplyBytes int, setup httpclient.Setup) (*Client, error) {
	hosts, hostsErr := c.baseURLs()
	loginsErr := c.checkLogins()
	if user, password, found := strings.Cut(string(c.CloudAuth), ":"); found {
		c.User, c.Password = user, config.Secret(password)
	}
	first := ""
	if len(hosts) > 0 {
		first = hosts[0]
	}
	client, clientErr := c.NewClient(first, maxReplyBytes, setup)
	client.SkipsVerification = c.SSLVerificationMode == "none"
	if key := strings.TrimSpace(string(c.APIKey)); key != "" {
		if strings.Contains(key, ":") {
			key = base64.StdEncoding.EncodeToString([]byte(key))
		}
		setup.Variables().Hide(setup.Name("API_KEY"), key)
		client.Header.Set("Authorization", "ApiKey "+key)
	}
	var awsErr error
	client.Sign, awsErr = c.signer(first, setup.Variables())
	opened := &Client{client: client, hosts: hosts}
	opened.current.Store(rand.Uint32()) // so that replicas spread
	return opened, errors.Join(hostsErr, loginsErr, clientErr, awsErr)
}

func (c *Connection) checkLogins() error {
	logins := 0
	for _, login := range []config.Secret{c.Password + config.Secret(c.User) + c.BearerToken, c.APIKey, c.CloudAuth} {
		if login != "" {
			logins++
		}
	}
	switch {
	case logins > 1 || logins > 0 && c.AuthType == "aws_iam":
		return errors.New("only one way to log in may be set: USER and PASSWORD, BEARER_TOKEN, API_KEY, CLOUD_AUTH or AUTH_TYPE=aws_iam")
	case c.CloudAuth != "" && !strings.Contains(string(c.CloudAuth), ":"):
		return config.Wrongf("CLOUD_AUTH", "must be user:password")
	default:
		return nil
	}
}

func (c *Connection) baseURLs() (urls []string, err error) {
	// As in Logstash, one variable may hold several hosts.
	hosts := strings.Fields(strings.ReplaceAll(strings.Join(c.Hosts, " "), ",", " "))
	switch {
	case c.CloudID != "" && len(hosts) > 0:
		return nil, config.Wrongf("CLOUD_ID", "cannot go with HOSTS")
	case c.CloudID != "":
		base, err := cloudURL(c.CloudID)
		return []string{base}, config.Wrong("CLOUD_ID", err)
	case len(hosts) == 0:
		return nil, config.Wrongf("HOSTS", "is %w; it takes the cluster's nodes, such as https://search:9200", config.ErrUnset)
	case strings.ContainsAny(strings.Join(hosts, ""), "@?"): // it is not shown, since it may hold a secret
		return nil, config.Wrongf("HOSTS", "takes no login and no query; see USER and PASSWORD")
	}
	for _, host := range hosts {
		base, err := c.baseURL(host)
		if err != nil {
			return nil, config.Wrongf("HOSTS", "%q %w", host, err)
		}
		urls = append(urls, base)
	}
	return urls, nil
}

func (c *Connection) baseURL(host string) (string, error) {
	scheme, needsTLS := "http://", c.SSLEnabled || c.TLSCaFile != "" || c.TLSCertFile != ""
	if needsTLS {
		scheme = "https://"
	}
	if !strings.Contains(host, "://") {
		host = scheme + strings.TrimPrefix(host, "//")
	}
	var endpoint httpclient.Endpoint
	if err := endpoint.UnmarshalText([]byte(host)); err != nil {
		return "", err
	}
	u, _ := url.Parse(endpoint.String()) // it has just been checked
	if u.Scheme == "http" && needsTLS {
		return "", errors.New("has no TLS, though SSL_ENABLED or a TLS_ file is set")
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "9200"))
	return u.String(), nil
}

// cloudURL reads label:base64(domain[:port]$cluster[:port]$kibana).
func cloudURL(id string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(id[strings.LastIndexByte(id, ':')+1:]))
	parts := strings.Split(string(decoded), "$")
	if err != nil || len(parts) < 2 {
		return "", fmt.Errorf("%q is not the id that Elastic Cloud shows for a deployment", id)
	}
	domain, domainPort, _ := strings.Cut(parts[0], ":")
	cluster, clusterPort, _ := strings.Cut(parts[1], ":")
	return "https://" + cluster + "." + domain + ":" + cmp.Or(clusterPort, domainPort, "443"), nil
}
