package trace

import (
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/tool/diff"
)

type snapshot struct {
	fields *event.Value // with @metadata
	keys   []string
}

func (o *observer) snapshotOf(e *event.Event) snapshot {
	arena := o.arena
	payload, err := e.Payload()
	if err != nil {
		payload = e.Root()
	}
	s := snapshot{fields: arena.Adopt(payload), keys: e.Keys()}
	metadata := arena.Adopt(e.Metadata())
	metadata.Delete("error") // the step has its failure
	metadata.Delete("unparsed")
	if metadata.Len() > 0 && s.fields.Kind() == event.Object {
		s.fields.Put("@metadata", metadata)
	}
	return s
}

func (o *observer) forgetSnapshots(limits event.Limits) {
	if o.arena == nil {
		o.arena, o.seen = event.NewArena(limits), map[*event.Event]snapshot{}
	}
	o.arena.Recycle()
	clear(o.seen)
}

func (o *observer) innermost() *Step {
	if len(o.steps) == 0 {
		return &o.visit.Work
	}
	return o.steps[len(o.steps)-1]
}

func (o *observer) Step(id string, e *event.Event) (done func()) {
	if o.visit.trace.IsBrief {
		o.ids = append(o.ids, id)
		return o.leave
	}
	if len(o.steps) == 0 {
		o.forgetSnapshots(e.Limits())
	}
	step, outer := &Step{ID: o.pipeline.Redact(id)}, o.innermost()
	outer.Steps = append(outer.Steps, step)
	o.steps = append(o.steps, step)
	before := o.snapshotOf(e)
	o.seen[e] = before
	return func() {
		for out := range e.Outputs {
			earlier, isKnown := o.seen[out]
			if !isKnown {
				earlier = before
			}
			o.seen[out] = o.snapshotOf(out)
			step.Effects = append(step.Effects, o.effect(earlier, o.seen[out], !isKnown))
		}
		step.Dropped = step.Effects == nil && step.Steps == nil
		o.steps = o.steps[:len(o.steps)-1]
	}
}

func (o *observer) Note(text string) {
	o.NoteLater(func() []string { return []string{text} })
}

func (o *observer) NoteLater(lines func() []string) {
	if len(o.ids) > 0 {
		return
	}
	step, p := o.innermost(), o.pipeline
	step.Notes = append(step.Notes, func() []string { return p.RedactAll(lines()) })
}

func (o *observer) Failed(reason string) {
	if o.visit == nil { // a window is closing
		o.mu.Lock()
		o.visit = o.start(&Trace{}, o.vertex)
		o.mu.Unlock()
		defer o.Exit()
	}
	if len(o.ids) > 0 {
		step := &Step{ID: o.pipeline.Redact(o.ids[len(o.ids)-1]), Failure: o.pipeline.Redact(reason)}
		o.visit.Work.Steps = append(o.visit.Work.Steps, step)
		return
	}
	o.innermost().Failure = o.pipeline.Redact(reason)
}

func (o *observer) effect(before, after snapshot, isNew bool) Effect {
	changes, redact := diff.Between(before.fields, after.fields), o.pipeline.Redact
	for i, c := range changes {
		changes[i] = diff.Change{Field: redact(c.Field), Before: redact(c.Before), After: redact(c.After)}
	}
	return Effect{IsNew: isNew, Changes: changes, ChangesKeys: !slices.Equal(before.keys, after.keys), Keys: o.pipeline.RedactAll(after.keys)}
}
