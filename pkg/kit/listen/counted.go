package listen

import (
	"fmt"
	"io"
	"slices"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

const (
	excerptBytes   = 200
	firstReadBytes = 16 << 10
)

// ReadCounted reads an event whose length the sender has announced. One past the limit is passed over, and becomes a failure with its start.
func ReadCounted(input io.Reader, length int64, limit int, limitName string) (codec.Record, error) {
	if length <= int64(limit) {
		data, err := readBytes(input, int(length))
		return codec.Record{Data: data}, err
	}
	// To refuse it would only bring it again, for ever.
	start, err := readBytes(input, min(limit, excerptBytes))
	if err == nil {
		_, err = io.CopyN(io.Discard, input, length-int64(len(start)))
	}
	tooLong := fmt.Errorf("an event is longer than the limit of %d bytes (%s)", limit, limitName)
	return codec.Record{Data: start, Failure: event.SourceFailure, Err: tooLong}, err
}

// readBytes takes memory as the bytes arrive, and not on the sender's word.
func readBytes(input io.Reader, length int) (data []byte, err error) {
	for len(data) < length && err == nil {
		read := len(data)
		more := min(length-read, max(read, firstReadBytes))
		data = slices.Grow(data, more)[:read+more]
		_, err = io.ReadFull(input, data[read:])
	}
	return data, err
}
