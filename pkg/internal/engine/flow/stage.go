// Package flow moves batches of messages through a graph of stages in one process: in order
// along each path, with back pressure, and acknowledged at the source only when every sink
// has acknowledged. Both run and --local stand on it.
package flow

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Source is a [node.Feed], or something that acts as one.
type Source interface {
	// Read returns up to count messages, none after the timeout, and io.EOF at the end.
	Read(ctx context.Context, count int, timeout time.Duration) (node.Batch, error)
	// Stop makes Read end soon. It may be called during a Read.
	Stop()
}

// Mapper is a [node.Mapper], or something that acts as one.
type Mapper interface {
	Map(ctx context.Context, batch []event.Message) (out []event.Message, dropped int, err error)
}

// recycler is a [Mapper] that returns a slice of its own for each batch, and takes it back.
type recycler interface {
	Recycle(out []event.Message)
}

// Sink is a [node.Writer], or something that acts as one.
type Sink interface {
	Write(ctx context.Context, batch []event.Message) ([]node.Result, error)
}

// Observer follows single messages through a stage, whose BatchSize must be 1. Its calls never overlap.
type Observer interface {
	// Enter is called before a map or reducer takes a message, and Exit when all that came of it has left.
	// A message for which Enter returns false is dropped.
	Enter(m *event.Message) bool
	Exit()
	// Emit is called before an output meets the edges, and done after. It may give m a copy of its payload.
	Emit(m *event.Message) (done func())
}

// Stage is one container's work. It has exactly one of Source, Mapper, Reducer and Sink.
type Stage struct {
	Name    string
	Source  Source
	Mapper  Mapper
	Reducer *Reducer
	Sink    Sink
	// Timing matters for a source that feeds a reducer.
	Timing Timing

	Edges []Edge
	// Watch, if set, is notified of each message that an edge takes, in order for each edge.
	Watch    func(edge int, m event.Message)
	Observer Observer
	// Tap, if set, sees each batch that goes on to another stage, and must keep no part of it.
	Tap func(to *Stage, batch []event.Message)
	// Log, if set, is notified of outputs that no edge takes.
	Log *slog.Logger
	// FirstEdgeOnly gives a message to the first edge that takes it, not to each.
	FirstEdgeOnly bool
	// Fallback and OnSuccess are a sink's further sinks.
	Fallback, OnSuccess *Stage
	Retry               Retry

	BatchSize   int
	ReadTimeout time.Duration
	// BufferLength is how many waiting messages make the stage full.
	BufferLength int

	queue                                                queue
	in, out, failed, dropped, unrouted, unreadable, late atomic.Int64
}

// Numaflow's defaults.
const (
	DefaultBatchSize    = 500
	DefaultBufferLength = 24_000
)

// Edge leads to another stage.
type Edge struct {
	To *Stage
	// Takes tests a message's tags; nil takes all.
	Takes func(tags []string) bool
	// DiscardWhenFull drops what finds the next stage full, in place of waiting.
	DiscardWhenFull bool

	closesCycle, leadsToReducer bool
}

// Counts is what a stage has done so far.
type Counts struct {
	In, Out int64
	// Failed counts outputs with a failure tag; for a sink, the messages that it gave up on.
	Failed int64
	// Dropped counts inputs without an output, and what a full buffer or a retry strategy discarded.
	Dropped int64
	// Unrouted counts outputs that no edge took.
	Unrouted int64
	// Unreadable counts a source's reports of input that it could not read.
	Unreadable int64
	// Late counts the events that were older than a reducer's watermark.
	Late int64
}

// Plus returns the sums.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.In + d.In, c.Out + d.Out, c.Failed + d.Failed, c.Dropped + d.Dropped, c.Unrouted + d.Unrouted, c.Unreadable + d.Unreadable, c.Late + d.Late}
}

// Counts may be called while the stage runs.
func (s *Stage) Counts() Counts {
	return Counts{s.in.Load(), s.out.Load(), s.failed.Load(), s.dropped.Load(), s.unrouted.Load(), s.unreadable.Load(), s.late.Load()}
}

// Waiting is how many messages are in the stage's buffer. It may be called while the stage runs.
func (s *Stage) Waiting() int {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	return s.queue.messages
}

func (s *Stage) tap(to *Stage, batch []event.Message) {
	if s.Tap != nil && len(batch) > 0 {
		s.Tap(to, batch)
	}
}
