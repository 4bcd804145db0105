package script

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/numastash/numastash/pkg/event"

	"golang.org/x/sync/semaphore"
)

const (
	startTimeout = time.Minute
	leastMemory  = 256 << 20
	// An engine's values take some twenty times their JSON, and a run may double them.
	memoryPerInputByte = 40
)

// Workers are copies of this binary that run one language's jobs. An engine that is written in Go can be neither
// stopped inside a built-in function nor held to an amount of memory, but a process can.
//
// They start as they are needed, serve all nodes of the process, and end with it.
type Workers[Job, Result any] struct {
	Language string

	start sync.Once
	pool  *Pool[worker]
}

// Pool holds the idle worker processes of a language. A caller acquires one of its slots for as long as it uses a worker.
type Pool[Worker any] struct {
	*semaphore.Weighted
	reap func(*Worker) (hasEnded bool)

	mu   sync.Mutex
	idle []*Worker
}

// NewPool takes the function that reports whether a worker's process has ended, and then frees what is left of it.
func NewPool[Worker any](slots int, reap func(*Worker) (hasEnded bool)) *Pool[Worker] {
	return &Pool[Worker]{Weighted: semaphore.NewWeighted(int64(slots)), reap: reap}
}

// Take returns the living worker that was used last, so that a quiet stream keeps to one, or nil.
func (p *Pool[Worker]) Take() *Worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		w := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if !p.reap(w) {
			return w
		}
	}
	return nil
}

// Put makes a worker idle.
func (p *Pool[Worker]) Put(w *Worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Call is what a job needs beside its own data.
type Call struct {
	Timeout        time.Duration // it leaves out the wait for a worker
	TimedOut       error
	InputBytes     int
	MaxRecordBytes int
	Log            *slog.Logger
	// IsSlow learns whether the run took longer than a trial may, which spares a program the trials that it would fail.
	IsSlow *atomic.Bool
}

type request[Job any] struct {
	Job         Job
	MemoryBytes int
}

// reply is a line for the log, or else the job's end.
type reply[Result any] struct {
	Log    *logLine
	Result Result
	Failed bool
	Reason string
}

type logLine struct{ Message, Key, Value string }

// Do runs a job, and returns how long the worker took. It kills a worker that takes too long.
func (ws *Workers[Job, Result]) Do(ctx context.Context, job Job, call Call) (result Result, took time.Duration, err error) {
	ws.start.Do(func() { ws.pool = NewPool(runtime.GOMAXPROCS(0), (*worker).reap) })
	if ws.pool.Acquire(ctx, 1) != nil {
		return result, 0, context.Cause(ctx)
	}
	defer ws.pool.Release(1)
	w := ws.pool.Take()
	if w == nil {
		if w, err = startWorker(ws.Language); err != nil {
			return result, 0, fmt.Errorf("cannot start a worker process: %w", err)
		}
	}
	started := time.Now()
	limited, cancel := context.WithTimeoutCause(ctx, call.Timeout, call.TimedOut)
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	memory := max(leastMemory, 4*call.MaxRecordBytes) + memoryPerInputByte*call.InputBytes
	end, err := exchange[Result](w, request[Job]{job, memory}, call.Log)
	if !spare() {
		_ = w.stop(memory) // we know why
		return result, 0, context.Cause(limited)
	}
	if err != nil {
		return result, 0, w.stop(memory)
	}
	ws.pool.Put(w)
	took = time.Since(started)
	call.IsSlow.Store(took > TrialTime)
	if end.Failed {
		return result, took, errors.New(end.Reason)
	}
	return end.Result, took, nil
}

func exchange[Result any](w *worker, asked any, log *slog.Logger) (reply[Result], error) {
	err := w.requests.Encode(asked)
	for err == nil {
		var next reply[Result]
		err = w.replies.Decode(&next)
		if next.Log == nil {
			return next, err
		}
		log.Info(next.Log.Message, next.Log.Key, next.Log.Value)
	}
	return reply[Result]{}, err
}

// worker is one process, for one goroutine at a time.
type worker struct {
	command  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   bytes.Buffer // only a crash writes to it
	ended    chan struct{}
}

func startWorker(language string) (*worker, error) {
	binary, err := "/proc/self/exe", error(nil) // it outlasts an upgrade of the file
	if runtime.GOOS != "linux" {
		binary, err = os.Executable()
	}
	w := &worker{command: exec.Command(binary), ended: make(chan struct{})}
	w.command.Args = []string{"numastash-" + language + "-worker"}
	// The node's variables name proxies and certificates. The second thread watches the memory.
	// A GOGC that is set also keeps the ballast away, which would count towards the limit.
	w.command.Env = append(os.Environ(), workerVariable+"="+language, "GOMAXPROCS=2", "GOTRACEBACK=none", "GOGC=100", "GOMEMLIMIT=")
	w.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // after Ctrl-C, the node still has events to finish
	w.command.Stderr = &w.stderr
	stdin, stdinErr := w.command.StdinPipe()
	stdout, stdoutErr := w.command.StdoutPipe()
	if err := errors.Join(err, stdinErr, stdoutErr); err != nil {
		return nil, err
	}
	if err := w.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = w.command.Wait() // ProcessState says how it ended
		close(w.ended)
	}()
	w.requests, w.replies = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	defer time.AfterFunc(startTimeout, w.kill).Stop()
	var isReady bool
	if w.replies.Decode(&isReady) != nil {
		return nil, w.stop(0)
	}
	return w, nil
}

func (w *worker) reap() (hasEnded bool) {
	select {
	case <-w.ended: // Wait has closed its pipes
		return true
	default:
		return false
	}
}

func (w *worker) kill() {
	_ = w.command.Process.Kill() // it may have ended already
}

// stop ends the process, and says what had become of it.
func (w *worker) stop(memoryBytes int) error {
	w.kill()
	<-w.ended
	switch printed := w.stderr.String(); {
	case strings.Contains(printed, pastMemoryLimit):
		return fmt.Errorf("memory grew past the limit of %d MiB, which rises with NUMASTASH_MAX_RECORD_BYTES", memoryBytes>>20)
	case strings.Contains(printed, "out of memory"), strings.Contains(printed, "cannot allocate memory"):
		return errors.New("memory grew past what the system would give")
	case strings.Contains(printed, "stack overflow"):
		return errors.New("a value holds itself, or values or calls are nested too deeply")
	default:
		firstLine, _, _ := strings.Cut(printed, "\n")
		return fmt.Errorf("the worker process ended with %s %.200s", w.command.ProcessState, firstLine)
	}
}

// Parse reads the values that have come from a worker, or to one.
func Parse(arena *event.Arena, texts [][]byte) (values []*event.Value, err error) {
	values = make([]*event.Value, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		values[i], err = arena.ParseBytes(texts[i])
	}
	return values, err
}
