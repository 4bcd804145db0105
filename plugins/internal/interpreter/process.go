package interpreter

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
)

// launch is all that starting an interpreter takes.
type launch struct {
	Language
	path          string
	env           []string
	log           *slog.Logger
	maxReplyBytes int
}

// watchdog leads an interpreter's process group, and kills all of it when its input closes. Only we hold
// the other end, so that happens however we end, and whatever the snippet is doing or has started.
const watchdog = "trap '' HUP INT TERM; read -r line; kill -s KILL 0"

// process is a running interpreter.
type process struct {
	command  *exec.Cmd
	requests *os.File
	replies  *replyPipe
	output   *output
	ended    chan struct{}
}

func (l *launch) start() (*worker, error) {
	guard := exec.Command("/bin/sh", "-c", watchdog)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(l.path, l.Args...), ended: make(chan struct{})}
	p.command.Env, p.command.SysProcAttr = l.env, &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := p.start(l); err != nil {
		_, _ = lifeline.Close(), guard.Wait() // it is killed, as it should be
		return nil, err
	}
	go p.await(guard)
	return &worker{process: p, writer: bufio.NewWriterSize(p.requests, pipeBytes), reader: bufio.NewReaderSize(p.replies, pipeBytes), maxReplyBytes: l.maxReplyBytes, answer: l.Answer}, nil
}

func (p *process) start(l *launch) error {
	host, err := namelessFile()
	if err == nil {
		_, err = host.WriteAt([]byte(l.Host), 0)
	}
	errs := []error{err}
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		errs = append(errs, err)
		return r, w
	}
	theirRequests, requests := pipe()
	replies, theirReplies, err := newReplyPipe()
	errs = append(errs, err)
	printed, theirOutput := pipe()
	defer closeAll(theirRequests, theirReplies, theirOutput, host)
	p.command.Stdout, p.command.Stderr, p.command.ExtraFiles = theirOutput, theirOutput, []*os.File{theirRequests, theirReplies, host}
	if err = errors.Join(errs...); err == nil {
		err = p.command.Start()
	}
	if err != nil {
		closeAll(requests, replies.File, printed)
		return err
	}
	p.requests, p.replies, p.output = requests, replies, follow(printed, l.log)
	return nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // none holds anything back, and some may be closed already
	}
}

func (p *process) await(guard *exec.Cmd) {
	_ = p.command.Wait()                                  // ProcessState says how it ended
	_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL) // the watchdog itself may be stopped or gone
	close(p.ended)
	_ = guard.Wait() // which closes the lifeline
	// As a container's first process, we inherit what the snippet had started.
	for err := error(nil); err == nil || errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(-guard.Process.Pid, nil, 0, nil)
	}
}

func (p *process) reap() (hasEnded bool) {
	select {
	case <-p.ended:
		p.stop()
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended already
}

// stop may be called again.
func (p *process) stop() (lastWords string) {
	p.kill()
	<-p.ended
	defer closeAll(p.requests, p.replies.File, p.output.pipe)
	return p.output.flush()
}

// outOfMemory finds the last words of Ruby and Java themselves.
var outOfMemory = regexp.MustCompile(`[\w.]+MemoryError.*`)

// explainEnd stops an interpreter that has closed its pipes, and says how it ended. If it
// has answered for other events since the last flush, the printed lines may show their data.
func (p *process) explainEnd(hasAnswered bool) error {
	select {
	case <-p.ended:
	case <-time.After(time.Second):
	}
	last := p.stop()
	if hasAnswered {
		last = outOfMemory.FindString(last)
	}
	if last != "" {
		return fmt.Errorf("the interpreter ended with %s, after printing: %s", p.command.ProcessState, last)
	}
	return fmt.Errorf("the interpreter ended with %s", p.command.ProcessState)
}

const (
	pipeBytes    = 64 << 10
	maxLineBytes = 16 << 10
)

// output logs what an interpreter prints, line by line.
type output struct {
	pipe *os.File
	raw  syscall.RawConn
	log  *slog.Logger

	mu      sync.Mutex
	pending []byte // the start of a line
	recent  []string
}

func follow(pipe *os.File, log *slog.Logger) *output {
	raw, _ := pipe.SyscallConn() // it fails only for a nil file
	o := &output{pipe: pipe, raw: raw, log: log, pending: make([]byte, 0, maxLineBytes+pipeBytes)}
	go func() {
		_ = raw.Read(func(fd uintptr) (hasEnded bool) { // until the pipe is closed, at either end
			for {
				if n, err := o.read(fd, false); n <= 0 {
					return !errors.Is(err, syscall.EAGAIN)
				}
			}
		})
	}()
	return o
}

// flush logs all that has been printed so far, since the node may end right after its last event.
// It returns the last few lines since the call before.
func (o *output) flush() (lastWords string) {
	_ = o.raw.Control(func(fd uintptr) { _, _ = o.read(fd, true) }) // a closed pipe has nothing more
	o.mu.Lock()
	defer o.mu.Unlock()
	lastWords, o.recent = strings.Join(o.recent, " "), nil
	return lastWords
}

// read never blocks.
func (o *output) read(fd uintptr, withUnfinishedLine bool) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := syscall.Read(int(fd), o.pending[len(o.pending):cap(o.pending)])
	text := o.pending[:len(o.pending)+max(n, 0)]
	end := bytes.LastIndexByte(text, '\n') + 1
	if withUnfinishedLine || len(text)-end > maxLineBytes {
		end = len(text)
	}
	for line := range bytes.Lines(text[:end]) {
		line := strings.TrimRight(string(line), "\r\n")
		o.log.Info("the script printed", "text", line)
		o.recent = append(o.recent[max(len(o.recent)-2, 0):], line)
	}
	o.pending = append(o.pending[:0], text[end:]...)
	return n, err
}
