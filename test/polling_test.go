package test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testserver"
)

// polledOrigin indexes records a second after their time, a hundred to each millisecond.
func polledOrigin(name string, server *testserver.Timeline, variables ...map[string]string) conformance.Origin {
	all := map[string]string{}
	for _, some := range variables {
		maps.Copy(all, some)
	}
	var last time.Time
	return conformance.Origin{
		Command: command("source "+name, all), Outage: &server.Gate, GivesIDs: true,
		Add: func(records []string) {
			if at := time.Now().Add(-time.Second); at.After(last) {
				last = at
			}
			for some := range slices.Chunk(records, 100) {
				last = last.Add(time.Millisecond)
				server.Add(last, some...)
			}
		},
	}
}

const anHourAgo = "{{ executionTime | subTime: 1, HOUR }}"

func TestLogSearchSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server := testserver.NewLogSearch(t)
		return polledOrigin("logsearch", &server.Timeline, server.Variables(), map[string]string{"LOGSEARCH_START": anHourAgo, "LOGSEARCH_INTERVAL": "100ms"})
	})
}

func TestCloudTrailSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server := testserver.NewCloudTrail(t)
		return polledOrigin("cloudtrail", &server.Timeline, server.Variables(), map[string]string{"CLOUDTRAIL_START": anHourAgo, "CLOUDTRAIL_INTERVAL": "100ms"})
	})
}

func TestAWSCloudTrailSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server, files := testserver.NewS3(t), 0
		variables := server.Variables("CLOUDTRAIL_")
		variables["CLOUDTRAIL_PROVIDER"], variables["CLOUDTRAIL_BUCKET"], variables["CLOUDTRAIL_INTERVAL"] = "aws", server.Bucket, "20ms"
		return conformance.Origin{
			Command: command("source cloudtrail", variables), Outage: &server.Gate, GivesIDs: true,
			Add: func(records []string) {
				files++
				server.Put(strconv.Itoa(files), compress(t, `{"Records":[{"message":"`+strings.Join(records, `"},{"message":"`)+`"}]}`))
			},
		}
	})
}

func TestAPISourceConforms(t *testing.T) {
	t.Parallel()
	for query, variables := range map[string]map[string]string{
		"":                       {"API_KEY_FIELDS": "id"},
		"&from=%{from}&to=%{to}": {"API_TIME_FIELD": "at", "API_WINDOW_FORMAT": "UNIX", "API_START": anHourAgo},
	} {
		t.Run("windows="+strconv.FormatBool(query != ""), func(t *testing.T) {
			t.Parallel()
			conformance.Source(t, func(t *testing.T) conformance.Origin {
				server := testserver.NewREST(t)
				origin := polledOrigin("api", server, variables, map[string]string{
					"API_URL": server.Endpoint + "?offset=%{offset}" + query, "API_PAGING": "offset", "API_RECORDS": "$.items", "API_SCHEDULE": "100ms",
				})
				origin.GivesIDs = query != ""
				return origin
			})
		})
	}
}

var pollingMorning = time.Date(2026, 5, 1, 9, 0, 0, 0, time.UTC)

// runPollingExample runs it twice, since the second run must find nothing to do, and returns all that was printed.
func runPollingExample(t *testing.T, example, grpc string, connections map[string]string, bucket *testserver.S3, sinks ...string) (stdout string) {
	dir := t.TempDir()
	maps.Copy(connections, bucket.Variables("OBJECT_STORAGE_"))
	connections["NUMASTASH_NOW"] = "2026-05-01T09:01:00Z"
	secret, _ := json.Marshal(map[string]any{"kind": "Secret", "metadata": map[string]string{"name": "connections"}, "stringData": connections})
	args := []string{"run", grpc, "--once", "--state", "state", repository(t, "examples/"+example+"/pipeline.yaml"), writeFile(t, dir, "secret.yaml", string(secret))}
	for _, sink := range sinks {
		args = append(args, "--set", sink+".OBJECT_STORAGE_BUCKET="+bucket.Bucket)
	}
	for range 2 {
		run, log := exec.Command("numastash", args...), &strings.Builder{}
		run.Dir, run.Stderr = dir, log
		printed, err := run.Output()
		if err != nil {
			t.Fatalf("%v: %s", err, log)
		}
		stdout += string(printed)
	}
	return stdout
}

func storedUnder(bucket *testserver.S3, prefix string) string {
	return string(bytes.Join(slices.Collect(maps.Values(bucket.Objects(prefix))), nil))
}

func TestLogSearchToObjectStorage(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			server, bucket := testserver.NewLogSearch(t), testserver.NewS3(t)
			for line := range strings.Lines(readFile(t, repository(t, "examples/access-log/access.log"))) {
				server.AddFields(pollingMorning, map[string]any{"body": strings.TrimSpace(line)})
			}
			runPollingExample(t, "logsearch-to-object-storage", grpc, server.Variables(), bucket, "archive", "failures")
			if got := storedUnder(bucket, "requests/2026-05-01/"); strings.Count(got, "\n") != 11 || strings.Count(got, `"clientip":`) != 11 || strings.Contains(got, `"body"`) {
				t.Errorf("the archive has:\n%s", got)
			}
			if got := storedUnder(bucket, "rejected/"); strings.Count(got, "\n") != 1 || !strings.Contains(got, "Graceful restart") {
				t.Errorf("these are rejected:\n%s", got)
			}
		})
	}
}

func TestCloudTrailAlerts(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			server, bucket := testserver.NewCloudTrail(t), testserver.NewS3(t)
			for _, id := range []any{"event_id.iam.login", "event_id.iam.member.role.update", "event_id.instance.create", nil} {
				server.AddFields(pollingMorning, map[string]any{"eventId": id})
			}
			alerts := runPollingExample(t, "cloudtrail-alerts", grpc, server.Variables(), bucket, "archive")
			if strings.Count(alerts, "\n") != 2 || !strings.Contains(alerts, "role.update") || !strings.Contains(alerts, "_jqfailure") {
				t.Errorf("the alerts are:\n%s", alerts)
			}
			if got := storedUnder(bucket, "events/2026-05-01/"); strings.Count(got, "\n") != 4 {
				t.Errorf("the archive has:\n%s", got)
			}
		})
	}
}

func TestAPIWarnsOnceOfAnUnreadableTime(t *testing.T) {
	t.Parallel()
	server := testserver.NewREST(t)
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, `[{"at":"2026-05-01T11:00:00Z","n":"x"},{"at":"2026-05-01T11:00:01Z","n":"y"}]`)
		return true
	})
	for field, want := range map[string]int{"at": 0, "ta": 1, "n": 1} {
		source := exec.Command("numastash", "source", "api", "--local")
		source.Env = []string{"API_URL=" + server.Endpoint, "API_MODE=batch", "API_TIME_FIELD=" + field}
		if got, err := source.CombinedOutput(); err != nil || strings.Count(string(got), "no readable time") != want {
			t.Errorf("%s gives %s, %v", field, got, err)
		}
	}
}
