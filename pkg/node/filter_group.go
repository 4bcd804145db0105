package node

import (
	"context"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
	"github.com/numastash/numastash/pkg/format/parts"
)

// A group's events are all parsed at once, so these bound its memory.
const (
	maxGroupEvents = 128
	maxGroupBytes  = 256 << 10
)

// gainsFromGroups reports whether the step, or one inside it, is a [GroupFilter] with work of its own.
func (s *Step) gainsFromGroups() bool {
	_, takesGroups := s.filter.(GroupFilter)
	return takesGroups && (s.traits.Steps == nil || slices.ContainsFunc(s.traits.Steps, (*Step).gainsFromGroups))
}

// mayGroup reports whether the vertex's events may pass its steps together, and gain from it.
func (s *Step) mayGroup() bool {
	sharing := slices.DeleteFunc(s.all(), func(step *Step) bool { return !step.traits.SharesState })
	return len(sharing) < 2 && !s.masks && s.tracer == nil && s.gainsFromGroups()
}

// ApplyToOutputs is [Step.Apply] for the outputs of several events, in order. It passes over
// an event that has an error in stops, and puts one there for an event that it stops.
func (s *Step) ApplyToOutputs(ctx context.Context, events []*event.Event, stops []error) {
	isGrouped := s.gainsFromGroups()
	var outputs []*event.Event
	var owners []int
	for i, e := range events {
		for out := range e.Outputs {
			switch {
			case stops[i] != nil:
			case isGrouped:
				outputs, owners = append(outputs, out), append(owners, i)
			default:
				stops[i] = s.Apply(ctx, out)
			}
		}
	}
	for i, stop := range s.applyToGroup(ctx, outputs) {
		if stops[owners[i]] == nil {
			stops[owners[i]] = stop
		}
	}
}

func (s *Step) applyToGroup(ctx context.Context, events []*event.Event) (stops []error) {
	if len(events) == 0 {
		return nil
	}
	earlier, errs := make([]int, len(events)), make([]error, len(events))
	for i, e := range events {
		earlier[i] = e.Failures()
	}
	start := time.Now()
	if err := guard(func() error {
		s.filter.(GroupFilter).ApplyToGroup(ctx, events, errs)
		return nil
	}); err != nil {
		errs = slices.Repeat([]error{err}, len(events))
	}
	share := time.Since(start) / time.Duration(len(events))
	stops = make([]error, len(events))
	for i, e := range events {
		var failed bool
		if failed, stops[i] = s.settle(ctx, e, earlier[i], errs[i]); s.counters != nil {
			s.count(e, failed, share)
		}
	}
	return stops
}

// mapInGroups is [Mapper.mapInSlot] for a vertex with a [GroupFilter].
func (m *Mapper) mapInGroups(ctx context.Context, batch []event.Message, counts []int32) ([]event.Message, error) {
	events := make([]*event.Event, min(len(batch), maxGroupEvents))
	for i := range events {
		events[i] = m.events.Get().(*event.Event)
	}
	defer func() {
		for _, e := range events {
			m.events.Put(e)
		}
		<-m.slots
	}()
	out := event.NewBatch(len(batch))
	for len(batch) > 0 && ctx.Err() == nil {
		group := m.readGroup(batch, events)
		stops := m.step.applyToGroup(ctx, group)
		size := max(len(group), 1)
		for i := range size {
			before := len(out)
			if len(group) == 0 {
				out = m.process(ctx, events[i], &batch[i], out)
			} else {
				out = m.leave(ctx, group[i], &batch[i], stops[i], out)
			}
			counts[i] = int32(len(out) - before)
		}
		batch, counts = batch[size:], counts[size:]
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return event.TrimBatch(out), nil
}

// readGroup parses messages up to the first that [Mapper.process] may keep from the filter.
func (m *Mapper) readGroup(batch []event.Message, events []*event.Event) []*event.Event {
	size := 0
	for bytes := 0; size < min(len(batch), len(events)) && bytes < maxGroupBytes; size++ {
		in, e := &batch[size], events[size]
		isSpecial := len(in.Payload) == 0 || letter.Is(in.Payload) || parts.Is(in.Payload) || slices.Contains(in.SourceTags, event.SourceFailure)
		if isSpecial || e.Reset(in) != nil || m.step.stops && e.FailedSince(0) {
			break
		}
		bytes += len(in.Payload)
	}
	return events[:size]
}
