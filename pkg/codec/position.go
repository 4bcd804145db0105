package codec

import (
	"errors"
	"io"
)

// Position is a place between two records of an input. The zero Position is its start.
type Position struct {
	// Offset counts bytes after decompression and decoding.
	Offset int64 `json:"offset,omitempty"`
	// Restart is the byte of the input itself at which decoding can begin again. It stays behind
	// Offset in compressed or transcoded input and inside a JSON array: those are decoded anew,
	// and the records up to Offset are passed over.
	Restart int64 `json:"restart,omitempty"`
	// Context is what the codec must know at Restart of what came before, such as a header.
	Context string `json:"context,omitempty"`
	// Damaged says that something before it could not be read.
	Damaged bool `json:"damaged,omitempty"`
	// Unended is how many bytes before Offset are a record that only the input's end has ended.
	Unended int64 `json:"unended,omitempty"`
}

// Stream is an input, or the rest of one.
type Stream struct {
	// Reader starts at the byte From.Restart.
	Reader io.Reader
	From   Position
	// Growing says that more may follow the reader's end, so half a record there must wait.
	Growing bool
	// Quiet says that a growing input has not changed for a while. One that is compressed, or
	// read as a whole, is then taken to be complete; until then it is not read at all.
	Quiet bool
	// Unfinished says that a growing input is known not to be complete, however quiet it is.
	Unfinished bool
	// Format, if it has a Split, overrides the codec.
	Format Format
}

// Interrupted is the error of a reader whose input is sound, but cannot be had for now.
// What was cut off is not reported as damage, because it can be read again.
type Interrupted struct {
	Err error
}

func (i *Interrupted) Error() string { return i.Err.Error() }
func (i *Interrupted) Unwrap() error { return i.Err }

// ErrNotYet interrupts a growing input at its present end.
var ErrNotYet = errors.New("the input has no more yet")

// ending is a reader whose end may not be final. It repeats its error, which bufio forgets after a Peek has met it.
type ending struct {
	input io.Reader
	waits bool
	err   error
}

func (e *ending) Read(p []byte) (n int, err error) {
	if e.err == nil {
		if n, e.err = e.input.Read(p); n > 0 {
			return n, nil
		}
	}
	if e.err == io.EOF && e.waits { //nolint:errorlint // only EOF itself is a clean end
		return n, &Interrupted{ErrNotYet}
	}
	return n, e.err
}
