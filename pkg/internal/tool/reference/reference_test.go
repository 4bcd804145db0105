package reference_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/numastash/numastash/pkg/internal/tool/reference"
	"github.com/numastash/numastash/plugins"
)

const dir = "../../../../docs/nodes"

var update = flag.Bool("update", false, "write the reference pages")

func TestReferencePages(t *testing.T) {
	pages := reference.Pages(plugins.Catalog(), os.DirFS("../../../../plugins"))
	if *update {
		if err := os.RemoveAll(dir); err != nil || os.MkdirAll(dir, 0o750) != nil {
			t.Fatalf("cannot empty %s: %v", dir, err)
		}
		for name, page := range pages {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(page), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != len(pages) {
		t.Fatalf("there are %d pages, want %d: run make docs", len(files), len(pages))
	}
	for name, page := range pages {
		if stored, _ := os.ReadFile(filepath.Join(dir, name)); string(stored) != page {
			t.Errorf("%s is stale: run make docs", name)
		}
	}
}
