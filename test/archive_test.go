package test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// TestS3ToKafkaToS3 runs the examples s3-to-kafka and kafka-to-s3, one after the other.
func TestS3ToKafkaToS3(t *testing.T) {
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			bucket, brokers, dir := testserver.NewS3(t), testserver.NewKafka(t), t.TempDir()
			topic, log := brokers.NewTopic(3), testkit.ReadFile(t, repository(t, "examples/access-log/access.log"))
			bucket.Put("access/1.gz", testkit.Gzip(t, log))
			bucket.Put("access/2.gz", testkit.Gzip(t, strings.ReplaceAll(log, ":09:14:", ":10:14:")))
			connections := bucket.Variables("S3_")
			connections["KAFKA_BROKERS"] = brokers.Brokers
			secret, _ := json.Marshal(map[string]any{"kind": "Secret", "metadata": map[string]string{"name": "connections"}, "stringData": connections})
			secretFile := testkit.WriteFile(t, dir, "secret.yaml", string(secret))
			run := func(example string, overrides ...string) {
				args := []string{repository(t, "examples/"+example+"/pipeline.yaml"), secretFile}
				for _, override := range overrides {
					args = append(args, "--set", override)
				}
				for range 2 { // the second run must find nothing to do
					numastash(t, dir, append([]string{"run", grpc, "--once", "--state", "state"}, args...)...)
				}
			}

			run("s3-to-kafka", "in.S3_BUCKET="+bucket.Bucket, "failures.S3_BUCKET="+bucket.Bucket, "requests.KAFKA_TOPIC="+topic)
			checkRequests(t, brokers, topic)
			brokers.Produce(topic, `{"@timestamp":"2026-03-02T08:00:00Z","response":"teapot"}`)
			run("kafka-to-s3", "source.KAFKA_TOPICS="+topic, "source.KAFKA_GROUP_ID="+topic, "sink.S3_BUCKET="+bucket.Bucket, "sink.fallback.S3_BUCKET="+bucket.Bucket)

			rejected := string(bytes.Join(slices.Collect(maps.Values(bucket.Objects("rejected/"))), nil))
			if strings.Count(rejected, "\n") != 3 || strings.Count(rejected, "Graceful restart") != 2 || !strings.Contains(rejected, "teapot") {
				t.Errorf("these are rejected:\n%s", rejected)
			}
			checkArchive(t, bucket.Objects("requests/"))
		})
	}
}

func checkRequests(t *testing.T, brokers *testserver.Kafka, topic string) {
	records, partitions := brokers.Consume(topic), map[string]int32{}
	for _, record := range records {
		var request struct{ Clientip, Object string }
		testkit.Check(t, json.Unmarshal(record.Value, &request))
		if earlier, seen := partitions[request.Clientip]; string(record.Key) != request.Clientip || seen && earlier != record.Partition || !strings.HasPrefix(request.Object, "access/") {
			t.Errorf("%s has the key %s, in partition %d", record.Value, record.Key, record.Partition)
		}
		partitions[request.Clientip] = record.Partition
	}
	if len(records) != 22 {
		t.Errorf("the topic has %d records, want 22", len(records))
	}
	t.Run("kcat reads the topic", func(t *testing.T) {
		got := outputOf(t, "kcat", "-C", "-e", "-q", "-b", brokers.Brokers, "-t", topic, "-f", `%k %s\n`)
		if strings.Count(got, "\n") != 22 || strings.Count(got, `2001:db8::9 {"clientip":"2001:db8::9"`) != 2 {
			t.Errorf("it reads:\n%s", got)
		}
	})
}

func checkArchive(t *testing.T, objects map[string][]byte) {
	dir, rows := t.TempDir(), map[string]int64{}
	for key, content := range objects {
		file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
		testkit.Check(t, err)
		rows[path.Dir(key)] += file.NumRows()
		testkit.Check(t, os.MkdirAll(filepath.Join(dir, path.Dir(key)), 0o700))
		testkit.WriteFile(t, dir, key, string(content))
	}
	if want := map[string]int64{"requests/date=2026-03-02/hour=08": 11, "requests/date=2026-03-02/hour=09": 11}; !maps.Equal(rows, want) || len(objects) != 2 {
		t.Errorf("%d objects hold %v, want two with %v", len(objects), rows, want)
	}
	t.Run("DuckDB reads the archive", func(t *testing.T) {
		got := outputOf(t, "duckdb", "-noheader", "-list", "-c", `SELECT count(*), count(bytes), sum(bytes), epoch(min("@timestamp"))::BIGINT,
			any_value(typeof("@timestamp")), any_value(typeof(response)), any_value(typeof(verb)) FROM '`+dir+`/requests/*/*/*.parquet'`)
		if want := "22|16|1036530|1772439243|TIMESTAMP WITH TIME ZONE|BIGINT|VARCHAR\n"; got != want {
			t.Errorf("it gives %q, want %q", got, want)
		}
	})
}

// outputOf runs a program that a machine may lack.
func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func TestConnectNamesEachCause(t *testing.T) {
	t.Parallel()
	bucket, brokers := testserver.NewS3(t), testserver.NewKafka(t)
	validate := func(overrides ...string) (string, error) {
		validate := exec.Command("numastash", "validate", "--connect", repository(t, "examples/s3-to-kafka/pipeline.yaml"))
		validate.Env = []string{"KAFKA_BROKERS=" + brokers.Brokers}
		for _, prefix := range []string{"S3_", "STATE_"} {
			for name, value := range bucket.Variables(prefix) {
				validate.Env = append(validate.Env, name+"="+value)
			}
		}
		for _, override := range append([]string{
			"in.S3_BUCKET=" + bucket.Bucket, "in.STATE_URL=s3://" + bucket.Bucket, "failures.S3_BUCKET=" + bucket.Bucket,
			"failures.STATE_URL=none", "requests.KAFKA_TOPIC=" + brokers.NewTopic(1),
		}, overrides...) {
			validate.Args = append(validate.Args, "--set", override)
		}
		output, err := validate.CombinedOutput()
		return string(output), err
	}
	if output, err := validate(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for override, want := range map[string]string{
		"in.S3_ACCESS_KEY=hunter2":       "vertex in: " + bucket.Endpoint + ": the credentials are refused",
		"in.STATE_URL=s3://absent":       "STATE_URL: " + bucket.Endpoint + ": the bucket absent does not exist",
		"failures.S3_BUCKET=absent":      "the bucket absent does not exist",
		"requests.KAFKA_TOPIC=not-there": "not-there",
		"in.S3_ENDPOINT=" + strings.Replace(bucket.Endpoint, "http", "https", 1): "TLS: ",
	} {
		if output, err := validate(override); err == nil || strings.Count(output, "\n") != 1 || !strings.Contains(output, want) || strings.Contains(output, "hunter2") {
			t.Errorf("%s gives %v: %s", override, err, output)
		}
	}
}
