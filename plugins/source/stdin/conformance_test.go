package stdin_test

import (
	"os"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/stdin"
	"github.com/numastash/numastash/test/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, stdin.Node) }

func TestStdinSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		reader, writer, err := os.Pipe()
		testkit.Check(t, err)
		t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
		stdin := testkit.Command("source stdin", nil)
		stdin.Stdin = reader
		return conformance.Origin{
			Command: stdin, ReadOnce: true, End: func() { testkit.Check(t, writer.Close()) },
			Add: func(records []string) {
				_, err := writer.WriteString(strings.Join(records, "\n") + "\n") // the pipe holds them all
				testkit.Check(t, err)
			},
		}
	})
}
