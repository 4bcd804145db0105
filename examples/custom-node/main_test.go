package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/nodetest"
)

// The conformance suite starts this test's own binary as the node.
func TestMain(m *testing.M) {
	if os.Getenv("NUMAFLOW_UD_CONTAINER_TYPE") != "" {
		main()
	}
	m.Run()
}

func TestLength(t *testing.T) {
	out := nodetest.Map(t, nodetest.Mapper(t, length, map[string]string{"LENGTH_TARGET": "size"}), "hello")
	if got := string(out[0].Payload); got != `{"message":"hello","size":5}` {
		t.Errorf("got %s", got)
	}
}

func TestSpool(t *testing.T) {
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		dir, files := t.TempDir(), 0
		return conformance.Origin{
			Command:  harness.Command{Path: os.Args[0], Args: []string{"source", "spool"}, Env: map[string]string{"SPOOL_DIR": dir}},
			GivesIDs: true,
			Add: func(records []string) {
				if err := durable.WriteFile(filepath.Join(dir, strconv.Itoa(files)), []byte(strings.Join(records, "\n")), 0o600); err != nil {
					t.Fatal(err)
				}
				files++
			},
		}
	})
}

func TestFolder(t *testing.T) {
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		dir := t.TempDir()
		return conformance.Destination{
			Command:      harness.Command{Path: os.Args[0], Args: []string{"sink", "folder"}, Env: map[string]string{"FOLDER_DIR": dir}},
			Unacceptable: []byte("plain text"),
			Stored: func() (records []string) {
				names, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
				for _, name := range names {
					lines, _ := os.ReadFile(name)
					records = append(records, strings.Fields(string(lines))...)
				}
				return records
			},
		}
	})
}
