package harness

import (
	"bytes"
	"io"
)

// lineWriter passes on whole lines, so that two processes' output does not mix within one.
type lineWriter struct {
	to      io.Writer // nil discards
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	if w.to == nil {
		return len(p), nil
	}
	end := bytes.LastIndexByte(p, '\n') + 1
	var err error
	if end > 0 {
		_, err = w.to.Write(append(w.pending, p[:end]...))
		w.pending = w.pending[:0]
	}
	w.pending = append(w.pending, p[end:]...)
	return len(p), err
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		_, _ = w.to.Write(w.pending) // the process has ended, so nothing could act on an error
	}
}
