package node

import (
	"bytes"
	"context"
	"slices"
	"unsafe"

	"github.com/numastash/numastash/pkg/event"
)

// Holding makes a reducer that holds each window's payloads until the window closes. A window
// that would pass MAX_HELD_BYTES gives no results: all its events go on, with the failure tag.
func Holding(reducer TableReducer) Reducer {
	return holding{reducer}
}

// TableFunc is a [TableReducer] without state of its own.
type TableFunc func(ctx context.Context, table *Table, out *Results) error

// Reduce calls f.
func (f TableFunc) Reduce(ctx context.Context, table *Table, out *Results) error {
	return f(ctx, table, out)
}

type holding struct{ reducer TableReducer }

func (h holding) NewAccumulator(budget *MemoryBudget) Accumulator {
	return &held{reducer: h.reducer, budget: budget}
}

// held is the accumulator of [Holding].
type held struct {
	reducer TableReducer
	budget  *MemoryBudget
	rows    []row
}

type row struct {
	payload []byte
	at      Arrival
}

func (r row) message(keys []string) *event.Message {
	return &event.Message{Payload: r.payload, Keys: keys, EventTime: r.at.Time}
}

func (h *held) Add(_ context.Context, e *event.Event, at Arrival) error {
	return h.keep(e.Message().Payload, at)
}

func (h *held) keep(payload []byte, at Arrival) error {
	if err := h.budget.Reserve(len(payload) + int(unsafe.Sizeof(row{}))); err != nil {
		return err
	}
	h.rows = append(h.rows, row{bytes.Clone(payload), at}) // or it would keep its whole batch alive
	return nil
}

func (h *held) Merge(other Accumulator) {
	more := other.(*held).rows
	if len(more) > len(h.rows) {
		h.rows, more = more, h.rows
	}
	h.rows = append(h.rows, more...)
}

func (h *held) inOrder() []row {
	slices.SortFunc(h.rows, func(a, b row) int { return a.at.Compare(b.at) })
	return h.rows
}

func (h *held) Close(ctx context.Context, out *Results) error {
	if len(h.rows) == 0 {
		return nil
	}
	table := &Table{rows: h.inOrder(), out: out, event: out.from.events.Get().(*event.Event)}
	defer out.from.events.Put(table.event)
	return h.reducer.Reduce(ctx, table, out)
}

// Table is a window's events, at least one, in the order of [Arrival.Compare]. It holds only their
// bytes, because a parsed event is many times larger. Strings taken from an event may be kept.
type Table struct {
	rows  []row
	out   *Results
	event *event.Event
}

// Len returns the number of events.
func (t *Table) Len() int {
	return len(t.rows)
}

// Event parses an event afresh. It may be changed and emitted, and lives until the next call.
func (t *Table) Event(i int) *event.Event {
	_ = t.event.Reset(t.rows[i].message(nil)) // it succeeded when the event came
	return t.event
}

// Events yields each [Table.Event] with its index.
func (t *Table) Events(yield func(int, *event.Event) bool) {
	for i := 0; i < len(t.rows) && yield(i, t.Event(i)); {
		i++
	}
}

// Payload returns an event's bytes, which must not be changed. To have several events' fields
// at once, parse these in the arena of a result, or let it adopt them from [Table.Event].
func (t *Table) Payload(i int) []byte {
	return t.rows[i].payload
}

// Arrival returns an event's time and place in the order.
func (t *Table) Arrival(i int) Arrival {
	return t.rows[i].at
}

// Reject sends on an event that the reducer cannot use: as it came, with the failure tag.
// The window goes on without it. Call it once for an event.
func (t *Table) Reject(i int, reason error) {
	if failed, goesOn := t.out.from.asFailure(t.rows[i].message(t.out.from.keys), reason, false); goesOn {
		t.out.hold(failed)
	}
}
