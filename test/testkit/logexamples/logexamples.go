// Package logexamples drives the examples that have senders or receivers, under run and on Numaflow alike.
package logexamples

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	lumber "github.com/elastic/go-lumber/client/v2"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/otlp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testkit/geoiptest"
	"github.com/numastash/numastash/test/testserver"
)

// Run has deploy start each example's pipeline, which must run until the test ends, and return its working folder.
func Run(t *testing.T, repository string, deploy func(t *testing.T, pipeline string) (dir string)) {
	for name, drive := range map[string]func(*testing.T, starter){
		"beats-to-opensearch": beatsToOpenSearch, "syslog-by-severity": syslogBySeverity, "container-logs-to-otlp": containerLogsToOTLP,
		"nginx-to-opensearch": nginxToOpenSearch,
	} {
		t.Run(name, func(t *testing.T) {
			examples, err := filepath.Abs(filepath.Join(repository, "examples"))
			testkit.Check(t, err)
			drive(t, func(replacements ...string) string {
				changes := strings.NewReplacer(append(replacements, `"examples/`, `"`+examples+"/")...)
				return deploy(t, changes.Replace(testkit.ReadFile(t, examples, name, "pipeline.yaml")))
			})
		})
	}
}

// starter starts the example with some texts replaced.
type starter func(replacements ...string) (dir string)

func awaitListener(t *testing.T, port string) (address string) {
	address = "127.0.0.1:" + port
	testkit.Await(t, "it listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return address
}

func awaitLines(t *testing.T, path string, count int) (text string) {
	testkit.Await(t, fmt.Sprint(count, " lines are in ", path), func() bool {
		content, _ := os.ReadFile(path)
		text = string(content)
		return strings.Count(text, "\n") == count
	})
	return text
}

func beatsToOpenSearch(t *testing.T, start starter) {
	const count = 1000
	server, port := testserver.NewOpenSearch(t), conformance.FreePort(t)
	server.Create(1) // one that is just being made cannot be searched
	start("5044", port, "http://opensearch:9200", server.URL, "web-%{+yyyy.MM.dd}", server.Index)
	shipper, err := lumber.SyncDial(awaitListener(t, port), lumber.CompressionLevel(3), lumber.Timeout(time.Minute))
	testkit.Check(t, err)
	var events []any
	for n := range count {
		line := fmt.Sprintf(`192.0.2.17 - - [04/Mar/2026:05:06:07 +0000] "GET /cart HTTP/1.1" 200 %d "-" "curl/8.5"`, n)
		events = append(events, map[string]any{"message": line, "agent": map[string]string{"type": "filebeat"}, "@metadata": map[string]string{"beat": "filebeat"}})
	}
	_, err = shipper.Send(events)
	testkit.Check(t, cmp.Or(err, shipper.Close()))
	testkit.Await(t, "all are indexed", func() bool { return len(server.Documents()) == count })
	sum := 0
	for _, document := range server.Documents() {
		var request struct{ Bytes int }
		testkit.Check(t, json.Unmarshal(document.Source, &request))
		sum += request.Bytes
	}
	testkit.Equal(t, "the sum of their bytes", sum, count*(count-1)/2)
}

func nginxToOpenSearch(t *testing.T, start starter) {
	const request = `192.0.2.17 - - [04/Mar/2026:05:06:07 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.5.0"` + "\n"
	server, dir := testserver.NewOpenSearch(t), t.TempDir()
	server.Create(1)
	log := testkit.WriteFile(t, dir, "access.log", request+"signal process started\n")
	database, letters := filepath.Join(dir, "city.mmdb"), filepath.Join(dir, "dead.jsonl")
	geoiptest.Write(t, database, "GeoLite2-City", geoiptest.Networks{"192.0.2.0/24": geoiptest.City("Salem")})
	start("/var/log/nginx/access.log", log, "/usr/share/GeoIP/GeoLite2-City.mmdb", database, "dead/nginx.jsonl", letters,
		"${SEARCH_URL}", server.URL, "nginx-%{+yyyy.MM.dd}", server.Index, `, user: ingest, password: "${SEARCH_PASSWORD}"`, "")
	if letter := awaitLines(t, letters, 1); !strings.Contains(letter, "signal process started") || !strings.Contains(letter, "1-grok") {
		t.Errorf("the dead letter is %s", letter)
	}
	testkit.Await(t, "the request is indexed", func() bool { return len(server.Documents()) == 1 })
	for _, document := range server.Documents() {
		var got struct {
			Timestamp string `json:"@timestamp"`
			Bytes     int
			Geoip     struct {
				City string `json:"city_name"`
			}
			UA struct{ Name string }
		}
		testkit.Check(t, json.Unmarshal(document.Source, &got))
		testkit.Equal(t, "the document", fmt.Sprint(got), "{2026-03-04T05:06:07.000Z 512 {Salem} {curl}}")
	}
}

func syslogBySeverity(t *testing.T, start starter) {
	port := conformance.FreePort(t)
	dir := start("5514", port)
	address := awaitListener(t, port)
	var lines strings.Builder
	for priority := range 192 {
		fmt.Fprintf(&lines, "<%d>Mar  4 05:06:07 web-1 shop[42]: severity %d\n", priority, priority%8)
	}
	testkit.Check(t, testkit.SendText(t.Context(), "tcp", address, lines.String()))
	errors := awaitLines(t, filepath.Join(dir, "out/errors.jsonl"), 96)
	if strings.Count(errors, `"severity 3"`) != 24 || strings.Contains(errors, `"severity 4"`) {
		t.Errorf("the errors are:\n%s", errors)
	}
	testkit.Check(t, testkit.SendText(t.Context(), "udp", address, "link down"))
	awaitLines(t, filepath.Join(dir, "out/unparsed.jsonl"), 1)
	awaitLines(t, filepath.Join(dir, "out/archive.jsonl"), 96)
}

func containerLogsToOTLP(t *testing.T, start starter) {
	port := conformance.FreePort(t)
	collector, _ := testkit.Listen(t, otlp.Node, map[string]string{"HTTP_PORT": port})
	start("otel-collector:4318", "127.0.0.1:"+port)
	var got []string
	for _, payload := range testkit.Received(t, collector, 3) {
		var record struct {
			Message    string
			Severity   string `json:"severity_text"`
			Attributes struct{ Kubernetes struct{ Namespace string } }
		}
		testkit.Check(t, json.Unmarshal([]byte(payload), &record))
		got = append(got, record.Attributes.Kubernetes.Namespace+"|"+record.Severity+"|"+record.Message)
	}
	slices.Sort(got)
	testkit.Equal(t, "the records", got, []string{
		"shop|warn|low on stock", "shop||Listening on port 8080",
		"shop||java.lang.IllegalStateException: no stock\n\tat org.shop.Store.sell(Store.java:42)\nCaused by: java.sql.SQLException: timeout",
	})
}
