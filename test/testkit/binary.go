// Package testkit holds what the tests of the connectors share with those of the whole binary.
package testkit

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/numastash/numastash/pkg/cli"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// Main is a TestMain that puts a numastash on PATH. It has these nodes only, so that a connector's tests link no other.
func Main(m *testing.M, nodes ...*node.Definition) {
	testscript.Main(m, map[string]func(){"numastash": func() { os.Exit(cli.Main(nodetest.Catalog(nodes...))) }})
}

// Command starts the numastash on PATH.
func Command(args string, env map[string]string) harness.Command {
	return harness.Command{Path: "numastash", Args: strings.Fields(args), Env: env}
}

// Run runs the binary to its end.
func Run(t *testing.T, args string, env map[string]string, stdin string) (stdout, stderr string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out, errOut bytes.Buffer
	process := exec.CommandContext(ctx, "numastash", strings.Fields(args)...)
	process.Stdin, process.Stdout, process.Stderr, process.Env = strings.NewReader(stdin), &out, &errOut, os.Environ()
	for name, value := range env {
		process.Env = append(process.Env, name+"="+value)
	}
	if err := process.Run(); process.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errOut.String(), process.ProcessState.ExitCode()
}
