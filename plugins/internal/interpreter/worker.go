package interpreter

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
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
