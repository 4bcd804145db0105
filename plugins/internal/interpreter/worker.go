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
	check    byte = 'C'
	load     byte = 'L'
	done     byte = 'O'
	failed   byte = 'E'
	question byte = 'Q'
)

// Hosts keep their reasons and questions well below this.
const maxShortBytes = 1 << 16

// SnippetError is what a host says of the snippet. Its interpreter can go on.
type SnippetError string

func (e SnippetError) Error() string { return string(e) }

// worker talks to one interpreter, for one goroutine at a time.
type worker struct {
	*process
	writer        *bufio.Writer
	reader        *bufio.Reader
	maxReplyBytes int
	answer        func(question string) (string, error)
}

// call stops the interpreter after any error that is not the snippet's own.
func (w *worker) call(ctx context.Context, kind byte, content []byte, timeout time.Duration) ([]byte, error) {
	defer context.AfterFunc(ctx, w.kill)()
	reply, err := w.exchange(kind, content, time.Now().Add(timeout))
	if _, isSnippets := errors.AsType[SnippetError](err); err == nil || isSnippets {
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
	for {
		if err := w.send(kind, content); err != nil {
			return nil, err
		}
		replied, reply, err := w.receive()
		switch {
		case err != nil:
			return nil, err
		case replied == done:
			return reply, nil
		case replied == failed:
			return nil, SnippetError(reply)
		}
		answer, err := w.answer(string(reply))
		kind, content = done, []byte(answer)
		if err != nil {
			kind, content = failed, []byte(err.Error())
		}
	}
}

func (w *worker) send(kind byte, content []byte) error {
	_, _ = w.writer.Write(binary.BigEndian.AppendUint32(append(w.writer.AvailableBuffer(), kind), uint32(len(content))))
	_, _ = w.writer.Write(content) // Flush repeats their errors
	return w.writer.Flush()
}

func (w *worker) receive() (kind byte, content []byte, err error) {
	var header [5]byte
	if _, err := io.ReadFull(w.reader, header[:]); err != nil {
		return 0, nil, err
	}
	kind, size := header[0], int(binary.BigEndian.Uint32(header[1:]))
	isShortKind := kind == failed || kind == question && w.answer != nil
	if kind == done && size > w.maxReplyBytes {
		return 0, nil, script.TooLarge(w.maxReplyBytes)
	} else if kind != done && (!isShortKind || size > maxShortBytes) {
		return 0, nil, errors.New("the snippet wrote to the file descriptor of the replies")
	}
	content = make([]byte, size)
	_, err = io.ReadFull(w.reader, content)
	return kind, content, err
}
