package testserver

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Rsyslog is a real rsyslogd, whose program TEST_RSYSLOG names.
type Rsyslog struct {
	// CertFile is the CA's, the server's and the client's certificate, and KeyFile its key.
	Dir, CertFile, KeyFile string
	tb                     testing.TB
}

// NewRsyslog skips the test without the program.
func NewRsyslog(tb testing.TB) *Rsyslog {
	if os.Getenv("TEST_RSYSLOG") == "" {
		tb.Skip("TEST_RSYSLOG is not set")
	}
	dir := tb.TempDir()
	r := &Rsyslog{Dir: dir, CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem"), tb: tb}
	_, certificate, key := MutualTLS(tb)
	r.write(r.CertFile, certificate)
	r.write(r.KeyFile, key)
	return r
}

func (r *Rsyslog) write(path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.tb.Fatal(err)
	}
}

// Start runs a configuration, and waits until it listens at a TCP address. It returns what ends the process.
func (r *Rsyslog) Start(configuration, address string) (stop func()) {
	const global = `global(workDirectory=%q DefaultNetstreamDriverCAFile=%q DefaultNetstreamDriverCertFile=%[2]q DefaultNetstreamDriverKeyFile=%q net.enableDNS="off")`
	file := filepath.Join(r.Dir, "rsyslog.conf")
	r.write(file, fmt.Sprintf(global+"\n%s\n", r.Dir, r.CertFile, r.KeyFile, configuration))
	var log strings.Builder
	process := exec.Command(os.Getenv("TEST_RSYSLOG"), "-n", "-iNONE", "-f", file)
	process.Stderr = &log
	if err := process.Start(); err != nil {
		r.tb.Fatal(err)
	}
	stop = func() { _, _ = process.Process.Signal(syscall.SIGTERM), process.Wait() }
	r.tb.Cleanup(func() {
		stop()
		if r.tb.Failed() {
			r.tb.Log("rsyslog's log:\n", &log)
		}
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			_ = connection.Close()
			return stop
		}
	}
	r.tb.Fatal("rsyslog does not listen")
	return nil
}
