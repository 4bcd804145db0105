package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/state"
)

// ReduceFailure tags an event that a reducer could not use.
const ReduceFailure = "_reducefailure"

type reducerSettings struct {
	MaxHeldBytes int `default:"268435456" min:"1" desc:"The memory that all open windows together may use. Events that do not fit go on as failures."`
}

// Window is a span of event time, from Start up to but not including End, for one set of keys.
type Window struct {
	Start, End time.Time
	Keys       []string
}

// JoinKeys returns the text by which Numaflow tells sets of keys apart.
func JoinKeys(keys []string) string {
	return strings.Join(keys, ":")
}

// OutputTime is the event time that Numaflow gives to all that leaves the window.
func (w Window) OutputTime() time.Time {
	return w.End.Add(-time.Millisecond)
}

// Emit takes an output of a window.
type Emit func(event.Message) error

// OpenWindow is a window at work. One goroutine at a time may call it. Its methods fail only when
// emit does or ctx ends, and any of them may emit events that failed.
type OpenWindow interface {
	// Add adds an event. A session grows with its events, so span is the window with this event in it.
	Add(ctx context.Context, span Window, m *event.Message, emit Emit) error
	// Merge takes in another session of the same reducer and keys, which ends with that.
	Merge(ctx context.Context, other OpenWindow, emit Emit) error
	// Close emits the results.
	Close(ctx context.Context, emit Emit) error
	// Discard ends the window without results. After Close it does nothing.
	Discard()
}

// Arrival is an event's place in a reducer's order: by event time, and then as the events came.
type Arrival struct {
	Time     time.Time
	Sequence uint64 // counts across all windows, so that no merge of sessions can change the order
}

// Compare returns -1, 0 or 1 as a comes before, with or after b.
func (a Arrival) Compare(b Arrival) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Sequence, b.Sequence))
}

// Reduction is a reducer as a vertex. It is safe for concurrent use.
type Reduction struct {
	*lifecycle
	step         *Step // for the common options and the failure rules; it has no filter
	reducer      Reducer
	link         Link
	vertex       string
	messageLimit int
	unparsedTags Tags
	events       sync.Pool
	arrivals     atomic.Uint64

	maxHeld int64
	held    atomic.Int64
	errFull error
}

// NewReduction makes a reducer.
func (h *Host) NewReduction(d *Definition) (*Reduction, error) {
	return h.newReduction(d, h.Variables.Scope(d.Name))
}

// NewStepReduction is [Host.NewReduction] with the options written as in a chain's step.
func (h *Host) NewStepReduction(d *Definition, options config.Block) (*Reduction, error) {
	return h.newReduction(d, h.Variables.StepScope(options))
}

func (h *Host) newReduction(d *Definition, scope *config.Scope) (*Reduction, error) {
	return build(h, d, scope, func(setup *Setup) *Reduction {
		r := &Reduction{lifecycle: setup.lifecycle, reducer: d.newReducer(scope, setup), link: h.Link, vertex: setup.Place.Vertex, messageLimit: setup.messageLimit()}
		r.step = &Step{definition: d, common: config.Load[filterSettings](scope)}
		r.step.reporter = setup.newReporter(d, cmp.Or(r.step.common.ID, d.Name))
		r.maxHeld = int64(config.Load[reducerSettings](scope).MaxHeldBytes)
		r.errFull = fmt.Errorf("the open windows would hold more than the limit of %d bytes (%s)", r.maxHeld, scope.Name("MAX_HELD_BYTES"))
		_, r.unparsedTags = h.Catalog.decoderTags()
		r.events.New = func() any { return setup.newEvent() }
		return r
	})
}

// WindowStore returns the vertex's part of the store that STATE_URL names, or nil. The reducer has
// no use for it: the log of open windows is kept by Numaflow, or by whoever plays its part.
func (h *Host) WindowStore(d *Definition) (state.Store, error) {
	setup, _ := h.newSetup(d) // the node reports the wrong settings
	store := setup.State()
	return store, setup.store.err
}

// Failures lists the sets of Numaflow tags with which a failed event can leave the vertex.
func (r *Reduction) Failures() [][]string {
	return r.step.failuresOver(r.link)
}

// Unkeyed is the one key that Numaflow gives to all events of a reduce that is not keyed.
const Unkeyed = "NON_KEYED_STREAM"

// Open opens a window. See also [IsVacant].
func (r *Reduction) Open(span Window) OpenWindow {
	w := &openWindow{Reduction: r, span: span, budget: MemoryBudget{of: r}}
	if !slices.Equal(span.Keys, []string{Unkeyed}) {
		w.keys = span.Keys
	}
	w.broken = w.budget.Reserve(windowBytes + len(JoinKeys(span.Keys)))
	w.budget.own = w.budget.reserved
	w.broken = cmp.Or(w.broken, r.Start())
	if w.broken == nil {
		w.broken = guard(func() error {
			w.accumulator = r.reducer.NewAccumulator(&w.budget)
			return nil
		})
	}
	return w
}

// IsVacant reports whether there was no memory left for a window. It then fails every event and keeps
// nothing, and its host should not keep it either: that bounds the number of keys.
func IsVacant(window OpenWindow) bool {
	w, ok := window.(*openWindow)
	return ok && w.budget.own == 0
}

// IsCrowded reports whether the open windows take more than half of what they may.
func (r *Reduction) IsCrowded() bool {
	return r.held.Load() > r.maxHeld/2
}

// WouldBeCrowded is [Reduction.IsCrowded] for so many windows and bytes in another process.
func (r *Reduction) WouldBeCrowded(windows, bytes int64) bool {
	return windows*windowBytes+bytes > r.maxHeld/2
}

// Late sends an event on as a failure, because the watermark has passed its time.
func (r *Reduction) Late(m *event.Message, watermark time.Time, emit Emit) error {
	if parts.Is(m.Payload) {
		return emit(event.Message{Payload: m.Payload, Tags: parts.Tags(), EventTime: m.EventTime})
	}
	r.step.counters.add(Tally{In: 1, Late: 1})
	reason := fmt.Errorf("its event time is before the watermark, %s: raise watermark.maxDelay", watermark.Format(time.RFC3339))
	failed, goesOn := r.asFailure(m, reason, false, Late)
	if !goesOn {
		return nil
	}
	return r.send(failed, emit)
}

// MemoryBudget is a window's share of the memory that MAX_HELD_BYTES allows to all. It is released when the window ends.
type MemoryBudget struct {
	of       *Reduction
	reserved int64
	own      int64 // the part that is for the window itself
}

// About what an open window takes besides its accumulator's data. With many keys, that is most of the memory.
const windowBytes = 768

// Reserve counts bytes that an accumulator is about to keep, or fails with an error that names the limit.
func (b *MemoryBudget) Reserve(bytes int) error {
	if b.of.held.Add(int64(bytes)) > b.of.maxHeld {
		b.of.held.Add(-int64(bytes))
		return b.of.errFull
	}
	b.reserved += int64(bytes)
	return nil
}

// absorb leaves one window's share in place of two.
func (b *MemoryBudget) absorb(other *MemoryBudget) {
	b.reserved += other.reserved - other.own
	other.reserved = other.own
}

func (b *MemoryBudget) shrinkTo(bytes int64) {
	b.of.held.Add(bytes - b.reserved)
	b.reserved = bytes
}
