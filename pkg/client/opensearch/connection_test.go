package opensearch

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/numastash/numastash/pkg/config"
)

type options = map[string]string

func open(given options) (*Client, error) {
	variables := options{}
	for name, value := range given {
		variables["X_"+name] = value
	}
	scope := config.NewVariables(variables, nil).Scope("x")
	return config.Load[Connection](scope).Open(1<<20, scope)
}

func TestHosts(t *testing.T) {
	cloud := func(text string) string { return "name:" + base64.StdEncoding.EncodeToString([]byte(text)) }
	for want, given := range map[string]options{
		"[http://a:9200 http://b:1 http://c:9200 http://[::1]:9200]": {"HOSTS": `[a, "b:1 //c", "[::1]"]`},
		"[https://a:9200 https://b:443/search]":                      {"HOSTS": "[a, https://b:443/search/]", "SSL_ENABLED": "true"},
		"[https://one.example.com:443]":                              {"CLOUD_ID": cloud("example.com$one$kibana")},
		"[https://one.example.com:9243]":                             {"CLOUD_ID": cloud("example.com:9243$one$kibana:1")},
		"is not the id":                                              {"CLOUD_ID": "name:x"},
		"cannot go with HOSTS":                                       {"CLOUD_ID": cloud("a$b"), "HOSTS": "a"},
		"it takes the cluster's nodes":                               {},
		"takes no login":                                             {"HOSTS": "ann:hush@a"},
		"has no TLS":                                                 {"HOSTS": "http://a", "TLS_CA_FILE": "ca.pem"},
		"only one way":                                               {"HOSTS": "a", "USER": "ann", "API_KEY": "key"},
		"must be aws_iam":                                            {"HOSTS": "a", "REGION": "eu-west-1"},
	} {
		if client, err := open(given); !strings.Contains(fmt.Sprint(client.hosts, err), want) || (err == nil) != (want[0] == '[') {
			t.Errorf("got %v and %v, want %s", client.hosts, err, want)
		}
	}
}

// The server quotes the login in a refusal, where it must be hidden.
func TestLogins(t *testing.T) {
	var got string
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = r.Header.Get("Authorization")
		http.Error(w, got, http.StatusUnauthorized)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for _, c := range []struct {
		given      options
		sent, says string
	}{
		{options{"USER": "ann", "PASSWORD": "a:b"}, "Basic YW5uOmE6Yg==", "Basic ${X_PASSWORD}"},
		{options{"CLOUD_AUTH": "ann:a:b"}, "Basic YW5uOmE6Yg==", "Basic ${X_PASSWORD}"},
		{options{"API_KEY": "id:key"}, "ApiKey aWQ6a2V5", "ApiKey ${X_API_KEY}"},
		{options{"API_KEY": "aWQ6a2V5"}, "ApiKey aWQ6a2V5", "ApiKey ${X_API_KEY}"},
		{options{"AUTH_TYPE": "aws_iam", "ACCESS_KEY": "AKID", "SECRET_KEY": "secret", "SERVICE_NAME": "aoss"}, "/us-east-1/aoss/aws4_request", "401"},
		{options{"AUTH_TYPE": "aws_iam"}, "", "found no credentials"},
		{options{"SSL_VERIFICATION_MODE": "full"}, "", "is not trusted"},
	} {
		got, c.given["HOSTS"] = "", server.URL
		if c.given["SSL_VERIFICATION_MODE"] == "" {
			c.given["SSL_VERIFICATION_MODE"] = "none"
		}
		client, err := open(c.given)
		if err == nil {
			_, err = client.Do(t.Context(), http.MethodGet, "/", nil)
		}
		if !strings.Contains(got, c.sent) || (got == "") != (c.sent == "") || !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%v sends %q, and fails with %v", c.given, got, err)
		}
	}
}

// The signature is that of botocore 1.45, at the time that synctest's clock starts at. Nothing is sent.
func TestARequestIsSignedAsAmazonSignsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const host = "https://search-a.eu-west-1.es.amazonaws.com:443"
		sign, err := AWS{AuthType: "aws_iam", AccessKey: "AKID", SecretKey: "se/cr+et", SessionToken: "token"}.signer(host, config.NewVariables(nil, nil))
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequest(http.MethodPost, host+"/web-%2A%2Clogs/_search?scroll=1m&filter_path=errors,items.*.status", nil)
		request.Header.Set("Content-Type", "application/json")
		const want = "AWS4-HMAC-SHA256 Credential=AKID/20000101/eu-west-1/es/aws4_request, " +
			"SignedHeaders=content-type;host;x-amz-content-sha256;x-amz-date;x-amz-security-token, " +
			"Signature=a45e887da9fdd8741a78aa5ef064bbaf349517c335e21933e99be8b2d655f778"
		if err := sign(request, []byte("{}")); err != nil || request.Header.Get("Authorization") != want {
			t.Error(request.Header, err)
		}
	})
}
