package stdout_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/sink/stdout"
	"github.com/numastash/numastash/test/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, stdout.Node) }

func TestStdoutSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(*testing.T) conformance.Destination {
		stdout, output := testkit.Command("sink stdout", nil), &testkit.SharedText{}
		stdout.Stdout = output
		return conformance.Destination{Command: stdout, Stored: func() []string { return strings.Fields(output.String()) }}
	})
}
