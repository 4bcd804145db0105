//go:build linux

// Package cluster runs pipelines on Numaflow's own data plane, with a real JetStream and no Kubernetes.
// The tests play the controller and the kubelet. `make test-numaflow` runs them.
package cluster

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var binary = flag.String("binary", "../../../bin/numastash", "the numastash to test; unlike a test's own binary, it tells Numaflow its version of the SDK")

func numastash(t testing.TB) string {
	path, err := filepath.Abs(*binary)
	check(t, err)
	return path
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program returns the path of one of Numaflow's programs, or of nats-server.
func program(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("NUMAFLOW_BIN")
	if dir == "" {
		t.Skip("set NUMAFLOW_BIN to a folder with numaflow, numaflow-rs and nats-server")
	}
	path, err := exec.LookPath(filepath.Join(dir, name))
	check(t, err)
	return path
}

// folder is the working directory of a pipeline's containers.
type folder struct {
	t    testing.TB
	path string
}

func newFolder(t testing.TB, files map[string]string) folder {
	f := folder{t, t.TempDir()}
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func (f folder) join(name string) string {
	return filepath.Join(f.path, name)
}

func (f folder) write(name, content string) {
	check(f.t, os.MkdirAll(filepath.Dir(f.join(name)), 0o700))
	check(f.t, os.WriteFile(f.join(name), []byte(content), 0o600))
}

// lines returns a file's whole lines in sorted order, since a cluster keeps no order.
func (f folder) lines(name string) []string {
	content, _ := os.ReadFile(f.join(name)) // a sink makes its file with its first event
	lines := strings.Split(string(content), "\n")
	lines = lines[:len(lines)-1]
	slices.Sort(lines)
	return lines
}

var maxWait = flag.Duration("wait", time.Minute, "how long to wait for any one result")

func await(t testing.TB, what string, isDone func() bool) {
	t.Helper()
	for deadline := time.Now().Add(*maxWait); !isDone(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
