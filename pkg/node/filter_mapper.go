package node

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
	"github.com/numastash/numastash/pkg/format/parts"
)

// Mapper is a filter as a vertex: messages in, messages out. It is safe for concurrent use.
type Mapper struct {
	*lifecycle
	step          *Step
	setsEventTime bool
	times         *timeGuard
	vertex        uint64 // extends ids, so that an event's copies on two paths are two events where those meet
	vertexName    string
	idKey         SealKey
	takesLetters  bool // of earlier vertices, which cannot seal their own
	link          Link
	messageLimit  int
	waits         bool
	ordered       bool
	mayGiveUp     bool
	keepsNothing  bool
	groups        bool          // events pass the steps together
	slots         chan struct{} // one for each piece of work under way
	events        sync.Pool
}

// How many events a filter that waits is given at once.
const maxWaiting = 128

// NewMapper makes a filter that serves as a map.
func (h *Host) NewMapper(d *Definition) (*Mapper, error) {
	return h.newMapper(d, h.Variables.Scope(d.Name))
}

// NewStepMapper is [Host.NewMapper] with the options written as in a chain's step.
func (h *Host) NewStepMapper(d *Definition, options config.Block) (*Mapper, error) {
	return h.newMapper(d, h.Variables.StepScope(options))
}

func (h *Host) newMapper(d *Definition, scope *config.Scope) (*Mapper, error) {
	return build(h, d, scope, func(setup *Setup) *Mapper {
		m := &Mapper{
			lifecycle: setup.lifecycle, step: setup.newStep(d, scope, d.Name),
			link: h.Link, messageLimit: setup.messageLimit(), mayGiveUp: setup.giveUpAfter() > 0,
		}
		m.ordered = m.step.has(func(t *Traits) bool { return t.Ordered })
		m.waits = !m.ordered && m.step.has(func(t *Traits) bool { return t.Waits })
		m.keepsNothing = h.Tracer == nil && h.Stubs == nil && !m.step.has(func(t *Traits) bool { return !t.KeepsNothing })
		m.groups = !scope.HasProblems() && m.step.mayGroup()
		m.slots = make(chan struct{}, m.concurrency())
		if m.step.masks {
			scope.Report(m.prepareMasking())
		}
		m.times, m.vertex = setup.newTimeGuard(), xxhash.Sum64String(setup.Place.Vertex)
		m.vertexName = setup.Place.Vertex
		m.takesLetters = m.step.makesLetters() && slices.ContainsFunc(m.step.all(), func(s *Step) bool { return s.definition.MayMask })
		m.events.New = func() any { return setup.newEvent() }
		return m
	})
}

func (m *Mapper) concurrency() int {
	switch {
	case m.ordered:
		return 1
	case m.waits:
		return maxWaiting
	default:
		return runtime.GOMAXPROCS(0)
	}
}

// IsOrdered reports whether a host must finish one call of [Mapper.Map] before it begins the next.
func (m *Mapper) IsOrdered() bool {
	return m.ordered
}

// KeepsNothing reports whether all steps have that trait.
func (m *Mapper) KeepsNothing() bool {
	return m.keepsNothing
}

// NewTransformer makes a filter that serves as a source's transformer: @timestamp becomes the event time.
func (h *Host) NewTransformer(d *Definition) (*Mapper, error) {
	m, err := h.NewMapper(d)
	m.setsEventTime = true
	return m, err
}

// Map returns the outputs of a batch in order, and how many inputs gave none.
// It fails only when the filter cannot start, ctx ends or a filter's [RetryBudget] does, since that filter has not failed on its event.
func (m *Mapper) Map(ctx context.Context, batch []event.Message) (out []event.Message, dropped int, err error) {
	out, counts, err := m.mapAndCount(ctx, batch, nil)
	for _, count := range counts {
		if count == 0 {
			dropped++
		}
	}
	return out, dropped, err
}

// MapAndCopy is [Mapper.Map] for a host that copies the outputs. They last only until copyOut returns, and so make no garbage.
// Its counts say how many of them each input gave.
func (m *Mapper) MapAndCopy(ctx context.Context, batch []event.Message, copyOut func(out []event.Message, counts []int32)) error {
	var scratch *event.Scratch
	out, counts, err := m.mapAndCount(ctx, batch, func(e *event.Event) {
		scratch = event.NewScratch()
		e.Scratch = scratch
	})
	if err == nil {
		copyOut(out, counts)
		m.Recycle(out)
	}
	if scratch != nil {
		scratch.Release()
	}
	return err
}

// mapAndCount calls giveScratch, unless it is nil, at most once and only when the batch's turn has come. Many batches may wait.
func (m *Mapper) mapAndCount(ctx context.Context, batch []event.Message, giveScratch func(*event.Event)) (out []event.Message, counts []int32, err error) {
	if err := m.Start(); err != nil {
		return nil, nil, err
	}
	if m.mayGiveUp {
		halted, halt := context.WithCancelCause(ctx)
		defer halt(nil)
		ctx = context.WithValue(halted, haltKey{}, halt)
	}
	counts = make([]int32, len(batch))
	if !m.waits || len(batch) == 1 {
		m.slots <- struct{}{}
		out, err = m.mapInSlot(ctx, batch, counts, giveScratch)
		return out, counts, err
	}
	var all sync.WaitGroup
	outputs := make([][]event.Message, len(batch))
	for i := range batch {
		m.slots <- struct{}{}
		all.Go(func() { outputs[i], _ = m.mapInSlot(ctx, batch[i:i+1], counts[i:], nil) })
	}
	all.Wait()
	return slices.Concat(outputs...), counts, context.Cause(ctx)
}

// Recycle takes back what Map returned, once nobody will read that slice again. A host need not call it.
func (m *Mapper) Recycle(out []event.Message) {
	event.RecycleBatch(out)
}

func (m *Mapper) mapInSlot(ctx context.Context, batch []event.Message, counts []int32, giveScratch func(*event.Event)) (out []event.Message, err error) {
	if m.groups && len(batch) > 1 {
		return m.mapInGroups(ctx, batch, counts)
	}
	e := m.events.Get().(*event.Event)
	if giveScratch != nil && !m.waits {
		giveScratch(e)
	}
	defer func() {
		e.Scratch = nil
		m.events.Put(e)
		<-m.slots
	}()
	out = event.NewBatch(len(batch))
	for i := range batch {
		before := len(out)
		out = m.process(ctx, e, &batch[i], out)
		counts[i] = int32(len(out) - before)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return event.TrimBatch(out), nil
}

func (m *Mapper) process(ctx context.Context, e *event.Event, in *event.Message, out []event.Message) []event.Message {
	if len(in.Payload) == 0 { // in a MonoVertex, what the transformer dropped
		return out
	}
	if m.takesLetters && letter.Is(in.Payload) {
		if earlier, err := letter.Decode(in.Payload); err == nil {
			return m.passLetter(ctx, in, earlier, out)
		}
	}
	// A part, or a source's report of input that it could not read, is no event to filter.
	isPart, isReport := parts.Is(in.Payload), slices.Contains(in.SourceTags, event.SourceFailure)
	switch {
	case isReport && m.step.makesLetters():
		_ = e.Reset(in) // only its tags and reason count
		m.step.count(e, true, 0)
		return m.appendLetter(ctx, e, in, stopOfSource(e), out)
	case m.step.masks && (isPart || isReport):
		e.ResetText(in)
		return m.refuse(ctx, e, in, errors.New("it is only a piece of an event, or a source's report of one"), out)
	case isPart && m.link != Pipe:
		return append(out, m.untouched(in, parts.Tags()))
	case isReport:
		return append(out, m.untouched(in, in.SourceTags))
	default:
		return m.filter(ctx, e, in, out)
	}
}

func (m *Mapper) untouched(in *event.Message, tags []string) event.Message {
	same := *in
	same.Tags, same.SourceTags = tags, nil
	same.ID = in.ID.Extend(m.vertex)
	if m.setsEventTime {
		same.EventTime = m.times.standIn(in.EventTime)
	}
	return same
}

func (m *Mapper) filter(ctx context.Context, e *event.Event, in *event.Message, out []event.Message) []event.Message {
	if err := e.Reset(m.withBlindID(ctx, in)); err != nil {
		return m.refuse(ctx, e, in, err, out)
	}
	if m.step.stops && e.FailedSince(0) { // the source's failure is the first
		m.step.count(e, true, 0)
		return m.leaveStopped(ctx, e, in, stopOfSource(e), out)
	}
	return m.leave(ctx, e, in, m.step.Apply(ctx, e), out)
}

// leave appends what the step has made of an event. err is that of [Step.Apply].
func (m *Mapper) leave(ctx context.Context, e *event.Event, in *event.Message, err error, out []event.Message) []event.Message {
	if err != nil {
		return m.leaveStopped(ctx, e, in, err.(*stopped), out) //nolint:errorlint // a step has no other error
	}
	first := len(out)
	out = m.collect(e, out)
	if m.link != Pipe && len(out) > first+1 && totalSize(out[first:]) > MaxSocketBytes {
		_ = e.Reset(in) // it succeeded above
		return m.refuse(ctx, e, in, fmt.Errorf("one event's outputs exceed the %d MiB that a reply to Numaflow can hold", MaxSocketBytes>>20), out[:first])
	}
	if !m.step.makesLetters() {
		return out
	}
	if stop := m.stopOfOutputs(out[first:]); stop != nil {
		return m.appendLetter(ctx, e, in, stop, out[:first])
	}
	for i := first; i < len(out); i++ {
		tolerate(&out[i])
	}
	return out
}

// refuse fails an event without the filter's help.
func (m *Mapper) refuse(ctx context.Context, e *event.Event, in *event.Message, reason error, out []event.Message) []event.Message {
	m.step.fail(e, reason)
	m.step.count(e, true, 0)
	if m.step.drops() || !m.step.masks && !m.step.makesLetters() {
		return m.collect(e, out)
	}
	stop := m.step.stop(e)
	stop.publicReason = stop.reason
	return m.leaveStopped(ctx, e, in, stop, out)
}

// collect puts reports last. Numaflow knows a repeated output by its index, and a redelivered event may bring no report.
func (m *Mapper) collect(e *event.Event, out []event.Message) []event.Message {
	if e.IsOnlyOutput() && !e.IsReport() && !m.setsEventTime {
		return m.appendMessage(out, e)
	}
	var reports []*event.Event
	for result := range e.Outputs {
		if result.IsReport() {
			reports = append(reports, result)
			continue
		}
		if m.setsEventTime {
			m.setEventTime(result)
		}
		out = m.appendMessage(out, result)
	}
	for _, report := range reports {
		if m.setsEventTime { // its own time would move the watermark past a backlog
			report.SetEventTime(m.times.standIn(report.EventTime()))
		}
		out = m.appendMessage(out, report)
	}
	return out
}

func (m *Mapper) appendMessage(out []event.Message, e *event.Event) []event.Message {
	out = slices.Grow(out, 1)[:len(out)+1]
	message := &out[len(out)-1]
	e.StoreMessage(message, e.Scratch)
	message.ID = message.ID.Extend(m.vertex)
	return m.step.fitLast(out, m.messageLimit)
}

// fitLast replaces the last message by parts, if it is over the limit.
func (r *reporter) fitLast(out []event.Message, limit int) []event.Message {
	m := &out[len(out)-1]
	if limit == 0 || m.Size() <= limit {
		return out
	}
	r.warn("an event leaves as parts", fmt.Errorf("it has %d bytes, and the limit is %d (NUMASTASH_MAX_MESSAGE_BYTES)", m.Size(), limit))
	return parts.Split(out[:len(out)-1], *m, limit)
}

func totalSize(messages []event.Message) int {
	total := 0
	for i := range messages {
		total += messages[i].Size()
	}
	return total
}
