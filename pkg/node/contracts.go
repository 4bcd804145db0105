// Package node holds the four contracts that a node can fulfil, and what is done once around
// every node: the common options, failure tags, panics, limits and metrics.
//
// A node is a settings struct and a constructor, joined by [DefineSource], [DefineFilter],
// [DefineReducer] or [DefineSink]. A constructor only checks and compiles, because validate calls
// it too: files and connections are opened when the node runs.
//
// The files are named for the kind of node that they serve. For each kind there is the API that a node
// calls ([Output], [Step], [Results], [Delivery]) and the vertex that a host drives ([Feed], [Mapper], [Reduction], [Writer]).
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
	// Origin names what is read. A checkpoint with another name is refused.
	Origin() string
	// Restore takes what Position once gave. It is called before Read, if there is a checkpoint.
	Restore(position json.RawMessage) error
	// Position is never called during one of those callbacks.
	Position() (json.RawMessage, error)
}

// Filter changes events. It is called from many goroutines at once, unless it is [Traits].Ordered.
type Filter interface {
	// Apply works on an event in place. It may drop the event, or derive others that go on
	// in its place. After an error the event itself goes on, with the node's failure tag.
	Apply(ctx context.Context, e *event.Event) error
}

// GroupFilter is a [Filter] that costs less if it gets many events at once, as one with an interpreter does.
type GroupFilter interface {
	Filter
	// ApplyToGroup does what Apply would do to each event in turn, and puts that event's error in errs.
	ApplyToGroup(ctx context.Context, events []*event.Event, errs []error)
}

// FilterFunc is a [Filter] without state of its own.
type FilterFunc func(ctx context.Context, e *event.Event) error

// Apply calls f.
func (f FilterFunc) Apply(ctx context.Context, e *event.Event) error {
	return f(ctx, e)
}

// ErrSkip is what a filter returns for an event that is none of its business. That is no
// failure, and no success either: ADD_FIELD and the like are not applied.
var ErrSkip = errors.New("skipped")

// WithTags returns a filter's error that gives these tags in place of the failure tag. Its [Traits] must list them.
func WithTags(err error, tags []string) error {
	return &taggedError{err, tags}
}

type taggedError struct {
	error
	tags []string
}

func (t *taggedError) Unwrap() error { return t.error }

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
	NewAccumulator(budget *MemoryBudget) Accumulator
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

// Sink stores events. It gets one batch at a time.
type Sink interface {
	// Write returns when the batch is durable, but for the events that it has marked with
	// [Delivery.Reject] or [Delivery.Retry]. An error retries all that were not rejected.
	Write(ctx context.Context, batch *Delivery) error
}

// Starter is a node of any kind with work of its own, or with something to open. One that is an [io.Closer] is closed at the
// end, once it has started.
type Starter interface {
	// Start is called once, before the first event and also if none comes, but never by validate.
	// It must not block for long. ctx ends just before the node is closed.
	Start(ctx context.Context) error
}

// Connector is a source, filter or sink that validate --connect can try.
type Connector interface {
	// Connect checks once, and changing nothing, that the node could do its work.
	Connect(ctx context.Context) error
}
