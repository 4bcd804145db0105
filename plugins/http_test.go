package plugins_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/cef"
	"github.com/numastash/numastash/plugins/filter/cipher"
	"github.com/numastash/numastash/plugins/filter/jq"
	"github.com/numastash/numastash/plugins/filter/model"
	apisink "github.com/numastash/numastash/plugins/sink/api"
	"github.com/numastash/numastash/plugins/sink/hbase"
	apisource "github.com/numastash/numastash/plugins/source/api"
	"github.com/numastash/numastash/plugins/source/cloudtrail"
	"github.com/numastash/numastash/plugins/source/logsearch"
	"github.com/numastash/numastash/plugins/source/s3"
	"github.com/numastash/numastash/test/testserver"
)

type options = map[string]string

// httpNode is a node that calls a server. In its options, <url> stands for that server.
type httpNode struct {
	name       string
	definition *node.Definition
	// use has the node handle an event or make a request.
	use     func(*testing.T, *node.Host, *node.Definition) error
	options options
	reply   string
	// hasAccess says that it embeds httpclient.Access.
	hasAccess bool
}

const (
	nhnSuccess  = `{"access_token":"token","header":{"isSuccessful":true},`
	emptyBucket = "<ListBucketResult></ListBucketResult>"
)

var httpNodes = []httpNode{
	{"api source", apisource.Node, connect, options{"URL": "<url>", "BODY": `{"n":1}`}, "[]", true},
	{"api sink", apisink.Node, write, options{"URL": "<url>"}, "", true},
	{"hbase", hbase.Node, write, options{"ENDPOINT": "<url>", "TABLE": "t", "ROW_KEY": "%{n}", "COLUMNS": `{"d:n": n}`}, "", true},
	{"model", model.Node, filter, options{"ENDPOINT": "<url>", "NAME": "m", "INPUTS": "{x: [n]}"}, `{"outputs":[{"name":"y","datatype":"FP32","shape":[1],"data":[1]}]}`, true},
	{"cef", cef.Node, filter, options{"SCHEMA_REGISTRY_URL": "<url>", "SCHEMA_NAME": "s"},
		`{"schema":"{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"spt\",\"type\":\"int\"}]}"}`, false},
	{"logsearch", logsearch.Node, connect, options{"ENDPOINT": "<url>", "TOKEN_ENDPOINT": "<url>", "APPKEY": "a", "ACCESS_KEY_ID": "i", "SECRET_ACCESS_KEY": "s"},
		nhnSuccess + `"body":{}}`, false},
	{"cloudtrail", cloudtrail.Node, connect, options{"ENDPOINT": "<url>", "APPKEY": "a", "API_VERSION": "v1.0"}, nhnSuccess + `"page":{}}`, false},
	{"cloudtrail on aws", cloudtrail.Node, connect, options{"PROVIDER": "aws", "ENDPOINT": "<url>", "BUCKET": "trail", "ACCESS_KEY": "a", "SECRET_KEY": "s"}, emptyBucket, false},
	{"s3 source", s3.Node, connect, options{"ENDPOINT": "<url>", "BUCKET": "logs", "ACCESS_KEY": "a", "SECRET_KEY": "s"}, emptyBucket, false},
	{"cipher", cipher.Node, filter, options{"ENDPOINT": "<url>", "MODE": "encrypt", "APPKEY": "a", "KEY_ID": "k", "KEY_VERSION": "1"},
		nhnSuccess + `"body":{"keyVersion":1,"symmetricKey":"` + strings.Repeat("1,", 31) + `1"}}`, false},
	{"jq", jq.Node, filter, options{"EXPRESSION": `fetch("<url>")`, "TIMEOUT": "1m"}, "", false},
	{"jq in a worker", jq.Node, filter, options{"EXPRESSION": `last(range(3e6)) | fetch("<url>") | fetch("<url>")`, "TIMEOUT": "1m"}, "", false},
}

const payload = `{"n":1,"message":"CEF:0|a|b|1|2|c|3|spt=1"}`

func connect(t *testing.T, host *node.Host, d *node.Definition) error {
	feed, err := host.NewFeed(d)
	if err != nil {
		return err
	}
	return feed.Connect(t.Context())
}

func write(t *testing.T, host *node.Host, d *node.Definition) error {
	writer, err := host.NewWriter(d)
	if err != nil {
		return err
	}
	if answer, reason := nodetest.Answers(t, writer, payload); answer != "stored" {
		return fmt.Errorf("%s: %s", answer, reason)
	}
	return nil
}

func filter(t *testing.T, host *node.Host, d *node.Definition) error {
	mapper, err := host.NewMapper(d)
	if err != nil {
		return err
	}
	out, _, err := mapper.Map(t.Context(), nodetest.Messages(payload))
	if err == nil && out[0].Failed() {
		return fmt.Errorf("tagged: %s", out[0].Reason())
	}
	return err
}

func (n httpNode) try(t *testing.T, url string, more options) error {
	given := maps.Clone(n.options)
	maps.Copy(given, more)
	variables := options{"NUMASTASH_GIVE_UP_AFTER": "1ms", "TENANT_KEY": "hush-key"}
	for name, value := range given {
		variables[config.Prefix(n.definition.Name)+name] = strings.ReplaceAll(value, "<url>", url)
	}
	return n.use(t, &node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(variables, nil)}, n.definition)
}

// serveMutualTLS returns the URL of a server that demands a certificate, and the options with which it is reached.
func serveMutualTLS(t *testing.T, handler http.HandlerFunc) (string, options) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	configuration, certificate, key := testserver.MutualTLS(t)
	server.TLS = configuration
	server.StartTLS()
	t.Cleanup(server.Close)
	files := options{}
	for option, content := range (options{"TLS_CA_FILE": certificate, "TLS_CERT_FILE": certificate, "TLS_KEY_FILE": key}) {
		files[option] = filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(files[option], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return server.URL, files
}

func TestMutualTLS(t *testing.T) {
	for _, n := range httpNodes {
		t.Run(n.name, func(t *testing.T) {
			url, files := serveMutualTLS(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, n.reply) })
			if err := n.try(t, url, files); err != nil {
				t.Errorf("with a certificate: %v", err)
			}
			if n.name == "jq in a worker" {
				return
			}
			// In TLS 1.3 the refusal may be overtaken by the end of the connection, so its words vary.
			if err := n.try(t, url, options{"TLS_CA_FILE": files["TLS_CA_FILE"]}); err == nil {
				t.Error("it works without a certificate")
			}
			for want, wrong := range map[string]options{
				"is not trusted": {"TLS_CERT_FILE": files["TLS_CERT_FILE"], "TLS_KEY_FILE": files["TLS_KEY_FILE"]},
				"go together":    {"TLS_CERT_FILE": files["TLS_CERT_FILE"]},
				"no such file":   {"TLS_CERT_FILE": files["TLS_CERT_FILE"], "TLS_KEY_FILE": files["TLS_KEY_FILE"] + ".gone"},
			} {
				if err := n.try(t, url, wrong); !strings.Contains(fmt.Sprint(err), want) {
					t.Errorf("got %v, want %s", err, want)
				}
			}
			// Only an event says where jq fetches from.
			if err := n.try(t, strings.Replace(url, "https", "http", 1), files); n.name != "jq" && !strings.Contains(fmt.Sprint(err), "TLS_CERT_FILE: needs") {
				t.Errorf("without TLS: %v", err)
			}
		})
	}
}

func TestFetchShowsItsCertificateToNoOtherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect is followed") }))
	defer other.Close()
	url, files := serveMutualTLS(t, http.RedirectHandler(other.URL, http.StatusFound).ServeHTTP)
	n := httpNode{definition: jq.Node, use: filter, options: options{"EXPRESSION": `fetch("<url>")`, "TIMEOUT": "1m"}}
	if err := n.try(t, url, files); err != nil {
		t.Error(err)
	}
}

func TestCommonHTTPSettings(t *testing.T) {
	for _, n := range httpNodes {
		if !n.hasAccess {
			continue
		}
		var mu sync.Mutex
		var got string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if r.Header.Get("Authorization") == "" {
				http.Error(w, r.Header.Get("X-Api-Key"), http.StatusUnauthorized)
				return
			}
			content := r.Body
			if r.Header.Get("Content-Encoding") == "gzip" {
				content, _ = gzip.NewReader(r.Body)
			}
			body, _ := io.ReadAll(content)
			got = fmt.Sprintf("%s, %s, %s, %.1s", r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("Content-Encoding"), body)
			fmt.Fprint(w, n.reply)
		}))
		defer server.Close()
		const headers = `{x-api-key: "${TENANT_KEY}"}`
		all, want := options{"BEARER_TOKEN": "token", "HEADERS": headers}, "Bearer token, hush-key, , {"
		if n.name != "model" { // KServe takes no gzip
			all["HTTP_COMPRESSION"], want = "true", "Bearer token, hush-key, gzip, {"
		}
		if err := n.try(t, server.URL, all); err != nil || got != want {
			t.Errorf("%s sends %q: %v", n.name, got, err)
		}
		if err := n.try(t, server.URL, options{"HEADERS": headers}); !strings.Contains(fmt.Sprint(err), "401") || strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%s fails with %v", n.name, err)
		}
		if err := n.try(t, server.URL, options{"HEADERS": "{authorization: a}", "USER": "ann"}); !strings.Contains(fmt.Sprint(err), "cannot go with") {
			t.Errorf("%s takes two logins: %v", n.name, err)
		}
	}
}

func TestHTTPSettingsThatWouldBeIgnored(t *testing.T) {
	for _, n := range []httpNode{
		{"API_HTTP_COMPRESSION", apisource.Node, connect, options{"URL": "<url>", "HTTP_COMPRESSION": "true"}, "", false},
		{"API_HTTP_COMPRESSION", apisink.Node, write, options{"URL": "<url>", "METHOD": "delete", "HTTP_COMPRESSION": "true"}, "", false},
		{"JQ_TLS_CA_FILE", jq.Node, filter, options{"EXPRESSION": ".", "TLS_CA_FILE": "a"}, "", false},
		{"CEF_TLS_CERT_FILE", cef.Node, filter, options{"TLS_CERT_FILE": "a"}, "", false},
		{"CIPHER_TLS_CA_FILE", cipher.Node, filter, options{"MODE": "decrypt", "KEY": strings.Repeat("A", 43) + "=", "TLS_CA_FILE": "a"}, "", false},
	} {
		url, _ := serveMutualTLS(t, http.NotFound)
		if err := n.try(t, url, nil); !strings.HasPrefix(fmt.Sprint(err), n.name+": ") {
			t.Errorf("%s: %v", n.name, err)
		}
	}
}
