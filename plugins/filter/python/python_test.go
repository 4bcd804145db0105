package python_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/python"
)

type variables = map[string]string

// TestMain goes past a version manager's wrapper, which takes ten times as long to start as Python does.
func TestMain(m *testing.M) {
	if path, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output(); err == nil {
		_ = os.Setenv("PATH", filepath.Dir(string(path))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
	m.Run()
}

func TestCases(t *testing.T) {
	nodetest.Needs(t, "python3")
	nodetest.Run(t, "testdata/cases.yaml", python.Node)
}

func TestBinaryIsANumPyArray(t *testing.T) {
	for _, program := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(program, "-c", "import numpy").Run() != nil {
			continue
		}
		mapper := nodetest.Mapper(t, python.Node, variables{"PYTHON_INTERPRETER": program, "PYTHON_FORMAT": "binary",
			"PYTHON_SCRIPT": "inputData += 1\noutputData = bytearray(type(inputData).__name__ + ' ' + ''.join(chr(c) for c in inputData), 'utf-8')"})
		if got := nodetest.Payloads(nodetest.Map(t, mapper, "HAL\xe8")); got[0] != "ndarray IBMé" {
			t.Errorf("got %q", got)
		}
		return
	}
	nodetest.Lacks(t, "NumPy")
}

// Each payload is code for the script to run.
func TestAFailureCostsOneEvent(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "python3")
	mapper := nodetest.Mapper(t, python.Node, variables{
		"PYTHON_SCRIPT": "import os, re, signal, subprocess, sys\nexec(inputData)", "PYTHON_TIMEOUT": "5s", "NUMASTASH_MAX_RECORD_BYTES": "1000000",
	})
	for code, reason := range map[string]string{
		"secret = 1; 1/0":                      "line 2: ZeroDivisionError",
		"outputData = secret":                  "NameError",
		"outputData = '\xff'":                  "the payload is not UTF-8",
		"pass":                                 "did not set outputData",
		"outputData = {}":                      "must be a str or bytes, not dict",
		"outputData = b'\\xff'":                "not UTF-8",
		"outputData = 'x' * 1000001":           "NUMASTASH_MAX_RECORD_BYTES",
		"outputData = '{\"a\":' * 300":         "NUMASTASH_MAX_DEPTH",
		"f = lambda: f(); f()":                 "RecursionError",
		"input()":                              "EOFError",
		"sys.exit(3)":                          "SystemExit: 3",
		"print('bye'); os._exit(3)":            "ended with exit status 3, after printing: bye",
		"os.kill(os.getpid(), signal.SIGKILL)": "ended with signal: killed",
		"os.killpg(0, signal.SIGSTOP)":         "timed out",
		"os.write(4, b'nonsense')":             "wrote to the file descriptor",
		"re.match('(a+)+$', 'a' * 99 + '!')":   "timed out after 5s",

		"os._exit(0) if os.fork() else signal.pause()": "ended with exit status 0",
	} {
		const next = "print('O\\0\\0\\0\\1' * 50000); os.fork(); outputData = 'served'"
		out := nodetest.Map(t, mapper, code, next)
		if got := nodetest.Payloads(out); !slices.Equal(got, []string{code, "served"}) || !out[0].Failed() || !strings.Contains(out[0].Reason(), reason) {
			t.Errorf("got %q, because %q and %q; want the reason %q", got, out[0].Reason(), out[1].Reason(), reason)
		}
	}
}

func TestEachEventOfABatchRunsOnceAndHasItsOwnTimeout(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "python3")
	ran := filepath.Join(t.TempDir(), "ran")
	mapper := nodetest.Mapper(t, python.Node, variables{"RAN": ran, "PYTHON_TIMEOUT": "4s", "PYTHON_WORKERS": "1", "NUMASTASH_MAX_RECORD_BYTES": "1000", "PYTHON_SCRIPT": `
import os, time
with open(os.environ["RAN"], "a") as ran: print(inputData, file=ran)
outputData = "x"
exec(inputData)`})
	in := slices.Repeat([]string{"pass"}, 40)
	copy(in[5:], []string{"os._exit(1)", "pass", "time.sleep(0.9)", "time.sleep(0.9)", "time.sleep(0.9)", "time.sleep(0.9)", "time.sleep(0.9)", "time.sleep(60)"})
	in[15], in[30] = "outputData *= 1001", "outputData *= 200_000"
	for i, out := range nodetest.Map(t, mapper, in...) {
		if out.Failed() != slices.Contains([]int{5, 12, 15, 30}, i) {
			t.Errorf("event %d has the tags %q, because %q", i, out.Tags, out.Reason())
		}
	}
	if got, err := os.ReadFile(ran); err != nil || string(got) != strings.Join(in, "\n")+"\n" {
		t.Errorf("the script ran on %q, %v", got, err)
	}
}

func TestACrashDoesNotQuoteWhatOtherEventsPrinted(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "python3")
	mapper := nodetest.Mapper(t, python.Node, variables{"PYTHON_TIMEOUT": "1m", "PYTHON_SCRIPT": "import os\nexec(inputData)\noutputData = 'x'"})
	out := nodetest.Map(t, mapper, "print('private')", "os._exit(1)")
	if reason := out[1].Reason(); !strings.HasSuffix(reason, "exit status 1") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "python3", "/proc/self/statm")
	const script = "outputData = str(len('0' * int(inputData)) + 1)"
	out := nodetest.Map(t, nodetest.Mapper(t, python.Node, variables{"PYTHON_SCRIPT": script}), "400000000", "100000000")
	if got := nodetest.Payloads(out); got[1] != "100000001" || !strings.Contains(out[0].Reason(), "MemoryError (see MAX_MEMORY_BYTES)") {
		t.Errorf("got %q, because %q", got, out[0].Reason())
	}
	out = nodetest.Map(t, nodetest.Mapper(t, python.Node, variables{"PYTHON_SCRIPT": script, "PYTHON_MAX_MEMORY_BYTES": "0"}), "400000000")
	if out[0].Failed() {
		t.Errorf("without a limit, it failed: %s", out[0].Reason())
	}
}

func TestWhatIsPrintedIsLoggedBeforeTheEventLeaves(t *testing.T) {
	nodetest.Needs(t, "python3")
	var log bytes.Buffer
	script := "import sys\nprint('one')\nprint('two', end='', file=sys.stderr)\noutputData = inputData"
	host := node.Host{Variables: config.NewVariables(variables{"PYTHON_SCRIPT": script}, nil), Log: slog.New(slog.NewTextHandler(&log, nil))}
	mapper, err := host.NewMapper(python.Node)
	if err != nil {
		t.Fatal(err)
	}
	if nodetest.Map(t, mapper, "a"); !strings.Contains(log.String(), "text=one\n") || !strings.Contains(log.String(), "text=two\n") {
		t.Errorf("the log is %s", &log)
	}
}

func TestWorkersAreBoundedAndKeepOrder(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "python3")
	mapper := nodetest.Mapper(t, python.Node, variables{"PYTHON_WORKERS": "3", "PYTHON_SCRIPT": "import os\noutputData = f'{inputData} {os.getpid()}'"})
	var in []string
	for i := range 200 {
		in = append(in, fmt.Sprint(i))
	}
	processes := map[string]bool{}
	for i, payload := range nodetest.Payloads(nodetest.Map(t, mapper, in...)) {
		number, pid, _ := strings.Cut(payload, " ")
		if processes[pid] = true; number != in[i] || len(processes) > 3 {
			t.Fatalf("output %d is %q, of the processes %v", i, payload, processes)
		}
	}
}
