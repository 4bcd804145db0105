package test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testserver"
)

func TestFileSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		path := filepath.Join(t.TempDir(), "log")
		return conformance.Origin{
			Command: command("source file", map[string]string{"FILE_PATH": path, "FILE_INTERVAL": "20ms"}), GivesIDs: true,
			Add: func(records []string) {
				file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
				check(t, err)
				_, err = file.WriteString(strings.Join(records, "\n") + "\n")
				check(t, errors.Join(err, file.Close()))
			},
		}
	})
}

func TestStdinSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		reader, writer, err := os.Pipe()
		check(t, err)
		t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
		stdin := command("source stdin", nil)
		stdin.Stdin = reader
		return conformance.Origin{
			Command: stdin, ReadOnce: true, End: func() { check(t, writer.Close()) },
			Add: func(records []string) {
				_, err := writer.WriteString(strings.Join(records, "\n") + "\n") // the pipe holds them all
				check(t, err)
			},
		}
	})
}

func TestFileSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		dir := t.TempDir()
		return conformance.Destination{
			Command:      command("sink file", map[string]string{"FILE_PATH": dir + "/%{+yyyy}"}),
			Stored:       func() []string { return strings.Fields(readFile(t, dir, "2026")) },
			Unacceptable: []byte(`{"@timestamp":"noon"}`),
		}
	})
}

func TestStdoutSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(*testing.T) conformance.Destination {
		stdout, output := command("sink stdout", nil), &sharedText{}
		stdout.Stdout = output
		return conformance.Destination{Command: stdout, Stored: func() []string { return strings.Fields(output.String()) }}
	})
}

// sharedText is written by one goroutine while another reads it.
type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func TestS3SourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server := testserver.NewS3(t)
		variables := server.Variables("S3_")
		variables["S3_BUCKET"], variables["S3_INTERVAL"] = server.Bucket, "20ms"
		objects := 0
		return conformance.Origin{
			Command: command("source s3", variables), Outage: &server.Gate, GivesIDs: true,
			Add: func(records []string) {
				objects++
				server.Put(strconv.Itoa(objects), []byte(strings.Join(records, "\n")))
			},
		}
	})
}
