package interpreter

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/numastash/numastash/plugins/internal/script"
)

// The kinds of frame.
const (
	check      byte = 'C'
	load       byte = 'L'
	runOnText  byte = 'T'
	runOnBytes byte = 'B'
	done       byte = 'O'
	failed     byte = 'E'
)

// Hosts cut their reasons well below this.
const maxReasonBytes = 1 << 16

// snippetError is what a host says of the snippet. Its interpreter can go on.
type snippetError string

func (e snippetError) Error() string { return string(e) }

// worker talks to one interpreter, for one goroutine at a time.
type worker struct {
	*process
	writer        *bufio.Writer
	reader        *bufio.Reader
	maxReplyBytes int
}

// call stops the interpreter after any error that is not the snippet's own.
func (w *worker) call(ctx context.Context, kind byte, content []byte, timeout time.Duration) ([]byte, error) {
	defer context.AfterFunc(ctx, w.kill)()
	reply, err := w.exchange(kind, content, time.Now().Add(timeout))
	if _, isSnippets := errors.AsType[snippetError](err); err == nil || isSnippets {
		w.output.flush()
		return reply, err
	}
	if _, isPipes := errors.AsType[*os.PathError](err); (isPipes || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) && !os.IsTimeout(err) {
		return nil, w.explainEnd()
	}
	w.stop()
	return nil, err
}

func (w *worker) exchange(kind byte, content []byte, deadline time.Time) ([]byte, error) {
	if err := errors.Join(w.requests.SetWriteDeadline(deadline), w.replies.SetReadDeadline(deadline)); err != nil {
		return nil, err
	}
	_, _ = w.writer.Write(binary.BigEndian.AppendUint32(append(w.writer.AvailableBuffer(), kind), uint32(len(content))))
	_, _ = w.writer.Write(content) // Flush repeats their errors
	if err := w.writer.Flush(); err != nil {
		return nil, err
	}
	var header [5]byte
	if _, err := io.ReadFull(w.reader, header[:]); err != nil {
		return nil, err
	}
	kind, size := header[0], int(binary.BigEndian.Uint32(header[1:]))
	if kind == done && size > w.maxReplyBytes {
		return nil, script.TooLarge(w.maxReplyBytes)
	} else if kind != done && (kind != failed || size > maxReasonBytes) {
		return nil, errors.New("the snippet wrote to the file descriptor of the replies")
	}
	reply := make([]byte, size)
	if _, err := io.ReadFull(w.reader, reply); err != nil {
		return nil, err
	}
	if kind == failed {
		return nil, snippetError(reply)
	}
	return reply, nil
}

// Starting may include a compiler, or heavy imports.
const startTimeout = 2 * time.Minute

// pool starts workers as they are needed, and replaces those that end.
type pool struct {
	*script.Pool[worker]
	launch *launch
}

func (p *pool) start(ctx context.Context, kind byte) (*worker, error) {
	w, err := p.launch.start()
	if err != nil {
		return nil, err
	}
	if _, err = w.call(ctx, kind, p.launch.source, startTimeout); err == nil {
		return w, nil
	}
	w.stop()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("it did not start within %s", startTimeout)
	}
	return nil, err
}

// call runs the snippet. The timeout leaves out the wait for a worker.
func (p *pool) call(ctx context.Context, kind byte, input []byte, timeout time.Duration) (output []byte, err error) {
	if err := p.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.Release(1)
	w := p.Take()
	if w == nil {
		if w, err = p.start(ctx, load); err != nil {
			return nil, fmt.Errorf("cannot start another interpreter: %w", err)
		}
	}
	defer p.Put(w)
	return w.call(ctx, kind, input, timeout)
}
