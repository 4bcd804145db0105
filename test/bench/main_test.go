// Package bench measures the built binary: beside its peers, on more cores, under run, behind the
// SDK's socket, and on growing input. Each figure is the best of a few runs, taken in turns.
package bench

import (
	"bytes"
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	binaryFlag = flag.String("binary", "../../bin/numastash", "the binary to measure")
	events     = flag.Int("events", 300_000, "how many events a workload has")
	runs       = flag.Int("runs", 3, "of how many runs the best counts")
)

func TestMain(m *testing.M) {
	status, err := runRole(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

// runRole also plays the programs that the benchmarks start.
func runRole(m *testing.M) (status int, err error) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		return runProfiledMain()
	}
	if dir := os.Getenv("NUMASTASH_SOCKET_DIR"); dir != "" {
		return serveIdleMap(context.Background(), dir), nil
	}
	flag.Parse()
	if *pgoFlag != "" {
		return runForProfile(m)
	}
	return m.Run(), nil
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func absolute(b *testing.B, path string) string {
	path, err := filepath.Abs(path)
	check(b, err)
	return path
}

func binary(b *testing.B) string {
	if _, err := os.Stat(*binaryFlag); err != nil {
		b.Skip("make build comes first: ", err)
	}
	return absolute(b, *binaryFlag)
}

// job is a command that reads lines on standard input. It writes to standard output, or to the file "output".
type job struct {
	args  []string
	env   []string
	input string
	// verify is given what it wrote.
	verify func(output []byte) error
}

func chain(b *testing.B, steps, input string, verify func([]byte) error) job {
	return job{args: []string{binary(b), "map", "chain", "--local"}, env: []string{"CHAIN_STEPS=" + steps}, input: input, verify: verify}
}

type cost struct {
	cpu, wall time.Duration
	peakMiB   float64
}

func (j job) run(b *testing.B) cost {
	dir := b.TempDir()
	defer os.RemoveAll(dir) //nolint:errcheck // the benchmark's end removes it too
	output, err := os.OpenFile(filepath.Join(dir, "output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	check(b, err)
	defer output.Close() //nolint:errcheck // only the job writes to it
	feeder := exec.Command("cat", j.input)
	input, err := feeder.StdoutPipe()
	check(b, err)
	check(b, feeder.Start())
	// A child's own rusage would start at this process's peak memory.
	command := exec.Command("/usr/bin/time", append([]string{"-o", "peak", "-f", "%M"}, j.args...)...)
	var stderr bytes.Buffer
	command.Dir, command.Env, command.Stdin, command.Stdout, command.Stderr = dir, append(os.Environ(), j.env...), input, output, &stderr
	start := time.Now()
	err = command.Run()
	wall := time.Since(start)
	_, _ = feeder.Process.Kill(), feeder.Wait() // a job may read the file itself
	if err != nil {
		b.Fatalf("%s: %v\n%.500s", j.args, err, &stderr)
	}
	written, err := os.ReadFile(output.Name())
	check(b, err)
	if err := j.verify(written); err != nil {
		b.Fatalf("%s: %v", j.args, err)
	}
	peak, err := os.ReadFile(filepath.Join(dir, "peak"))
	check(b, err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	check(b, err)
	return cost{command.ProcessState.UserTime() + command.ProcessState.SystemTime(), wall, kibibytes / 1024}
}

// compare returns each job's least times, and its greatest memory.
func compare(b *testing.B, jobs ...job) []cost {
	b.ReportMetric(0, "ns/op")
	best := make([]cost, len(jobs))
	for run := range *runs {
		for i, j := range jobs {
			c := j.run(b)
			if run > 0 {
				c = cost{min(c.cpu, best[i].cpu), min(c.wall, best[i].wall), max(c.peakMiB, best[i].peakMiB)}
			}
			best[i] = c
		}
	}
	return best
}

func microseconds(spent time.Duration, count int) float64 {
	return spent.Seconds() * 1e6 / float64(count)
}
