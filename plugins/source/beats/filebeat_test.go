package beats_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

const filebeatSettings = `
filebeat.inputs: [{type: filestream, id: test, paths: [%s]}]
queue.mem.flush.timeout: 100ms
logging.level: error
output.logstash: {hosts: ["127.0.0.1:%s"], backoff: {init: 100ms, max: 100ms}, %s}
`

func startFilebeat(t *testing.T, log, port, output string) {
	program, dir := os.Getenv("TEST_FILEBEAT"), t.TempDir()
	if program == "" {
		t.Skip("it needs Filebeat: set TEST_FILEBEAT to its program")
	}
	testkit.WriteFile(t, dir, "filebeat.yml", fmt.Sprintf(filebeatSettings, testkit.WriteFile(t, dir, "app.log", log), port, output))
	filebeat := exec.CommandContext(t.Context(), program, "-e", "--strict.perms=false", "--path.home", dir)
	filebeat.Stderr = t.Output()
	testkit.Check(t, filebeat.Start())
	t.Cleanup(func() { _ = filebeat.Wait() })
}

// receiveUntil runs the source until it has printed enough different messages, and kills it. All that it has printed counts.
func receiveUntil(t *testing.T, env []string, messages map[string]bool, enough int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	source := exec.CommandContext(ctx, "numastash", "source", "beats", "--local")
	source.Env = env
	stdout, err := source.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, source.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var e struct{ Message string }
		if json.Unmarshal(lines.Bytes(), &e) == nil { // the kill may cut the last line
			messages[e.Message] = true
		}
		if len(messages) >= enough {
			_ = source.Process.Kill()
		}
	}
	if _ = source.Wait(); len(messages) < enough {
		t.Fatalf("%d of %d lines have come: %s", len(messages), enough, source.ProcessState)
	}
}

func TestFilebeatLosesNothingToKills(t *testing.T) {
	const lines, kills = 50_000, 10
	_, certificate, key := testserver.MutualTLS(t)
	dir := t.TempDir()
	certificate, key = testkit.WriteFile(t, dir, "cert.pem", certificate), testkit.WriteFile(t, dir, "key.pem", key)
	for name, c := range map[string]struct {
		output string
		env    []string
	}{
		"its defaults":       {},
		"one at a time":      {output: "pipelining: 0, compression_level: 0, slow_start: true"},
		"four large at once": {output: "worker: 4, loadbalance: true, bulk_max_size: 3000"},
		"mutual TLS": {
			fmt.Sprintf("ssl: {certificate_authorities: [%s], certificate: %[1]s, key: %s}", certificate, key),
			[]string{"BEATS_TLS_CERT_FILE=" + certificate, "BEATS_TLS_CA_FILE=" + certificate, "BEATS_TLS_KEY_FILE=" + key},
		},
	} {
		t.Run(name, func(t *testing.T) {
			port, sent, received := conformance.FreePort(t), testkit.Numbers(0, lines), map[string]bool{}
			startFilebeat(t, strings.Join(sent, "\n")+"\n", port, c.output)
			for kill := 1; len(received) < lines; kill++ {
				receiveUntil(t, append(c.env, "BEATS_PORT="+port), received, kill*lines/kills)
			}
			for _, line := range sent {
				if !received[line] {
					t.Fatal("the first line that is missing:", line)
				}
			}
		})
	}
}
