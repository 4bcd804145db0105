// Package node holds the four contracts that a node can fulfil, and what is done once around
// every node: the common options, failure tags, panics, limits and metrics.
//
// A node is a settings struct and a constructor, joined by [DefineSource], [DefineFilter],
// [DefineReducer] or [DefineSink]. A constructor only checks and compiles, because validate calls
// it too: files and connections are opened when the node runs.
package node

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/numastash/numastash/pkg/event"
)

// Source reads from somewhere.
type Source interface {
	// Read sends to out until the input is exhausted or ctx ends. An error ends the source;
	// one bad input is reported with [Output.Fail] instead.
	Read(ctx context.Context, out *Output) error
}

// Resumable is a source that keeps its position in a checkpoint, and splits its work by [Output.Shard].
// It moves that position only in the callbacks of [Output.AfterAck] and [Input].Acked.
type Resumable interface {
	Source
	// Origin says what is read. A checkpoint of another origin is refused.
	Origin() string
	// Restore takes what Position once gave. It is called before Read, if there is a checkpoint.
	Restore(position json.RawMessage) error
	// Position is never called during one of those callbacks.
	Position() (json.RawMessage, error)
}

// Partitioned is a source whose origin has parts that are each in order, and so need a watermark each: see [Share].
// Unless it is [Sharded], its replicas share out the parts through the origin, as Kafka's do, and all of them read.
type Partitioned interface {
	Source
	// Partitions returns those that this replica reads now, and how many there are. It must be quick.
	Partitions() (active []int32, total int32)
}

// Sharded is a source that keeps no checkpoint, and that some settings let split its work by [Output.Shard].
type Sharded interface {
	// CheckShards says why there cannot be more than one shard, or returns nil.
	CheckShards() error
}

// Bounded is a source that some settings, such as an END, make a batch by default.
type Bounded interface {
	IsBounded() bool
}

// Connector is a source, filter or sink that validate --connect can try.
type Connector interface {
	// Connect checks once, and changing nothing, that the node could do its work.
	Connect(ctx context.Context) error
}

// Filter changes events. It is called from many goroutines at once.
type Filter interface {
	// Apply works on an event in place. It may drop the event, or derive others that go on
	// in its place. After an error the event itself goes on, with the node's failure tag.
	Apply(ctx context.Context, e *event.Event) error
}

// FilterFunc is a [Filter] without state of its own.
type FilterFunc func(ctx context.Context, e *event.Event) error

// Apply calls f.
func (f FilterFunc) Apply(ctx context.Context, e *event.Event) error {
	return f(ctx, e)
}

// Waiter is a filter that may wait for something, such as a server. Any other is given no
// more events at once than there are cores, so that its timeouts measure its own work.
type Waiter interface {
	Waits() bool
}

// Labeller is a filter that gives labels for edges to choose by. validate refuses one that no edge takes.
type Labeller interface {
	Labels() []string
}

// Tagger is a filter that gives tags of its own, beside its failure tag and its labels. validate refuses an edge for a tag that nothing gives.
type Tagger interface {
	Tags() Tags
}

// Masker is a filter that hides fields, as package masking does. Its errors must not quote the event. An input that it fails on, or that a
// parser has failed on before it, leaves the vertex sealed. The vertex's other steps then log nothing that could come from an event.
type Masker interface {
	// SealKey returns nil if the filter has no key.
	SealKey() SealKey
}

// SealKey gives the key that events are sealed with. It fails only when ctx ends or a [RetryBudget] ends the run.
type SealKey func(ctx context.Context) ([]byte, error)

// Copier is a filter that can save work if it knows which fields no output will keep.
type Copier interface {
	// Discards is called at start-up for each field that REMOVE_FIELD names and no other common option reads.
	// If it returns true, the filter removes the field itself, and what it then puts in that place stays.
	Discards(field event.Ref) bool
}

// ErrSkip is what a filter returns for an event that is none of its business. That is no
// failure, and no success either: ADD_FIELD and the like are not applied.
var ErrSkip = errors.New("skipped")

// ErrUnparsed is the failure of a filter that has no answer for an event that is [event.Event.Unparsed].
var ErrUnparsed = errors.New("the source could not read this event as JSON")

// ErrNotHere is wrapped by a constructor's error for something that this machine lacks and a pod may
// have, such as an interpreter. It stops the node, but to validate it is only a note.
var ErrNotHere = errors.New("not available here")

// Reducer folds each window's events into results, whatever the kind of window. Several windows
// may be at work at once, but one goroutine at a time calls an accumulator.
// A node that needs all of a window's events at once is a [TableReducer]: see [Holding].
type Reducer interface {
	// NewAccumulator returns the empty state of one window for one set of keys.
	NewAccumulator(room *MemoryBudget) Accumulator
}

// Accumulator is one window's state. It keeps nothing of an event but copies of its strings.
// Events come in any order: where the order matters, it is that of [Arrival.Compare].
type Accumulator interface {
	// Add changes nothing if it fails. The event then goes on, with the node's failure tag.
	Add(ctx context.Context, e *event.Event, at Arrival) error
	// Merge takes in another of the same reducer's accumulators, when two sessions meet.
	Merge(other Accumulator)
	// Close emits the window's results.
	Close(ctx context.Context, out *Results) error
}

// TableReducer makes results of a whole window. It is called from many goroutines at once.
type TableReducer interface {
	// Reduce gets a window's events in order. After an error they all go on, with the node's failure tag.
	Reduce(ctx context.Context, table *Table, out *Results) error
}

// Sink stores events. It gets one batch at a time. If it is an [io.Closer], it is closed at the end.
type Sink interface {
	// Write returns when the batch is durable, but for the events that it has marked with
	// [Delivery.Reject] or [Delivery.Retry]. An error retries all that were not rejected.
	Write(ctx context.Context, batch *Delivery) error
}

// Starter is a sink with work of its own between batches. Start is called once, before any
// Write and also if none comes, and must not block.
type Starter interface {
	Start()
}
