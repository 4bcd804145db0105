package interpreter

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"syscall"
)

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
