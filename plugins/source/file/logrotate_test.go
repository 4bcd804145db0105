package file_test

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
)

var (
	rotationSeed   = flag.Uint64("logrotate.seed", 1, "the first seed of TestLogrotate")
	rotationRounds = flag.Uint64("logrotate.rounds", 1, "how many seeds TestLogrotate tries; two in a row give each case both paths")
)

// Each line that is still on disk arrives, none twice without a kill, and any other is reported.
func TestLogrotate(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	nodetest.Needs(t, "logrotate")
	var modes [][]string
	for _, method := range []string{"create", "copytruncate"} {
		for _, compression := range [][]string{nil, {"compress"}, {"compress", "delaycompress"}} {
			for _, naming := range [][]string{nil, {"olddir"}, {"dateext"}, {"olddir", "dateext"}} {
				modes = append(modes, append(append([]string{method}, compression...), naming...))
			}
		}
	}
	slots := make(chan struct{}, 6) // they mostly wait
	var cases sync.WaitGroup
	for seed := *rotationSeed; seed < *rotationSeed+*rotationRounds; seed++ {
		for m, mode := range modes {
			for c, condition := range []string{"running", "stopped", "killed", "held"} {
				path := []string{"app.log", "app.log*"}[(int(seed)+m+m/4+c)%2]
				slots <- struct{}{}
				cases.Go(func() {
					defer func() { <-slots }()
					t.Run(fmt.Sprintf("%d,%s,%s,%s", seed, strings.Join(mode, ","), condition, path), func(t *testing.T) {
						r := newRotation(t, rand.New(rand.NewPCG(seed, uint64(4*m+c))), mode, path)
						r.play(condition)
						r.check(condition)
					})
				})
			}
		}
	}
	cases.Wait()
}

// rotation is a program that logs, logrotate, and the source.
type rotation struct {
	t         *testing.T
	random    *rand.Rand
	dir, mode string
	keepsAll  bool
	variables []string
	log       *os.File
	written   int
	rotations int

	source *exec.Cmd
	stderr testkit.SharedText
	ended  chan struct{}
	// sink is locked to hold the source up.
	sink     sync.Mutex
	mutex    sync.Mutex
	arrived  map[string]int
	failures []string
}

func newRotation(t *testing.T, random *rand.Rand, mode []string, path string) *rotation {
	dir, err := os.MkdirTemp("", "rotation") //nolint:usetesting // the test's name would put a * into the path
	if err != nil {
		t.Fatal(err)
	}
	r := &rotation{t: t, random: random, dir: dir, mode: strings.Join(mode, "\n"), keepsAll: random.IntN(3) > 0, arrived: map[string]int{}}
	t.Cleanup(func() {
		r.signal(syscall.SIGKILL)
		_, _ = r.log.Close(), os.RemoveAll(dir)
	})
	r.variables = []string{"FILE_PATH=" + dir + "/logs/" + path, "FILE_MODE=streaming", "FILE_INTERVAL=10ms", "STATE_INTERVAL=30ms", "STATE_URL=file://" + dir + "/state"}
	oldDir, kept := "old", 1+random.IntN(2)
	if strings.Contains(r.mode, "olddir") && random.IntN(2) == 0 {
		oldDir = dir + "/archive"
		r.variables = append(r.variables, "FILE_OLDDIR="+oldDir)
	}
	if r.keepsAll {
		kept = 99
	}
	directives := strings.NewReplacer("olddir", "olddir "+oldDir, "dateext", "dateext\ndateformat -%Y%m%d%H").Replace(r.mode)
	r.must(os.MkdirAll(dir+"/logs/old", 0o700))
	r.must(os.Mkdir(dir+"/archive", 0o700))
	r.must(os.WriteFile(dir+"/conf", fmt.Appendf(nil, "%s/logs/app.log {\nrotate %d\n%s\n}\n", dir, kept, directives), 0o600))
	r.reopen()
	return r
}

func (r *rotation) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rotation) play(condition string) {
	r.write(1 + r.random.IntN(50))
	r.start()
	r.await("the first checkpoint", func() bool {
		saved, _ := filepath.Glob(r.dir + "/state/*/*/*/checkpoint-0")
		return saved != nil
	})
	release := func() {}
	defer func() { release() }()
	for range 3 {
		switch condition {
		case "stopped":
			r.awaitLastLine()
			r.signal(syscall.SIGTERM)
		case "killed":
			r.write(r.random.IntN(2000))
			r.pause()
			r.signal(syscall.SIGKILL)
		case "held":
			r.sink.Lock()
			release = sync.OnceFunc(r.sink.Unlock)
			r.write(5000) // more than the pipe and the source's buffers take
			r.pause()
		}
		for range 1 + r.random.IntN(3) {
			r.write([]int{0, 1, 30, 300}[r.random.IntN(4)])
			r.pause()
			r.rotate()
			r.write([]int{0, 1, 30, 300}[r.random.IntN(4)])
		}
		switch condition {
		case "stopped", "killed":
			r.start()
		case "held":
			release()
		}
		r.write(1)
	}
}

func (r *rotation) pause() {
	time.Sleep(time.Duration(r.random.IntN(3)*r.random.IntN(20)) * time.Millisecond)
}

func numberedLine(n int) string {
	return fmt.Sprintf("line %d %s", n, strings.Repeat("x", n%120))
}

func (r *rotation) write(count int) {
	var lines []byte
	for range count {
		r.written++
		lines = append(lines, numberedLine(r.written)+"\n"...)
	}
	_, err := r.log.Write(lines)
	r.must(err)
}

func (r *rotation) reopen() {
	_ = r.log.Close()
	var err error
	r.log, err = os.OpenFile(r.dir+"/logs/app.log", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	r.must(err)
}

// awaitTick gives the files of two rotations different times, where the file system's clock is coarse.
func (r *rotation) awaitTick() {
	now := func() time.Time {
		r.must(os.WriteFile(r.dir+"/clock", []byte("."), 0o600))
		info, err := os.Stat(r.dir + "/clock")
		r.must(err)
		return info.ModTime()
	}
	for before := now(); !now().After(before); {
		time.Sleep(time.Millisecond)
	}
}

func (r *rotation) rotate() {
	r.awaitTick()
	r.rotations++
	command := exec.Command("logrotate", "--force", "--state", r.dir+"/status", r.dir+"/conf")
	command.Env = append(os.Environ(), fmt.Sprintf("TZ=AAA-%d", r.rotations)) // each rotation's date is an hour later
	if output, err := command.CombinedOutput(); err != nil {
		r.t.Fatalf("logrotate: %v\n%s", err, output)
	}
	if strings.HasPrefix(r.mode, "create") {
		if !strings.Contains(r.mode, "compress") || strings.Contains(r.mode, "delaycompress") {
			r.write(r.random.IntN(3)) // the program has not reopened its log yet
		}
		r.reopen()
	}
}

func (r *rotation) start() {
	r.source, r.ended = exec.Command("numastash", "source", "file", "--local"), make(chan struct{})
	r.source.Env, r.source.Stderr = append(os.Environ(), r.variables...), &r.stderr
	output, err := r.source.StdoutPipe()
	r.must(err)
	r.must(r.source.Start())
	go func() {
		defer close(r.ended)
		for lines := bufio.NewReader(output); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			r.receive(line)
		}
	}()
}

func (r *rotation) receive(line []byte) {
	var e struct {
		Message string
		Tags    []string
	}
	err := json.Unmarshal(line, &e)
	r.sink.Lock()
	defer r.sink.Unlock()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err != nil || e.Tags != nil {
		r.failures = append(r.failures, string(line))
	} else {
		r.arrived[e.Message]++
	}
}

func (r *rotation) signal(signal syscall.Signal) {
	if r.source != nil {
		_ = r.source.Process.Signal(signal)
		<-r.ended
		_, r.source = r.source.Wait(), nil
	}
}

func (r *rotation) await(what string, isDone func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		r.mutex.Lock()
		done := isDone()
		r.mutex.Unlock()
		if done {
			return
		}
		if time.Now().After(deadline) {
			r.signal(syscall.SIGKILL)
			r.t.Fatalf("%s did not come; %d of %d lines did\n%s%s", what, len(r.arrived), r.written, strings.Join(r.failures, ""), &r.stderr)
		}
	}
}

func (r *rotation) awaitLastLine() {
	r.await("the last line", func() bool { return r.arrived[numberedLine(r.written)] > 0 })
}

func (r *rotation) linesOnDisk() (lines []string) {
	for _, folder := range []string{"logs", "logs/old", "archive"} {
		paths, _ := filepath.Glob(filepath.Join(r.dir, folder, "app.log*"))
		for _, path := range paths {
			var content io.Reader = strings.NewReader(testkit.ReadFile(r.t, path))
			var err error
			if strings.HasSuffix(path, ".gz") {
				content, err = gzip.NewReader(content)
				r.must(err)
			}
			for scanner := bufio.NewScanner(content); scanner.Scan(); {
				lines = append(lines, scanner.Text())
			}
		}
	}
	return lines
}

func (r *rotation) check(condition string) {
	waiting := r.linesOnDisk()
	r.await("a line that is on disk", func() bool {
		for len(waiting) > 0 && r.arrived[waiting[0]] > 0 {
			waiting = waiting[1:]
		}
		return len(waiting) == 0
	})
	// One rotation of a log that was last seen empty can leave the same files as several, and that is only counted and logged.
	hasWarned := func() bool { return strings.Contains(r.stderr.String(), "rotated more often than its files are kept") }
	r.await("a report of the lost lines", func() bool { return len(r.arrived) >= r.written || r.failures != nil || hasWarned() })
	time.Sleep(150 * time.Millisecond) // for repeats
	r.signal(syscall.SIGTERM)
	repeated := 0
	for line, count := range r.arrived {
		var n int
		if _, _ = fmt.Sscanf(line, "line %d", &n); line != numberedLine(n) {
			r.t.Errorf("%q was never written", line)
		}
		repeated += count - 1
	}
	if repeated > 0 && condition != "killed" {
		r.t.Errorf("%d lines came twice\n%s", repeated, &r.stderr)
	}
	if r.keepsAll && r.failures != nil {
		r.t.Errorf("nothing was deleted, but there are failures: %s", r.failures)
	}
	seesWholeRotations := condition == "stopped" || condition == "killed"
	if r.keepsAll && seesWholeRotations && hasWarned() {
		r.t.Errorf("nothing was deleted, but there is a warning: %s", &r.stderr)
	}
}
