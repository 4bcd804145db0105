package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

// openWindow does the common work around one accumulator.
type openWindow struct {
	*Reduction
	span        Window
	keys        []string // of the outputs
	budget      MemoryBudget
	accumulator Accumulator
	// inputs is the sum of the events' ids, which those of the results extend.
	inputs  event.ID
	outputs uint64
	// broken is why the window has no accumulator any more. Every further event fails with it.
	broken error
}

func (w *openWindow) Add(ctx context.Context, span Window, m *event.Message, emit Emit) error {
	w.span = span
	if w.step.counters != nil {
		defer w.countSince(time.Now(), 1)
	}
	if w.link != Pipe && parts.Is(m.Payload) {
		return w.send(event.Message{Payload: m.Payload, Tags: parts.Tags()}, emit)
	}
	// No log or table keeps more of a message.
	in := *m
	in.Metadata, in.SourceTags, in.Foreign, in.Headers = nil, nil, nil, nil
	e := w.events.Get().(*event.Event)
	defer w.events.Put(e)
	err := cmp.Or(e.Reset(&in), w.broken)
	w.inputs = w.inputs.Plus(m.ID)
	if err == nil {
		err = w.add(ctx, e, &in)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if _, holds := w.accumulator.(*held); holds && errors.Is(err, w.errFull) {
		if err := w.giveUp(err, emit); err != nil {
			return err
		}
	}
	return w.refuse(&in, err, emit)
}

func (w *openWindow) add(ctx context.Context, e *event.Event, in *event.Message) (err error) {
	defer catchPanic(&err)
	for _, tag := range e.Root().Field("tags").Elements() {
		switch text := tag.Text(); {
		case text == event.SourceFailure || w.unparsedTags.Has(text):
			return fmt.Errorf("it stands for input that could not be read (%s)", text)
		case text == FutureFailure:
			return fmt.Errorf("its event time is not its own (%s)", text)
		}
	}
	at := Arrival{in.EventTime, w.arrivals.Add(1)}
	if table, holds := w.accumulator.(*held); holds {
		return table.keep(in.Payload, at)
	}
	return w.accumulator.Add(ctx, e, at)
}

func (w *openWindow) Merge(_ context.Context, session OpenWindow, emit Emit) error {
	other := session.(*openWindow)
	w.span = w.span.Hull(other.span)
	w.inputs = w.inputs.Plus(other.inputs)
	w.budget.absorb(&other.budget)
	defer other.Discard()
	err := cmp.Or(w.broken, other.broken)
	if err == nil {
		err = guard(func() error {
			w.accumulator.Merge(other.accumulator)
			return nil
		})
	}
	if err == nil {
		return nil
	}
	other.span = w.span
	return cmp.Or(w.giveUp(err, emit), other.giveUp(err, emit))
}

// Hull returns the least window that covers both.
func (w Window) Hull(other Window) Window {
	if other.Start.Before(w.Start) {
		w.Start = other.Start
	}
	if other.End.After(w.End) {
		w.End = other.End
	}
	return w
}

func (w *openWindow) Close(ctx context.Context, emit Emit) error {
	defer w.Discard()
	if w.accumulator == nil {
		return nil
	}
	defer w.countSince(time.Now(), 0)
	out := &Results{Window: w.span, from: w, emit: emit, blank: w.events.Get().(*event.Event)}
	defer w.events.Put(out.blank)
	err := guard(func() error { return w.accumulator.Close(ctx, out) })
	switch stopped := cmp.Or(out.err, ctx.Err()); {
	case stopped != nil:
		return stopped
	case err != nil:
		return w.giveUp(err, emit)
	default:
		return out.flush()
	}
}

func (w *openWindow) Discard() {
	w.accumulator = nil
	w.budget.shrinkTo(0)
}

// giveUp sends on what the window holds, as failures. Of running values only a report can go on.
func (w *openWindow) giveUp(reason error, emit Emit) error {
	defer func() {
		w.accumulator = nil
		w.budget.shrinkTo(w.budget.own)
	}()
	w.broken = reason
	switch accumulator := w.accumulator.(type) {
	case nil:
		return nil
	case *held:
		for _, row := range accumulator.inOrder() {
			if err := w.refuse(row.message(w.keys), reason, emit); err != nil {
				return err
			}
		}
		return nil
	default:
		report := event.AppendQuoted([]byte(`{"failure":{"error":`), w.step.reason(reason))
		report = fmt.Appendf(report, `,"window_start":%q}}`, w.span.Start.UTC().Format(time.RFC3339Nano))
		if failed, goesOn := w.asFailure(&event.Message{Payload: report, EventTime: w.span.OutputTime()}, reason, true); goesOn {
			return w.send(failed, emit)
		}
		return nil
	}
}

// refuse sends an input on as it came, with the failure tag.
func (w *openWindow) refuse(m *event.Message, reason error, emit Emit) error {
	if failed, goesOn := w.asFailure(m, reason, false); goesOn {
		return w.send(failed, emit)
	}
	return nil
}

func (r *Reduction) asFailure(m *event.Message, reason error, isReport bool, tags ...string) (failed event.Message, goesOn bool) {
	e := r.events.Get().(*event.Event)
	defer r.events.Put(e)
	_ = e.Reset(m) // what is nested too deeply goes on as text
	r.step.tag(e, tags)
	r.step.fail(e, reason)
	if r.step.drops() {
		r.step.counters.add(Tally{Failed: 1, Dropped: 1})
		return failed, false
	}
	if r.step.makesLetters() {
		return r.letterOf(m, e, isReport), true
	}
	return e.Message(), true
}

// letterOf returns the dead letter of a message, with the tags and the reason of a failed event.
func (r *Reduction) letterOf(m *event.Message, failed *event.Event, isReport bool) event.Message {
	scratch := r.events.Get().(*event.Event)
	defer r.events.Put(scratch)
	stop := r.step.stop(failed)
	stop.isReport = isReport
	return newLetter(scratch, m, stop.failure(r.vertex, stop.reason))
}

// send gives an output what Numaflow would: the window's time, and no headers.
func (w *openWindow) send(m event.Message, emit Emit) error {
	m.Keys, m.Headers, m.EventTime = w.keys, nil, w.span.OutputTime()
	w.outputs++
	m.ID = w.inputs.Extend(uint64(w.span.End.UnixMilli())).Extend(w.outputs)
	if w.link != Pipe {
		m.Metadata = nil // the protocol has no place for it
	}
	return w.Reduction.send(m, emit)
}

func (r *Reduction) send(m event.Message, emit Emit) error {
	m.ID = m.ID.ExtendBy([]byte(r.vertex))
	tally := Tally{Out: 1}
	if m.Failed() {
		tally.Failed = 1
	}
	r.step.counters.add(tally)
	var one [1]event.Message
	for _, sized := range r.step.fitLast(append(one[:0], m), r.messageLimit) {
		if err := emit(sized); err != nil {
			return err
		}
	}
	return nil
}

func (w *openWindow) countSince(start time.Time, in int) {
	w.step.counters.add(Tally{In: in, Time: time.Since(start)})
}
