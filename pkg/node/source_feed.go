package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Batch is what one read of a source gave.
type Batch struct {
	Messages  []event.Message
	Partition int32
	// Ack says that every message has been stored, or dropped on purpose. An empty batch has one too.
	Ack func()
	// End is set in a batch without messages. A reader that holds back acknowledgements gets no [io.EOF], but this.
	End End

	owned []event.Message // Messages with its room, if no other batch shares its memory
}

// Recycle takes back Messages, once nobody will read that slice again. A host need not call it.
func (b Batch) Recycle() {
	event.RecycleBatch(b.owned)
}

// Feed is a source as a vertex. The source pushes from a goroutine of its own, which the
// first Read starts; Numaflow pulls. One goroutine at a time may read, and any may acknowledge.
type Feed struct {
	*lifecycle
	source    Source
	traits    *Traits
	output    *Output
	catalog   Catalog
	store     *storeAccess
	inCluster bool
	slots     chan slot // of a listener: an output needs one of these to make events

	firstRead sync.Once
	stopped   context.Context
	stop      context.CancelFunc
	chunks    chan *chunk
	closed    chan struct{}
	ended     chan struct{}
	err       error // the source's; set before chunks is closed
	isClosed  atomic.Bool
	errTaken  atomic.Bool
	current   *chunk
	unread    []event.Message
	ackMutex  sync.Mutex
	unacked   []*chunk // in the order of reading
	holding   bool
	held      []heldCallback
	// unreadMeasures are those of [Output.WatchUnread], under ackMutex.
	unreadMeasures []func() Unread
	// moved says that a callback has run, and so the source's position may be a new one.
	moved atomic.Bool

	backlog    atomic.Int64
	sent       atomic.Int64 // how many chunks have had messages
	inputs     atomic.Int64
	partitions atomic.Pointer[partitions]
	// waitingScratches are the full ones that are not released yet.
	waitingScratches atomic.Int64
}

// chunk is messages that the source sent together.
type chunk struct {
	messages  []event.Message
	length    int
	waiting   int
	partition int32
	afterAck  func()
	input     int64 // counts from 1, where afterAck tells a position in it
	end       End
	scratches []*event.Scratch // which no later chunk uses
	since     time.Time        // when the upstream got the first message
}

// NewFeed makes a source.
func (h *Host) NewFeed(d *Definition) (*Feed, error) {
	scope := h.Variables.Scope(d.Name)
	return build(h, d, scope, func(setup *Setup) *Feed {
		source, common := d.newSource(scope, setup), config.Load[sourceSettings](scope)
		scope.Report(common.complete(d, source, setup.Traits))
		decoder := setup.newDecoder(scope, &common)
		if _, ok := source.(Resumable); ok && setup.State() == nil && h.InCluster && h.Variables.Get("STATE_URL") == "" {
			scope.Report(errors.New("STATE_URL: this source needs a store for its checkpoint; STATE_URL=none accepts that it reads all again whenever its pod restarts"))
		}
		return setup.newFeed(d, source, common, decoder)
	})
}

// NewLineFeed makes the input of --local: each line of standard input is a payload.
func (h *Host) NewLineFeed() *Feed {
	d := &Definition{Info: Info{Name: "stdin"}}
	setup, _ := h.newSetup(d) // the node that is fed reports the wrong settings
	lines := codec.Lines(codec.Payload)
	lines.KeepsNothing = true
	return setup.newFeed(d, Stdin(setup), sourceSettings{Mode: "batch"}, codec.Decoder{Format: lines})
}

func (s *Setup) newFeed(d *Definition, source Source, common sourceSettings, decoder codec.Decoder) *Feed {
	decoder.MaxRecordBytes, decoder.Limits = s.MaxRecordBytes, s.Limits
	if listener := s.Traits.Listener; listener.MaxFrameBytes > 0 {
		decoder.MaxRecordBytes, decoder.FrameLimit = listener.MaxFrameBytes, listener.FrameLimit
	}
	f := &Feed{
		lifecycle: s.lifecycle, traits: s.Traits, source: source, catalog: s.Catalog, store: s.store, inCluster: s.InCluster,
		chunks: make(chan *chunk, 2), closed: make(chan struct{}), ended: make(chan struct{}),
	}
	f.stopped, f.stop = context.WithCancel(context.Background())
	f.backlog.Store(-1)
	f.output, s.backlog = s.newOutput(common, decoder, f), f.MeasureBacklog
	f.output.reporter = s.newReporter(d, cmp.Or(common.ID, d.Name)) // from here on, a scrape may measure the feed
	if d.Listens {
		f.slots = make(chan slot, 2*runtime.GOMAXPROCS(0))
		for range cap(f.slots) {
			f.slots <- slot{event: s.newEvent()}
		}
	}
	return f
}

func (f *Feed) run() {
	defer close(f.ended)
	defer close(f.chunks)
	if f.isIdle() {
		return
	}
	if f.err = f.Start(); f.err != nil {
		return
	}
	read := f.read
	if resumable, ok := f.source.(Resumable); ok && f.store.Store != nil {
		read = (&checkpointer{feed: f, source: resumable}).run
	}
	f.err = f.output.variables.RedactError(read())
}

func (f *Feed) read() error {
	err := guard(func() error { return f.source.Read(f.stopped, f.output) })
	if _, isPanic := errors.AsType[*panicked](err); isPanic {
		f.output.warn("the source has a bug", err) // with its stack
	}
	_ = f.output.flush(nil) // it fails only when nobody reads any more
	if f.stopped.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	if errors.Is(err, io.EOF) { // a server has hung up, which readers would take for the input's end
		return errors.New(err.Error())
	}
	return err
}

var errClosed = fmt.Errorf("the source is closed: %w", context.Canceled)

// push waits for room even after Stop, so that what was read is delivered. It gives up when abandoned is closed.
func (f *Feed) push(c *chunk, abandoned <-chan struct{}) error {
	f.ackMutex.Lock()
	f.unacked = append(f.unacked, c)
	f.ackMutex.Unlock()
	if len(c.messages) == 0 {
		f.ack(c, 0)
		return nil
	}
	select {
	case f.chunks <- c:
		f.sent.Add(1)
		return nil
	case <-abandoned:
		f.withdraw(c)
		return errClosed
	case <-f.closed:
		return errClosed
	}
}

// withdraw keeps a chunk that was never sent from holding up the acknowledgements of others.
func (f *Feed) withdraw(c *chunk) {
	f.ackMutex.Lock()
	c.afterAck = nil
	f.ackMutex.Unlock()
	f.ack(c, c.length)
}

// Read returns up to count messages, or none after the timeout. It returns [io.EOF] at the end.
func (f *Feed) Read(ctx context.Context, count int, timeout time.Duration) (Batch, error) {
	f.firstRead.Do(func() { go f.run() })
	if len(f.unread) == 0 {
		if end, err := f.await(ctx, timeout); len(f.unread) == 0 {
			return Batch{Ack: func() {}, End: end}, err
		}
	}
	c, n := f.current, min(count, len(f.unread))
	batch := Batch{Messages: f.unread[:n:n], Partition: c.partition, Ack: func() { f.ack(c, n) }}
	if n == c.length {
		batch.owned = f.unread
	}
	f.unread = f.unread[n:]
	return batch, nil
}

func (f *Feed) await(ctx context.Context, timeout time.Duration) (End, error) {
	var expired <-chan time.Time
	if len(f.chunks) == 0 {
		expired = time.After(timeout)
	}
	select {
	case c, open := <-f.chunks:
		if !open {
			f.errTaken.Store(true)
			return 0, cmp.Or(f.err, io.EOF)
		}
		f.current, f.unread, c.messages = c, c.messages, nil
		return c.end, nil
	case <-expired:
		return 0, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// ack tells the source only of the prefix without gaps.
func (f *Feed) ack(c *chunk, count int) {
	f.ackMutex.Lock()
	defer f.ackMutex.Unlock()
	c.waiting -= count
	for len(f.unacked) > 0 && f.unacked[0].waiting == 0 {
		f.notify(f.unacked[0])
		f.releaseScratches(f.unacked[0])
		f.unacked = f.unacked[1:]
	}
}

// Stop asks the source to end. Read still gives what the source has already read.
func (f *Feed) Stop() {
	f.stop()
}

// Within a pod's grace period.
const closeTimeout = 12 * time.Second

// Close abandons what is not acknowledged, and waits while the source saves its position.
func (f *Feed) Close() error {
	if f.isClosed.Swap(true) {
		return nil
	}
	f.firstRead.Do(func() { close(f.ended) })
	f.stop()
	close(f.closed)
	select {
	case <-f.ended:
	case <-time.After(closeTimeout):
		return errors.New("the source did not stop in time, so its last position may not be saved")
	}
	f.warnOfAbandoned()
	if f.errTaken.Load() {
		return f.lifecycle.Close()
	}
	return errors.Join(f.err, f.lifecycle.Close())
}
