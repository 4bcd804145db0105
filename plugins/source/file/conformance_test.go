package file_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/file"
	"github.com/numastash/numastash/test/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, file.Node) }

func TestFileSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		path := filepath.Join(t.TempDir(), "log")
		return conformance.Origin{
			Command: testkit.Command("source file", map[string]string{"FILE_PATH": path, "FILE_INTERVAL": "20ms"}), GivesIDs: true,
			Add: func(records []string) {
				file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
				testkit.Check(t, err)
				_, err = file.WriteString(strings.Join(records, "\n") + "\n")
				testkit.Check(t, errors.Join(err, file.Close()))
			},
		}
	})
}
