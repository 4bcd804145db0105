package bench

import (
	"bytes"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// server is a tool that runs until it is stopped. It finds its settings in variables, as $PORT.
type server struct {
	name string
	args []string
}

func serverPeers(b *testing.B, workload string) []server {
	return []server{
		{"rsyslog", []string{"rsyslogd", "-n", "-iNONE", "-f", absolute(b, "testdata/"+workload+".rsyslog.conf")}},
		{"syslog-ng", syslogNG(b, workload+".syslog-ng.conf")},
		{"fluent-bit", fluentBit(b, workload)},
	}
}

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// run starts the tool in a new folder, and stops it when work has returned.
func (s server) run(b *testing.B, env []string, work func(dir string)) cost {
	dir := b.TempDir()
	defer os.RemoveAll(dir) //nolint:errcheck // the benchmark's end removes it too
	var log bytes.Buffer
	command := exec.Command(s.args[0], s.args[1:]...)
	command.Dir, command.Env, command.Stderr = dir, append(append(os.Environ(), env...), "DIR="+dir, "OUTPUT="+filepath.Join(dir, "output")), &log
	check(b, command.Start())
	defer func() {
		_, _ = command.Process.Kill(), command.Wait() // after a failure
		if b.Failed() {
			b.Logf("%s: %.2000s", s.name, &log)
		}
	}()
	start := time.Now()
	work(dir)
	wall := time.Since(start)
	status, err := os.ReadFile("/proc/" + strconv.Itoa(command.Process.Pid) + "/status")
	check(b, err)
	kibibytes, _ := strconv.ParseFloat(string(peakLine.FindSubmatch(status)[1]), 64)
	check(b, command.Process.Signal(syscall.SIGTERM))
	_ = command.Wait() // its output has been checked
	return cost{command.ProcessState.UserTime() + command.ProcessState.SystemTime(), wall, kibibytes / 1024}
}

// compareServers reports the least CPU time of ours, and of each peer that is installed.
func compareServers(b *testing.B, ours server, peers []server, measure func(server) cost) {
	least := map[string]float64{}
	for range *runs {
		for _, s := range append([]server{ours}, peers...) {
			if _, err := exec.LookPath(s.args[0]); err != nil {
				continue
			}
			spent := microseconds(measure(s).cpu, *events)
			if earlier, isKnown := least[s.name]; !isKnown || spent < earlier {
				least[s.name] = spent
			}
		}
	}
	fastestPeer := math.Inf(1)
	for name, spent := range least {
		b.ReportMetric(spent, name+"-µs")
		if name != ours.name {
			fastestPeer = min(fastestPeer, spent)
		}
	}
	b.ReportMetric(0, "ns/op")
	if len(least) > 1 {
		b.ReportMetric(fastestPeer/least[ours.name], "lead")
	}
}

func await(b *testing.B, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("it does not come true that ", what)
		}
	}
}

func dial(b *testing.B, port string) (connection net.Conn) {
	await(b, "it listens", func() bool {
		var err error
		connection, err = net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil
	})
	return connection
}

// awaitLines returns the file "output" once it has so many lines.
func awaitLines(b *testing.B, dir string, count int) []byte {
	var output []byte
	await(b, "all lines are written", func() bool {
		file, err := os.Open(filepath.Join(dir, "output"))
		if err != nil {
			return false
		}
		defer file.Close() //nolint:errcheck // it was only read
		more, _ := io.ReadAll(io.NewSectionReader(file, int64(len(output)), math.MaxInt32))
		output = append(output, more...)
		count -= strings.Count(string(more), "\n")
		return count <= 0
	})
	return output
}
