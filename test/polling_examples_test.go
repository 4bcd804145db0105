package test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

var pollingMorning = time.Date(2026, 5, 1, 9, 0, 0, 0, time.UTC)

// runPollingExample runs it twice, since the second run must find nothing to do, and returns all that was printed.
func runPollingExample(t *testing.T, example, grpc string, connections map[string]string, bucket *testserver.S3, sinks ...string) (stdout string) {
	dir := t.TempDir()
	maps.Copy(connections, bucket.Variables("OBJECT_STORAGE_"))
	connections["NUMASTASH_NOW"] = "2026-05-01T09:01:00Z"
	secret, _ := json.Marshal(map[string]any{"kind": "Secret", "metadata": map[string]string{"name": "connections"}, "stringData": connections})
	args := []string{"run", grpc, "--once", "--state", "state", repository(t, "examples/"+example+"/pipeline.yaml"), testkit.WriteFile(t, dir, "secret.yaml", string(secret))}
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
			for line := range strings.Lines(testkit.ReadFile(t, repository(t, "examples/access-log/access.log"))) {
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
