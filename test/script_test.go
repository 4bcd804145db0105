package test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
)

func TestEnrichmentExamples(t *testing.T) {
	for _, c := range []struct{ language, needs, file, enriched, failed string }{
		{"python", "python3", "logins", `{"user":"svc-backup","address":"10.2.0.14","session":9007199254740993,"network":"office"}
{"user":"admin","address":"203.0.113.9","session":9007199254740995,"network":"outside"}
{"user":"deploy","address":"2001:db8:10::7","session":9007199254740997,"network":"build farm"}
`, `{"user":"guest","address":"unknown","session":9007199254740999,"tags":["_pythonfailure"]}`},
		{"javascript", "numastash", "readings", `{"sensor":"boiler-1","nanos":1772600767000000001,"fahrenheit":212.0,"celsius":100,"alarm":true}
{"sensor":"boiler-2","nanos":1772600768000000001,"fahrenheit":149.90,"celsius":65.5,"alarm":false}
`, `{"sensor":"boiler-3","nanos":1772600770000000001,"fahrenheit":"n/a","tags":["_javascriptfailure"]}`},
	} {
		t.Run(c.language, func(t *testing.T) {
			t.Parallel()
			nodetest.Needs(t, c.needs)
			for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
				dir := withExamples(t)
				numastash(t, dir, "run", grpc, "examples/"+c.language+"-enrichment/pipeline.yaml")
				if enriched, failed := testkit.ReadFile(t, dir, "out", c.file+".jsonl"), testkit.ReadFile(t, dir, "out/failed.jsonl"); enriched != c.enriched || failed != c.failed+"\n" {
					t.Errorf("%s gives:\n%s%s", grpc, enriched, failed)
				}
			}
		})
	}
}

func TestWithoutTheInterpreterOnlyValidatePasses(t *testing.T) {
	t.Parallel()
	for args, status := range map[string]int{"validate": 0, "run": 2} {
		command := exec.Command("numastash", args, repository(t, "examples/python-enrichment/pipeline.yaml"))
		command.Env = []string{"PATH=" + t.TempDir()}
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != status || !strings.Contains(string(output), "make image TARGET=python") {
			t.Errorf("%s ends with %s:\n%s", args, command.ProcessState, output)
		}
	}
}

func TestValidateChecksAScriptAndRunsNoneOfIt(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "python3")
	for script, want := range map[string]string{"import only_in_the_image": " is valid", "pass\n(": "PYTHON_SCRIPT: line 2: SyntaxError"} {
		validate := exec.Command("numastash", "validate", repository(t, "examples/python-enrichment/pipeline.yaml"), "--set", "enrich.PYTHON_SCRIPT="+script)
		if output, _ := validate.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("%q gives %s", script, output)
		}
	}
}

// Each script opens a named pipe, starts a child that holds it too, and hangs. The pipe ends when both have.
func TestNothingOutlivesAKilledNode(t *testing.T) {
	for _, c := range []struct{ language, needs, script string }{
		{"python", "python3", `import re, subprocess
pipe = open(inputData, "w")
subprocess.Popen(["sh", "-c", "echo up; sleep 60"], stdout=pipe)
re.match("(a+)+$", "a" * 99 + "!")`},
		{"java", "javac", `var pipe = new java.io.FileOutputStream(inputData);
new ProcessBuilder("sh", "-c", "echo up; sleep 60").redirectOutput(new java.io.File(inputData)).start();
for (;;) pipe.flush();`},
	} {
		t.Run(c.language, func(t *testing.T) {
			t.Parallel()
			nodetest.Needs(t, c.needs)
			dir, path := t.TempDir(), filepath.Join(t.TempDir(), "pipe")
			testkit.Check(t, syscall.Mkfifo(path, 0o600))
			node := exec.Command("numastash", "map", c.language, "--local")
			prefix := strings.ToUpper(c.language)
			node.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + dir, prefix + "_SCRIPT=" + c.script, prefix + "_TIMEOUT=1m"}
			node.Dir, node.Stdin, node.Stderr = dir, strings.NewReader(path+"\n"), os.Stderr
			testkit.Check(t, node.Start())
			defer func() { _, _ = node.Process.Kill(), node.Wait() }()

			pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
			testkit.Check(t, err)
			closeAtEnd(t, pipe)
			testkit.Check(t, pipe.SetDeadline(time.Now().Add(30*time.Second)))
			untilUp, err := os.OpenFile(path, os.O_WRONLY, 0) // or the pipe would end before the script has opened it
			testkit.Check(t, err)
			_, err = bufio.NewReader(pipe).ReadString('\n')
			testkit.Check(t, err)
			testkit.Check(t, untilUp.Close())

			testkit.Check(t, node.Process.Kill())
			if _, err := io.ReadAll(pipe); err != nil {
				t.Errorf("a process lives on: %v", err)
			}
			if files, _ := os.ReadDir(dir); len(files) > 0 {
				t.Errorf("it left %v", files)
			}
		})
	}
}
