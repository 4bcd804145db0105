package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/numastash/numastash/pkg/event"
)

// Window is the unread part of an input. It never moves or overwrites a byte that a record
// may still need, so records are slices of it. A codec only reads its fields.
type Window struct {
	Data   []byte // what has been read and not yet taken
	Offset int    // of Data in the input
	Limit  int    // on a record's length
	// Ends, if set, is the bytes of which each ends a line, in place of the line feed.
	Ends string

	input      io.Reader
	newBuffer  func(bytes int) []byte // may be nil
	limitName  string
	firstChunk int
	chunk      int
	hasHoles   bool  // NULs before a record are none of it
	last       byte  // the last that was read
	err        error // why there is no more
}

const (
	firstChunkBytes      = 4 << 10 // many inputs are small
	chunkBytes           = 128 << 10
	connectionChunkBytes = 32 << 10
	excerptBytes         = 200
)

// More reads on, and reports whether it got anything.
func (w *Window) More() bool {
	for w.err == nil {
		if len(w.Data) == cap(w.Data) {
			size := max(w.chunk, 2*len(w.Data))
			if w.Data == nil {
				size = w.firstChunk
			}
			w.Data = append(w.emptyBuffer(min(size, max(w.Limit, len(w.Data))+w.chunk)), w.Data...)
		}
		n, err := w.input.Read(w.Data[len(w.Data):cap(w.Data)])
		if n > 0 { // an error beside it comes again, when a record needs more
			w.Data = w.Data[:len(w.Data)+n]
			w.last = w.Data[len(w.Data)-1]
			return true
		}
		w.err = err
	}
	return false
}

// UseLargeBuffers gives a connection's window the buffers that a file's has.
func (w *Window) UseLargeBuffers() {
	w.chunk = chunkBytes
}

func (w *Window) emptyBuffer(size int) []byte {
	if w.newBuffer != nil && size == w.chunk {
		return w.newBuffer(size)
	}
	return make([]byte, 0, size)
}

// Take removes the first bytes of Data, and returns them.
func (w *Window) Take(n int) []byte {
	taken := w.Data[:n:n]
	w.Data, w.Offset = w.Data[n:], w.Offset+n
	return taken
}

// Failure is the error that ended the input, unless it simply ended.
func (w *Window) Failure() error {
	if w.err == io.EOF { //nolint:errorlint // an error that wraps EOF is a connection that broke
		return nil
	}
	return w.err
}

// IsInterrupted reports whether the input has stopped for now, so that what was read last may be half a record.
func (w *Window) IsInterrupted() bool {
	_, isInterrupted := errors.AsType[*Interrupted](w.err)
	return isInterrupted
}

// MustWait is [Window.IsInterrupted], but that the present end of a quiet input counts as its end.
func (w *Window) MustWait(isQuiet bool) bool {
	return w.IsInterrupted() && (!isQuiet || !errors.Is(w.err, ErrNotYet))
}

// endsInMidLine reports whether the input ends at that offset, and with no line end.
func (w *Window) endsInMidLine(offset int64) bool {
	return w.err != nil && w.Failure() == nil && offset == int64(w.Offset+len(w.Data)) && w.last != '\n' && w.last != '\r'
}

// Has reports whether there is a byte at i, which is at most one past those that were read.
func (w *Window) Has(i int) bool {
	return i < len(w.Data) || w.More()
}

// lineEnd returns where the next line ends, or -1 if that is not within so many bytes.
func (w *Window) lineEnd(within int) int {
	for searched := 0; ; {
		if i := w.indexOfEnd(w.Data[searched : min(len(w.Data)-1, within)+1]); i >= 0 {
			return searched + i
		}
		searched = len(w.Data)
		if searched > within {
			return -1
		}
		if !w.More() {
			return len(w.Data)
		}
	}
}

func (w *Window) indexOfEnd(data []byte) int {
	if w.Ends == "" {
		return bytes.IndexByte(data, '\n')
	}
	first := -1
	for _, end := range []byte(w.Ends) { // many times faster than IndexAny
		if i := bytes.IndexByte(data, end); i >= 0 {
			first, data = i, data[:i]
		}
	}
	return first
}

// NextLine takes a line as a record, which has no data if the line is empty.
func (w *Window) NextLine(form Form) (r Record) {
	w.takeLine(&r, form)
	return r
}

// takeLine fills an empty record where it lies. To copy one that was just written stalls the processor.
func (w *Window) takeLine(r *Record, form Form) {
	end := w.lineEnd(w.Limit + len("\r"))
	if end < 0 {
		*r = w.TooLong(w.Data)
		w.skipLine()
		return
	}
	cutShort := end == len(w.Data) && w.Failure() != nil
	line := w.Take(min(end+1, len(w.Data)))[:end:end]
	if end > 0 && line[end-1] == '\r' {
		line = line[:end-1]
	}
	switch {
	case len(line) > w.Limit:
		*r = w.TooLong(line)
	case cutShort:
		// Half a line must not pass for a whole one: it goes with the error.
		w.err = &CutShort{Rest: line, Err: w.err}
	default:
		r.Data, r.Form = line, form
	}
}

func (w *Window) skipLine() {
	for w.Has(0) {
		if i := w.indexOfEnd(w.Data); i >= 0 {
			w.Take(i + 1)
			return
		}
		w.Take(len(w.Data))
	}
}

// CutShort is the error of an input that failed in the middle of a record.
type CutShort struct {
	Rest []byte // what had been read of that record
	Err  error
}

func (c *CutShort) Error() string { return c.Err.Error() }
func (c *CutShort) Unwrap() error { return c.Err }

// TooLong returns the failure that stands for a record over the limit.
func (w *Window) TooLong(record []byte) Record {
	return Record{
		Data:    bytes.Clone(record[:min(len(record), w.Limit, excerptBytes)]),
		Failure: event.SourceFailure,
		Err:     errors.New("a record is longer than " + w.DescribeLimit()),
	}
}

// DescribeLimit names the limit and its variable, for an error.
func (w *Window) DescribeLimit() string {
	return fmt.Sprintf("the limit of %d bytes (%s)", w.Limit, w.limitName)
}

// AcceptLoneCRs makes CR end the lines of an input that has no LF, as on an old Mac. It is called before the first line is read.
func (w *Window) AcceptLoneCRs() {
	if w.Offset <= len(utf8BOM) && w.Has(0) && w.lineEnd(w.Limit) == len(w.Data) && w.Failure() == nil {
		w.Data = bytes.ReplaceAll(w.Data, []byte("\r"), []byte("\n"))
	}
}

func isBlankLine(line []byte) bool {
	for _, c := range line {
		if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// All returns an input that is no text, and so has nothing to show of itself in a failure.
func (w *Window) All() ([]byte, error) {
	for w.More() {
		if len(w.Data) > w.Limit {
			return nil, w.TooLong(nil).Err
		}
	}
	return w.Data, w.Failure()
}

// SkipTo passes over all before an offset.
func (w *Window) SkipTo(offset int) {
	for w.Offset < offset && w.Has(0) {
		w.Take(min(offset-w.Offset, len(w.Data)))
	}
}

func (w *Window) whole(form Form, yield func(Record) error) error {
	for w.More() {
		if len(w.Data) > w.Limit {
			return yield(w.TooLong(w.Data))
		}
	}
	switch {
	case w.Failure() != nil:
		return &CutShort{Rest: w.Data, Err: w.err}
	case len(w.Data) == 0:
		return nil
	default:
		return yield(Record{Data: w.Take(len(w.Data)), Form: form})
	}
}
