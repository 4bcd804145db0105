package codec

import (
	"encoding/base64"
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
	// Held is the lines before Offset that belong to no record yet. See [Format].Holds.
	Held Held `json:"held,omitempty"`
}

// Held is stored in base64, since a line may be split within a character.
type Held string

// MarshalText is for checkpoints.
func (h Held) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(h)), nil
}

// UnmarshalText is for checkpoints.
func (h *Held) UnmarshalText(text []byte) error {
	lines, err := base64.StdEncoding.AppendDecode(nil, text)
	*h = Held(lines)
	return err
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
	// Path is where the input lies, for a codec that reads something from that.
	Path string
	// HandOver is set for an input that goes on in another, as a rotated log does. A codec that
	// [Format].Holds calls it with the position at the end, in place of yielding what is unfinished.
	HandOver func(end Position)
	// Format, if it has a Split, overrides the codec.
	Format Format
	// NewBuffer, if set, gives empty buffers to a format that KeepsNothing. When it is called, the earlier ones have given all their records.
	NewBuffer func(bytes int) []byte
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
