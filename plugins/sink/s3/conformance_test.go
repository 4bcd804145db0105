package s3_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/plugins/sink/s3"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, s3.Node) }

// s3SinkVariables has gzipped objects written under out/, with a journal of that kind.
func s3SinkVariables(t *testing.T, server *testserver.S3, journal string) map[string]string {
	variables := server.Variables("S3_")
	variables["S3_BUCKET"], variables["S3_PREFIX"], variables["S3_ENCODING"] = server.Bucket, "out/%{+yyyy}", "gzip"
	variables["STATE_URL"] = map[string]string{"none": "none", "file": "file://" + t.TempDir(), "s3": "s3://" + server.Bucket + "/state"}[journal]
	if journal == "s3" {
		maps.Copy(variables, server.Variables("STATE_"))
	}
	return variables
}

// s3SinkLines checks each object as gzip -t does, and that it was written once.
func s3SinkLines(t *testing.T, server *testserver.S3) (lines []string) {
	for key, content := range server.Objects("out/") {
		reader, err := gzip.NewReader(bytes.NewReader(content))
		testkit.Check(t, err)
		text, err := io.ReadAll(reader)
		testkit.Check(t, err)
		if server.Writes(key) > 1 {
			t.Errorf("%s was written %d times", key, server.Writes(key))
		}
		lines = append(lines, strings.Fields(string(text))...)
	}
	return lines
}

func TestS3SinkConforms(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"none", "file", "s3"} {
		t.Run("journal="+journal, func(t *testing.T) {
			t.Parallel()
			conformance.Sink(t, func(t *testing.T) conformance.Destination {
				server := testserver.NewS3(t)
				variables := s3SinkVariables(t, server, journal)
				if journal != "none" {
					variables["S3_SIZE_FILE"] = "7000"
				}
				return conformance.Destination{
					Command: testkit.Command("sink s3", variables), Outage: server, Unacceptable: []byte(`{"@timestamp":"noon"}`),
					Stored: func() []string { return s3SinkLines(t, server) },
				}
			})
		})
	}
}

func TestS3SinkLeavesNoUnfinishedGzip(t *testing.T) {
	t.Parallel()
	server := testserver.NewS3(t)
	sinkCommand := testkit.Command("sink s3", s3SinkVariables(t, server, "file"))
	sinkCommand.Env["S3_CODEC"] = "line"
	first, err := harness.StartSink(t.Context(), sinkCommand, wire.Sink)
	testkit.Check(t, err)
	_, err = first.Write(t.Context(), nodetest.Messages("a", "b", "c"))
	testkit.Check(t, err)
	first.Kill()
	_ = first.Close() // it says that it was killed
	if lines := s3SinkLines(t, server); lines != nil {
		t.Fatalf("%q were uploaded before the object's end", lines)
	}
	second, err := harness.StartSink(t.Context(), sinkCommand, wire.Sink)
	testkit.Check(t, err)
	testkit.Check(t, second.Close())
	if lines := strings.Join(s3SinkLines(t, server), " "); lines != "a b c" {
		t.Errorf("the bucket holds %q", lines)
	}
}
