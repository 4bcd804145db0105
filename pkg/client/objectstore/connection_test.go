package objectstore_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/test/testserver"
)

type variables = map[string]string

func open(endpoint string, values variables) (*objectstore.Bucket, error) {
	all := config.NewVariables(values, variables{"S3_ENDPOINT": endpoint, "AWS_ENDPOINT_URL_STS": endpoint})
	connection := config.Load[objectstore.Connection](all.Scope("s3"))
	return connection.Open("bucket", all)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if _ = os.MkdirAll(filepath.Dir(path), 0o700); os.WriteFile(path, []byte(content), 0o600) != nil {
		t.Fatal("cannot write", path)
	}
	return path
}

const emptyListing = "<ListBucketResult></ListBucketResult>"

func TestCredentials(t *testing.T) {
	var signed string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.FormValue("WebIdentityToken") == "jwt" {
			fmt.Fprint(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>`+
				`<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>s</SecretAccessKey></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`)
			return
		}
		signed = r.Header.Get("Authorization") + " token=" + r.Header.Get("X-Amz-Security-Token")
		fmt.Fprint(w, emptyListing)
	}))
	defer server.Close()
	home := t.TempDir()
	write(t, home+"/.aws/credentials", "[default]\naws_access_key_id = filed\naws_secret_access_key = s\n[tool]\ncredential_process = false x\n")
	for want, values := range map[string]variables{
		"Credential=own/":          {"S3_ACCESS_KEY": "own", "S3_SECRET_KEY": "s", "AWS_ACCESS_KEY_ID": "usual"},
		"/eu-west-1/s3/":           {"S3_ACCESS_KEY": "own", "S3_SECRET_KEY": "s", "AWS_REGION": "eu-west-1"},
		"AWS own:":                 {"S3_ACCESS_KEY": "own", "S3_SECRET_KEY": "s", "S3_SIGNATURE_VERSION": "v2"},
		"token=temporary":          {"AWS_ACCESS_KEY_ID": "usual", "AWS_SECRET_ACCESS_KEY": "s", "AWS_SESSION_TOKEN": "temporary", "HOME": home},
		"Credential=filed/":        {"HOME": home},
		"Credential=assumed/":      {"AWS_WEB_IDENTITY_TOKEN_FILE": write(t, home+"/token", "jwt\n"), "AWS_ROLE_ARN": "arn"},
		"no keys for the profile":  {"HOME": home, "AWS_PROFILE": "tool"},
		"SECRET_KEY: is not set":   {"S3_ACCESS_KEY": "own"},
		"retries is not supported": {"S3_ADDITIONAL_SETTINGS": "{retries: 1}"},
		"ENDPOINT: must be a URL":  {"S3_ENDPOINT": "localhost:9000"},
	} {
		bucket, err := open(server.URL, values)
		if signed = ""; err == nil {
			err = bucket.Probe(t.Context(), "")
		}
		if got := fmt.Sprint(signed, " ", err); !strings.Contains(got, want) {
			t.Errorf("%v gives %q, want %q", values, got, want)
		}
	}
}

func TestEachCauseHasItsMessage(t *testing.T) {
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	refusing := func(status int, code string) string {
		return serve(func(w http.ResponseWriter, _ *http.Request) { testserver.Refuse(w, status, code) })
	}
	listing := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, emptyListing) }
	secure := httptest.NewUnstartedServer(http.HandlerFunc(listing))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	authority := write(t, t.TempDir()+"/ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	plain := serve(listing)
	moved := serve(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, plain, http.StatusTemporaryRedirect) })
	for _, c := range []struct {
		endpoint      string
		values        variables
		want          string
		misconfigured bool
	}{
		{refusing(403, "SignatureDoesNotMatch"), nil, "the credentials are refused (SignatureDoesNotMatch)", true},
		{refusing(403, "AccessDenied"), nil, "access to the bucket bucket is denied (AccessDenied), and no credentials are set", true},
		{refusing(404, "NoSuchBucket"), nil, "the bucket bucket does not exist", true},
		{refusing(503, "SlowDown"), nil, "SlowDown", false},
		{secure.URL, nil, "TLS: the server's certificate is signed by an authority that is not trusted", true},
		{secure.URL, variables{"S3_TLS_CA_FILE": authority}, "<nil>", false},
		{secure.URL, variables{"S3_ADDITIONAL_SETTINGS": "{ssl_verify_peer: false}"}, "<nil>", false},
		{strings.Replace(plain, "http", "https", 1), nil, "TLS: the server does not speak it", true},
		{moved, nil, "<nil>", false},
		{moved, variables{"S3_ADDITIONAL_SETTINGS": "{follow_redirects: false}"}, "307", true},
		{serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), variables{"S3_ADDITIONAL_SETTINGS": "{http_read_timeout: 0.05}"}, "silent for 50ms", false},
	} {
		bucket, err := open(c.endpoint, c.values)
		if err != nil {
			t.Fatal(err)
		}
		if err := bucket.Probe(t.Context(), ""); !strings.Contains(fmt.Sprint(err), c.want) || retry.IsMisconfigured(err) != c.misconfigured {
			t.Errorf("got %v (misconfigured: %t), want %q", err, retry.IsMisconfigured(err), c.want)
		}
	}
}

func TestBodyThatStallsOrBreaksOffIsAnError(t *testing.T) {
	for want, ending := range map[string]func(*http.Request){
		"cut short": func(*http.Request) {},
		"silent":    func(r *http.Request) { <-r.Context().Done() },
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "10")
			w.Header().Set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT")
			fmt.Fprint(w, "half")
			w.(http.Flusher).Flush()
			ending(r)
		}))
		bucket, _ := open(server.URL, variables{"S3_ADDITIONAL_SETTINGS": "{http_read_timeout: 1}"})
		body, _, err := bucket.Get(t.Context(), objectstore.Object{Key: "k"}, 0, -1)
		if err == nil {
			_, err = io.ReadAll(body)
		}
		if server.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNHNEndpoint(t *testing.T) {
	c := objectstore.Connection{Region: "kr2"}
	if err := c.UseNHN(); err != nil || c.Region != "KR2" || c.Endpoint != "https://kr2-api-object-storage.nhncloudservice.com" {
		t.Errorf("got %s, %s and %v", c.Region, c.Endpoint, err)
	}
}
