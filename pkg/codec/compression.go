package codec

import (
	"bufio"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// zstd's own tool asks for a flag beyond this.
const maxZstdWindow = 128 << 20

// compressionOf recognises gzip and zstd by their first bytes.
func compressionOf(input *bufio.Reader) string {
	switch {
	case startsWith(input, "\x1f\x8b"):
		return "gzip"
	case startsWith(input, "\x28\xb5\x2f\xfd"), startsWith(input, "\x50\x2a\x4d\x18"): // the second is pzstd's
		return "zstd"
	default:
		return ""
	}
}

// decompress reads every member or frame.
func decompress(input *bufio.Reader) (content *bufio.Reader, release func(), err error) {
	switch compressionOf(input) {
	case "gzip":
		members, err := gzip.NewReader(input)
		if err != nil {
			return nil, nil, fmt.Errorf("gzip: %w", err)
		}
		return buffered(members, "gzip"), func() {}, nil
	case "zstd":
		frames, err := zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, nil, fmt.Errorf("zstd: %w", err)
		}
		return buffered(frames, "zstd"), frames.Close, nil
	default:
		return input, func() {}, nil
	}
}

func buffered(content io.Reader, format string) *bufio.Reader {
	return bufio.NewReaderSize(&ending{input: &named{content, format}}, readBytes)
}

// named puts a format's name on its errors, which say no more than "unexpected EOF".
type named struct {
	input  io.Reader
	format string
}

func (r *named) Read(p []byte) (int, error) {
	n, err := r.input.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only EOF itself is a clean end
		err = fmt.Errorf("%s: %w", r.format, err)
	}
	return n, err
}

// startsWith waits for no more bytes than it needs, so that a short line on a pipe is not held back.
func startsWith(input *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if head, _ := input.Peek(n); string(head) != magic[:n] {
			return false
		}
	}
	return true
}
