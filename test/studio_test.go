package test

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

const passing = "sources: {lines: {stdin: {}}}\nsinks: {out: {stdout: {}}}\n"

func TestTheStudioTakesItsTokenFromTheEnvironment(t *testing.T) {
	t.Parallel()
	const token = "a-token-of-enough-length"
	r := start(t, []string{"NUMASTASH_STUDIO_TOKEN=" + token}, "studio", "--addr", "127.0.0.1:0", testkit.WriteFile(t, t.TempDir(), "p.yaml", passing))
	page := r.await(r.stderr, `The studio is at (\S+)`)[1]
	if status, _ := request(t, "GET", page+"api/pipeline", ""); status != 401 {
		t.Errorf("without the token it gives %d", status)
	}
	if _, reply := request(t, "GET", page+"api/pipeline", "", "Authorization", "Bearer "+token); !strings.Contains(reply, `"isValid":true`) {
		t.Errorf("with the token it gives %s", reply)
	}
	second, err := exec.Command("numastash", "studio", "--addr", strings.Trim(strings.TrimPrefix(page, "http:"), "/"), r.Args[len(r.Args)-1]).CombinedOutput()
	if err == nil || !strings.Contains(string(second), "address already in use") {
		t.Errorf("a second one gives %v: %s", err, second)
	}
	r.pressCtrlC()
	testkit.Check(t, r.Wait())
}

func TestTheStudioOfARunStaysUntilCtrlC(t *testing.T) {
	t.Parallel()
	r := start(t, nil, "run", "--studio", "--studio-addr", "127.0.0.1:0", testkit.WriteFile(t, t.TempDir(), "p.yaml", passing))
	page := r.await(r.stderr, `The studio is at (\S+)`)[1]
	_, err := io.WriteString(r.stdin, "a\nb\n")
	testkit.Check(t, err)
	testkit.Check(t, r.stdin.Close())
	r.await(r.stderr, "The run has ended")
	if _, reply := request(t, "GET", page+"api/live", ""); !strings.Contains(reply, `"edge:lines:out":{"in":2}`) || !strings.Contains(reply, `"hasEnded":true`) {
		t.Errorf("it gives %s", reply)
	}
	r.pressCtrlC()
	testkit.Check(t, r.Wait())
}
