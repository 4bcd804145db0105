package testserver

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
)

// Mosquitto is a real broker of the test's own, run from the program that TEST_MOSQUITTO names.
type Mosquitto struct {
	Gate
	// Address leads through the gate, to the listener that the test has configured.
	Address string

	tb            testing.TB
	configuration string
	port          string // of an open listener, for Mosquitto's own clients
	process       *exec.Cmd
}

// NewMosquitto starts a broker with more lines of configuration, or skips the test if there is none.
func NewMosquitto(tb testing.TB, lines ...string) *Mosquitto {
	tb.Helper()
	if os.Getenv("TEST_MOSQUITTO") == "" {
		tb.Skip("TEST_MOSQUITTO is not set, so there is no Mosquitto")
	}
	m := &Mosquitto{tb: tb, configuration: filepath.Join(tb.TempDir(), "mosquitto.conf")}
	configured, gated := conformance.FreePort(tb), m.Listen(tb)
	m.port, m.Address = conformance.FreePort(tb), gated.Addr().String()
	// With "user root", root stays able to read the test's files. Others ignore it.
	m.check(os.WriteFile(m.configuration, fmt.Appendf(nil,
		"per_listener_settings true\nuser root\nmax_queued_messages 0\nset_tcp_nodelay true\nlistener %s 127.0.0.1\nallow_anonymous true\nlistener %s 127.0.0.1\nallow_anonymous true\n%s\n",
		m.port, configured, strings.Join(lines, "\n")), 0o600))
	go forward(gated, "127.0.0.1:"+configured)
	m.Restart()
	tb.Cleanup(m.kill)
	return m
}

func (m *Mosquitto) kill() {
	if m.process != nil {
		_, _ = m.process.Process.Kill(), m.process.Wait()
	}
}

// Restart kills the broker, which forgets all, and starts it again.
func (m *Mosquitto) Restart() {
	m.tb.Helper()
	m.kill()
	m.process = exec.Command(os.Getenv("TEST_MOSQUITTO"), "-c", m.configuration)
	m.check(m.process.Start())
	for deadline := time.Now().Add(time.Minute); m.client("mosquitto_pub", "-t", "ready", "-n").Run() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.tb.Fatal("Mosquitto does not start")
		}
	}
}

func (m *Mosquitto) client(program string, args ...string) *exec.Cmd {
	return exec.CommandContext(m.tb.Context(), program, append([]string{"-h", "127.0.0.1", "-p", m.port, "-V", "5", "-q", "2"}, args...)...)
}

// Run runs mosquitto_pub or mosquitto_sub.
func (m *Mosquitto) Run(input, program string, args ...string) {
	m.tb.Helper()
	client := m.client(program, args...)
	client.Stdin = strings.NewReader(input)
	if output, err := client.CombinedOutput(); err != nil {
		m.tb.Fatalf("%s: %v: %s", program, err, output)
	}
}

// Publish sends each text as a message.
func (m *Mosquitto) Publish(topic string, texts ...string) {
	m.tb.Helper()
	m.Run(strings.Join(texts, "\n")+"\n", "mosquitto_pub", "-t", topic, "-l")
}

// OpenSession has the broker keep a filter's messages for a client.
func (m *Mosquitto) OpenSession(clientID, filter string) {
	m.tb.Helper()
	m.Run("", "mosquitto_sub", "-c", "-i", clientID, "-t", filter, "-E")
}

// Record returns what gives all messages from now on, in a format of mosquitto_sub. It may be called once.
func (m *Mosquitto) Record(format string) func() []string {
	m.OpenSession("recorder", "#")
	return func() (lines []string) {
		m.Publish("end", "end")
		client := m.client("mosquitto_sub", "-c", "-i", "recorder", "-t", "end", "-F", "%t "+format, "-W", "60")
		output, err := client.StdoutPipe()
		m.check(err)
		m.check(client.Start())
		defer func() { _, _ = client.Process.Kill(), client.Wait() }()
		for scanner := bufio.NewScanner(output); scanner.Scan() && !strings.HasPrefix(scanner.Text(), "end "); {
			_, line, _ := strings.Cut(scanner.Text(), " ")
			lines = append(lines, line)
		}
		return lines
	}
}

func (m *Mosquitto) check(err error) {
	m.tb.Helper()
	if err != nil {
		m.tb.Fatal(err)
	}
}
