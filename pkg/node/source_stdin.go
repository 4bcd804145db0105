package node

import (
	"context"
	"io"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/internal/sys/footprint"
)

// Stdin returns the source that reads the host's standard input to its end.
func Stdin(setup *Setup) Source {
	return stdin{setup.Stdin}
}

type stdin struct {
	reader io.Reader
}

func (s stdin) Read(ctx context.Context, out *Output) error {
	footprint.WidenPipe(s.reader)
	_, err := out.Decode(ctx, Input{Name: "standard input", Stream: codec.Stream{Reader: s.reader}})
	return err
}

type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) {
	return f(p)
}

// readUnlessDone gives up a read that waits, as one of a terminal or pipe can without end.
// That read may still fill p, so p must not be used after ctx has ended.
func readUnlessDone(ctx context.Context, reader io.Reader, p []byte) (int, error) {
	if ctx.Done() == nil {
		return reader.Read(p)
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	type result struct {
		n   int
		err error
	}
	done := make(chan result, 1)
	go func() {
		n, err := reader.Read(p)
		done <- result{n, err}
	}()
	select {
	case r := <-done:
		return r.n, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done: // bytes that have left a pipe cannot be read again
		return r.n, r.err
	case <-time.After(lastReadWait):
		return 0, ctx.Err()
	}
}

const lastReadWait = 50 * time.Millisecond
