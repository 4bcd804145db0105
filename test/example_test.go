package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAccessLogExample(t *testing.T) {
	t.Parallel()
	results := map[string]string{}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := t.TempDir()
		if err := os.Symlink(repository(t, "examples"), filepath.Join(dir, "examples")); err != nil {
			t.Fatal(err)
		}
		numastash(t, dir, "run", grpc, "examples/access-log/pipeline.yaml")
		for _, name := range []string{"server-errors", "unparsed", "requests"} {
			got := readFile(t, dir, "out", name+".jsonl")
			if earlier, ok := results[name]; ok && got != earlier {
				t.Errorf("%s differs with --grpc:\n%s\nwithout:\n%s", name, got, earlier)
			}
			results[name] = got
		}
	}
	for name, want := range map[string]struct{ events, statuses, bytes int }{
		"server-errors": {2, 502 + 503, 559},
		"unparsed":      {1, 0, 0},
		"requests":      {9, 6*200 + 302 + 304 + 404, 5120 + 18234 + 9876 + 153 + 482113 + 2210},
	} {
		got := want
		got.events, got.statuses, got.bytes = 0, 0, 0
		for line := range strings.Lines(results[name]) {
			var request struct{ Response, Bytes int }
			if err := json.Unmarshal([]byte(line), &request); err != nil {
				t.Fatal(err)
			}
			got.events, got.statuses, got.bytes = got.events+1, got.statuses+request.Response, got.bytes+request.Bytes
		}
		if got != want {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}
