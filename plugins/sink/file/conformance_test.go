package file_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/sink/file"
	"github.com/numastash/numastash/test/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, file.Node) }

func TestFileSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		dir := t.TempDir()
		return conformance.Destination{
			Command:      testkit.Command("sink file", map[string]string{"FILE_PATH": dir + "/%{+yyyy}"}),
			Stored:       func() []string { return strings.Fields(testkit.ReadFile(t, dir, "2026")) },
			Unacceptable: []byte(`{"@timestamp":"noon"}`),
		}
	})
}
