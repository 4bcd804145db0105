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
	asks          bool // it has asked a question before, and would wait for nothing while answers gather
}

// Outcome is the answer for one input. An error of the timeout is [os.ErrDeadlineExceeded].
type Outcome struct {
	Output []byte
	Err    error
}

// fewAnswers are awaited one by one, since to let them gather would take longer than they do.
const fewAnswers = 8

// call sends one frame, and appends an outcome for each of its inputs. After any error
// that is not the snippet's own, it stops the interpreter and leaves the further inputs undone.
func (w *worker) call(ctx context.Context, kind byte, inputs [][]byte, timeout time.Duration, outcomes []Outcome) []Outcome {
	defer context.AfterFunc(ctx, w.kill)()
	earlier := len(outcomes)
	err := w.send(kind, inputs, time.Now().Add(timeout))
	for left := len(inputs); left > 0 && err == nil; left-- {
		var output []byte
		output, err = w.awaitAnswer(time.Now().Add(timeout), left > fewAnswers)
		if _, isSnippets := errors.AsType[SnippetError](err); err == nil || isSnippets {
			outcomes, err = append(outcomes, Outcome{output, err}), nil
		}
	}
	if err == nil {
		w.output.flush()
		return outcomes
	}
	if _, isPipes := errors.AsType[*os.PathError](err); (isPipes || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) && !os.IsTimeout(err) {
		err = w.explainEnd(len(outcomes) > earlier)
	}
	w.stop()
	return append(outcomes, Outcome{Err: err})
}

func (w *worker) awaitAnswer(deadline time.Time, gathers bool) ([]byte, error) {
	for w.replies.deadline = deadline; ; {
		w.replies.gathers = gathers && !w.asks
		replied, reply, err := w.receive()
		switch {
		case err != nil:
			return nil, err
		case replied == done:
			return reply, nil
		case replied == failed:
			return nil, SnippetError(reply)
		}
		w.asks = true
		kind := done
		answer, err := w.answer(string(reply))
		if err != nil {
			kind, answer = failed, err.Error()
		}
		if err := w.send(kind, [][]byte{[]byte(answer)}, deadline); err != nil {
			return nil, err
		}
	}
}

// send writes a frame whose content is the parts, one after another.
func (w *worker) send(kind byte, parts [][]byte, deadline time.Time) error {
	if err := w.requests.SetWriteDeadline(deadline); err != nil {
		return err
	}
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	_, _ = w.writer.Write(binary.BigEndian.AppendUint32(append(w.writer.AvailableBuffer(), kind), uint32(size)))
	for _, part := range parts {
		_, _ = w.writer.Write(part) // Flush repeats their errors
	}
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
		// The interpreter may be far into the next inputs, which would run again if it were stopped.
		w.replies.gathers = false
		_, err = w.reader.Discard(size)
		return failed, []byte(script.TooLarge(w.maxReplyBytes).Error()), err
	} else if kind != done && (!isShortKind || size > maxShortBytes) {
		return 0, nil, errors.New("the snippet wrote to the file descriptor of the replies")
	}
	content = make([]byte, size)
	w.replies.gathers = false // the rest of a long answer waits for room in the pipe
	_, err = io.ReadFull(w.reader, content)
	return kind, content, err
}
