package file

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/state"
)

// versionsIn writes files, runs a batch over all that there are, and returns each one's version. "" deletes a file.
func versionsIn(t *testing.T, store string, files map[string]string) map[string]version {
	t.Helper()
	for name, text := range files {
		content := bytes.NewBufferString(text)
		if strings.HasSuffix(name, ".gz") {
			content = &bytes.Buffer{}
			packer := gzip.NewWriter(content)
			_, _ = packer.Write([]byte(text))
			_ = packer.Close()
		}
		if _ = os.WriteFile(name, content.Bytes(), 0o600); text == "" {
			_ = os.Remove(name)
		}
	}
	if _, err := nodetest.StartSource(t, Node, map[string]string{"FILE_PATH": "*", "FILE_INTERVAL": "1ms", "STATE_URL": "file://" + store}).All(); err != nil {
		t.Fatal(err)
	}
	stored, _ := os.ReadFile(store + "/default/local/file/checkpoint-0")
	body, _ := state.Format{Name: "checkpoint", Version: 1}.Unwrap(stored)
	var checkpoint struct{ Position position }
	if err := json.Unmarshal(body, &checkpoint); err != nil {
		t.Fatal(err)
	}
	found := map[string]version{}
	for _, b := range checkpoint.Position.Files {
		found[b.Path] = b.Version
	}
	return found
}

func TestAVersionOutlastsGrowthAndRotationWithoutACheckpoint(t *testing.T) {
	for _, rotated := range []string{"a.log", "a.log.1", "a.log.2.gz", "a.log-20260101.gz", "a-20260101.log"} {
		t.Chdir(t.TempDir())
		before := versionsIn(t, t.TempDir(), map[string]string{"a.log": "1\n"})["a.log"]
		files := map[string]string{"a.log": "3\n"}
		files[rotated] = "1\n2\n"
		if after := versionsIn(t, t.TempDir(), files)[rotated]; after != before || before.Key == 0 {
			t.Errorf("%v becomes %v in %s", before, after, rotated)
		}
	}
}

func TestNoTwoContentsShareAVersion(t *testing.T) {
	t.Chdir(t.TempDir())
	store, seen := t.TempDir(), map[version]bool{}
	for step, files := range []map[string]string{
		{"a": "id\n1\n", "b": "id\n1\n", "a.1": "id\n1\n"},
		{"a": "id\n2\n"},
		{"a": "id\n"},
		{"a": ""},
		{"a": "id\n1\n"},
	} {
		found := versionsIn(t, store, files)
		for name, text := range files {
			if text != "" && seen[found[name]] {
				t.Errorf("step %d: %s has a version again", step, name)
			}
			seen[found[name]] = true
		}
	}
}

func TestForgottenVersionsAreNotGivenAgain(t *testing.T) {
	var all versions
	for key := range uint64(2 * spareKeys) {
		all.use(all.free(key))
	}
	if !all.compact(0) || len(all.Next) != 0 || all.free(7).Generation == 0 {
		t.Errorf("%d keys are left, and %v is free", len(all.Next), all.free(7))
	}
}
