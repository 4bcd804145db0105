package testserver

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
)

// OpenSearch is the server of TEST_ELASTICSEARCH_URL or TEST_OPENSEARCH_URL, or else a stand-in.
type OpenSearch struct {
	Gate
	// URL leads through the gate.
	URL string
	// Index is a name of the test's own, and the start of any others that it uses.
	Index string

	tb     testing.TB
	direct string
}

// HasElasticsearch reports whether that stands in OpenSearch's place.
func HasElasticsearch() bool {
	return os.Getenv("TEST_ELASTICSEARCH_URL") != ""
}

func searchServerURL() string {
	return cmp.Or(os.Getenv("TEST_ELASTICSEARCH_URL"), os.Getenv("TEST_OPENSEARCH_URL"))
}

// NewOpenSearch starts the stand-in if there is no real server.
func NewOpenSearch(tb testing.TB) *OpenSearch {
	address := searchServerURL()
	if address == "" {
		standIn := httptest.NewServer(new(openSearchStandIn).handler())
		tb.Cleanup(standIn.Close)
		address = standIn.URL
	}
	return openSearchAt(tb, address)
}

// RealOpenSearch skips the test if there is no real server.
func RealOpenSearch(tb testing.TB) *OpenSearch {
	if searchServerURL() == "" {
		tb.Skip("it needs a real OpenSearch: make test-services")
	}
	return NewOpenSearch(tb)
}

func openSearchAt(tb testing.TB, address string) *OpenSearch {
	o := &OpenSearch{tb: tb, direct: address, Index: "test" + strings.ToLower(rand.Text()[:10])}
	target, err := url.Parse(address)
	if err != nil {
		tb.Fatal(err)
	}
	o.URL = o.Serve(tb, NewProxy(target))
	return o
}

// OwnOpenSearch starts a real server for one test, with settings such as -Ename=value. restart kills it, and starts it on the same data.
func OwnOpenSearch(tb testing.TB, settings ...string) (o *OpenSearch, restart func()) {
	script := os.Getenv("TEST_OPENSEARCH_RUN")
	if script == "" {
		tb.Skip("it needs OpenSearch's program: make test-services")
	}
	parent, err := os.MkdirTemp("", "opensearch") //nolint:usetesting // the server's user could not enter a TempDir
	if err = cmp.Or(err, os.Chmod(parent, 0o711)); err != nil {
		tb.Fatal(err)
	}
	port := conformance.FreePort(tb)
	o = openSearchAt(tb, "http://127.0.0.1:"+port)
	var process *exec.Cmd
	kill := func() {
		if process != nil && process.Process != nil {
			_ = process.Process.Kill()
			_ = process.Wait()
		}
	}
	restart = func() {
		kill()
		process = exec.Command(script, append([]string{filepath.Join(parent, "server"), port}, settings...)...)
		if err := process.Start(); err != nil {
			tb.Fatal(err)
		}
		o.awaitHealth()
	}
	tb.Cleanup(func() {
		kill()
		_ = os.RemoveAll(parent)
	})
	restart()
	return o, restart
}

func (o *OpenSearch) awaitHealth() {
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if _, err := o.try(http.MethodGet, "/_cluster/health?wait_for_status=yellow", ""); err == nil {
			return
		} else if time.Now().After(deadline) {
			o.tb.Fatal("OpenSearch does not start:", err)
		}
	}
}

func (o *OpenSearch) try(method, path, body string) (string, error) {
	request, err := http.NewRequest(method, o.direct+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("%s %s: %s %.500s: %w", method, path, response.Status, reply, err)
	}
	return string(reply), nil
}

// Call makes a request that must succeed, past the gate. In its path and body, <index> stands for Index.
func (o *OpenSearch) Call(method, path, body string) string {
	o.tb.Helper()
	reply, err := o.try(method, strings.ReplaceAll(path, "<index>", o.Index), strings.ReplaceAll(body, "<index>", o.Index))
	if err != nil {
		o.tb.Fatal(err)
	}
	return reply
}

// Create makes Index, in which the field n takes only numbers.
func (o *OpenSearch) Create(shards int) {
	o.tb.Helper()
	o.Call(http.MethodPut, "/<index>", fmt.Sprintf(`{"settings":{"number_of_shards":%d},"mappings":{"properties":{"n":{"type":"long"}}}}`, shards))
}

// Add puts documents into Index, where a search finds them at once.
func (o *OpenSearch) Add(documents ...string) {
	o.tb.Helper()
	const action = `{"index":{"_index":"<index>"}}` + "\n"
	reply := o.Call(http.MethodPost, "/_bulk?refresh=true&filter_path=errors", action+strings.Join(documents, "\n"+action)+"\n")
	if !strings.HasPrefix(reply, `{"errors":false`) {
		o.tb.Fatal("not all documents are stored")
	}
}

// Document is a hit of a search.
type Document struct {
	Index   string          `json:"_index"`
	ID      string          `json:"_id"`
	Routing string          `json:"_routing,omitempty"`
	Source  json.RawMessage `json:"_source"`
	Sort    []int64         `json:"sort"`
}

// Documents returns those of all indices whose names hold Index, in each shard's order of writing.
func (o *OpenSearch) Documents() (all []Document) {
	o.tb.Helper()
	o.Call(http.MethodPost, "/*<index>*/_refresh", "")
	for path, body := "/*<index>*/_search?scroll=10s", `{"size":10000,"sort":[{"_seq_no":"asc"}]}`; ; {
		var page struct {
			ID   string `json:"_scroll_id"`
			Hits struct{ Hits []Document }
		}
		if err := json.Unmarshal([]byte(o.Call(http.MethodPost, path, body)), &page); err != nil {
			o.tb.Fatal(err)
		}
		if all = append(all, page.Hits.Hits...); len(page.Hits.Hits) < 10000 {
			return all
		}
		path, body = "/_search/scroll", fmt.Sprintf(`{"scroll":"10s","scroll_id":%q}`, page.ID)
	}
}
