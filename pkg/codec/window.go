package codec

import (
	"bytes"
	"fmt"
	"io"
)

// window is the unread part of an input. It reads into fresh memory and never moves or
// overwrites a byte, so records are slices of it.
type window struct {
	input      io.Reader
	limit      int
	firstChunk int
	hasHoles   bool // NULs before a record are none of it
	data       []byte
	taken      int   // the bytes before data
	last       byte  // the last that was read
	err        error // why there is no more
}

const (
	firstChunkBytes = 4 << 10 // many inputs are small
	chunkBytes      = 128 << 10
	excerptBytes    = 200
)

// more reads on, and reports whether it got anything.
func (w *window) more() bool {
	for w.err == nil {
		if len(w.data) == cap(w.data) {
			size := max(chunkBytes, 2*len(w.data))
			if w.data == nil {
				size = w.firstChunk
			}
			w.data = append(make([]byte, 0, min(size, max(w.limit, len(w.data))+chunkBytes)), w.data...)
		}
		n, err := w.input.Read(w.data[len(w.data):cap(w.data)])
		if n > 0 { // an error beside it comes again, when a record needs more
			w.data = w.data[:len(w.data)+n]
			w.last = w.data[len(w.data)-1]
			return true
		}
		w.err = err
	}
	return false
}

func (w *window) take(n int) []byte {
	taken := w.data[:n:n]
	w.data, w.taken = w.data[n:], w.taken+n
	return taken
}

// failure is the error that ended the input, unless it simply ended.
func (w *window) failure() error {
	if w.err == io.EOF { //nolint:errorlint // an error that wraps EOF is a connection that broke
		return nil
	}
	return w.err
}

// endsInMidLine reports whether the input ends at that offset, and with no line end.
func (w *window) endsInMidLine(offset int64) bool {
	return w.err != nil && w.failure() == nil && offset == int64(w.taken+len(w.data)) && w.last != '\n' && w.last != '\r'
}

// has reports whether there is a byte at i, which is at most one past those that were read.
func (w *window) has(i int) bool {
	return i < len(w.data) || w.more()
}

// lineEnd returns where the next line ends, or -1 if that is not within so many bytes.
func (w *window) lineEnd(within int) int {
	for searched := 0; ; {
		if i := bytes.IndexByte(w.data[searched:min(len(w.data)-1, within)+1], '\n'); i >= 0 {
			return searched + i
		}
		if searched = len(w.data); searched > within {
			return -1
		}
		if !w.more() {
			return len(w.data)
		}
	}
}

// nextLine takes a line as a record, which has no data if the line is empty.
func (w *window) nextLine(form Form) Record {
	end := w.lineEnd(w.limit + len("\r"))
	if end < 0 {
		tooLong := w.tooLong(w.data)
		w.skipLine()
		return tooLong
	}
	cutShort := end == len(w.data) && w.failure() != nil
	line := bytes.TrimSuffix(w.take(min(end+1, len(w.data)))[:end:end], []byte("\r"))
	switch {
	case len(line) > w.limit:
		return w.tooLong(line)
	case cutShort:
		// Half a line must not pass for a whole one: it goes with the error.
		w.err = &CutShort{Rest: line, Err: w.err}
		return Record{}
	default:
		return Record{Data: line, Form: form}
	}
}

func (w *window) skipLine() {
	for w.has(0) {
		if i := bytes.IndexByte(w.data, '\n'); i >= 0 {
			w.take(i + 1)
			return
		}
		w.take(len(w.data))
	}
}

// CutShort is the error of an input that failed in the middle of a record.
type CutShort struct {
	Rest []byte // what had been read of that record
	Err  error
}

func (c *CutShort) Error() string { return c.Err.Error() }
func (c *CutShort) Unwrap() error { return c.Err }

func (w *window) tooLong(record []byte) Record {
	return Record{
		Data:    bytes.Clone(record[:min(len(record), w.limit, excerptBytes)]),
		Failure: SourceFailure,
		Err:     fmt.Errorf("a record is longer than the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", w.limit),
	}
}

func (w *window) lines(form Form, yield func(Record) error) error {
	if w.taken <= len(utf8BOM) && w.has(0) && w.lineEnd(w.limit) == len(w.data) && w.failure() == nil {
		// Without any LF, lines end as on an old Mac.
		w.data = bytes.ReplaceAll(w.data, []byte("\r"), []byte("\n"))
	}
	for w.hasRecord() {
		if line := w.nextLine(form); !isBlankLine(line.Data) || line.Failure != "" {
			if err := yield(line); err != nil {
				return err
			}
		}
	}
	return w.failure()
}

func isBlankLine(line []byte) bool {
	for _, c := range line {
		if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// all returns an input that is no text, and so has nothing to show of itself in a failure.
func (w *window) all() ([]byte, error) {
	for w.more() {
		if len(w.data) > w.limit {
			return nil, w.tooLong(nil).Err
		}
	}
	return w.data, w.failure()
}

// skipTo passes over all before an offset.
func (w *window) skipTo(offset int) {
	for w.taken < offset && w.has(0) {
		w.take(min(offset-w.taken, len(w.data)))
	}
}

func (w *window) whole(form Form, yield func(Record) error) error {
	for w.more() {
		if len(w.data) > w.limit {
			return yield(w.tooLong(w.data))
		}
	}
	switch {
	case w.failure() != nil:
		return &CutShort{Rest: w.data, Err: w.err}
	case len(w.data) == 0:
		return nil
	default:
		return yield(Record{Data: w.take(len(w.data)), Form: form})
	}
}
