package node

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Batch is what one read of a source gave.
type Batch struct {
	Messages []event.Message
	// Ack says that every message has been stored, or dropped on purpose.
	Ack func()
}

// Feed is a source as a vertex. The source pushes from a goroutine of its own, which the
// first Read starts; Numaflow pulls. One goroutine at a time may read, and any may acknowledge.
type Feed struct {
	source Source
	output *Output

	start    sync.Once
	stopped  context.Context
	stop     context.CancelFunc
	chunks   chan *chunk
	closed   chan struct{}
	err      error // the source's; set before chunks is closed
	current  *chunk
	unread   []event.Message
	ackMutex sync.Mutex
	unacked  []*chunk // in the order of reading
}

// chunk is messages that the source sent together.
type chunk struct {
	messages []event.Message
	waiting  int
	afterAck func()
}

// NewFeed makes a source.
func (h *Host) NewFeed(d *Definition) (*Feed, error) {
	scope := h.Variables.Scope(d.Name)
	return build(h, scope, func(setup *Setup) *Feed {
		source, common := d.newSource(scope, setup), config.Load[sourceSettings](scope)
		scope.Report(errors.Join(common.check(), h.checkState(d)))
		return newFeed(source, setup.newOutput(d, common))
	})
}

// checkState has the user accept that a source starts over with its pod, as no checkpoints are kept.
func (h *Host) checkState(d *Definition) error {
	switch url := h.Variables.Get("STATE_URL"); {
	case url != "" && url != "none":
		return errors.New("STATE_URL: no store for checkpoints is supported; the only value is none")
	case url == "" && h.InCluster && !d.ReadsStdin:
		return errors.New("STATE_URL: this source reads its input again whenever its pod restarts; set STATE_URL=none to accept that")
	default:
		return nil
	}
}

// NewLineFeed makes the input of --local: each line of standard input is a payload.
func (h *Host) NewLineFeed() *Feed {
	setup, _ := h.newSetup() // the node that is fed reports the wrong settings
	return newFeed(Stdin(setup), setup.newOutput(&Definition{Info: Info{Name: "stdin"}}, sourceSettings{Codec: codec.Lines}))
}

func newFeed(source Source, output *Output) *Feed {
	f := &Feed{source: source, output: output, chunks: make(chan *chunk, 2), closed: make(chan struct{})}
	f.stopped, f.stop = context.WithCancel(context.Background())
	output.feed = f
	return f
}

func (f *Feed) run() {
	defer close(f.chunks)
	err := func() (err error) {
		defer catchPanic(&err)
		return f.source.Read(f.stopped, f.output)
	}()
	if f.output.flush(nil) == nil && f.stopped.Err() == nil {
		f.err = f.output.variables.RedactError(err)
	}
}

// push waits for room even after Stop, so that what was read is delivered.
func (f *Feed) push(c *chunk) error {
	f.ackMutex.Lock()
	f.unacked = append(f.unacked, c)
	f.ackMutex.Unlock()
	if len(c.messages) == 0 {
		f.ack(c, 0)
		return nil
	}
	select {
	case f.chunks <- c:
		return nil
	case <-f.closed:
		return context.Canceled
	}
}

// Read returns up to count messages, or none after the timeout. It returns [io.EOF] at the end.
func (f *Feed) Read(ctx context.Context, count int, timeout time.Duration) (Batch, error) {
	f.start.Do(func() { go f.run() })
	if len(f.unread) == 0 {
		if err := f.await(ctx, timeout); err != nil || len(f.unread) == 0 {
			return Batch{}, err
		}
	}
	c, n := f.current, min(count, len(f.unread))
	messages := f.unread[:n:n]
	f.unread = f.unread[n:]
	return Batch{Messages: messages, Ack: func() { f.ack(c, n) }}, nil
}

func (f *Feed) await(ctx context.Context, timeout time.Duration) error {
	var expired <-chan time.Time
	if len(f.chunks) == 0 {
		expired = time.After(timeout)
	}
	select {
	case c, open := <-f.chunks:
		if !open {
			return cmp.Or(f.err, io.EOF)
		}
		f.current, f.unread, c.messages = c, c.messages, nil
		return nil
	case <-expired:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ack tells the source only of the prefix without gaps.
func (f *Feed) ack(c *chunk, count int) {
	f.ackMutex.Lock()
	defer f.ackMutex.Unlock()
	for c.waiting -= count; len(f.unacked) > 0 && f.unacked[0].waiting == 0; f.unacked = f.unacked[1:] {
		if afterAck := f.unacked[0].afterAck; afterAck != nil {
			afterAck()
		}
	}
}

// Stop asks the source to end. Read still gives what the source has already read.
func (f *Feed) Stop() {
	f.stop()
}

// Close abandons the source.
func (f *Feed) Close() error {
	f.stop()
	close(f.closed)
	return nil
}
