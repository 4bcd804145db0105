package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// NewFields is the setting ADD_FIELD.
type NewFields = config.Map[event.RefTemplate, config.List[event.Template]]

type filterSettings struct {
	AddField     NewFields                      `desc:"Fields to add after a success. One that is already there becomes an array."`
	RemoveField  config.List[event.RefTemplate] `desc:"Fields to remove after a success."`
	AddTag       config.List[event.Template]    `desc:"Tags to add after a success. They are Numaflow tags too, so edges can test them."`
	RemoveTag    config.List[event.Template]    `desc:"Tags to remove after a success."`
	TagOnFailure config.List[string]            `desc:"Tags for an event that the node fails on, in place of its own failure tag. With [] a failure is not marked."`
	OnFailure    string                         `default:"tag" oneof:"tag,stop,dead_letter,drop" desc:"What becomes of an event that the node fails on. With tag it goes on, tagged. With stop no later step runs, and it leaves as it entered the vertex, tagged. With dead_letter it leaves as a dead letter, which holds that event, the reason and the place. With drop it is dropped."`
	ID           string                         `desc:"The name in metrics, logs and failure reasons."`
}

// Step is a filter with the common options and the failure rules around it: a vertex's one
// filter, or a step of a chain.
type Step struct {
	*reporter
	filter     Filter
	traits     Traits
	definition *Definition
	common     filterSettings
	catalog    Catalog
	written    writtenStep

	hasOwnOnFailure bool
	decorates       bool // ADD_FIELD or the like is set
	stops           bool
	masks           bool // the filter masks, or a step inside it does
	logsNoData      bool // another step of the vertex does
}

// NewStep makes a step from a block of options. The id names it unless the options do.
func (s *Setup) NewStep(d *Definition, options config.Block, id string) (*Step, error) {
	scope := s.host.Variables.StepScope(options)
	own := *s
	own.step = id
	step := own.newStep(d, scope, id)
	if s.host.Checking {
		step.written = writtenStep{id, options}
	}
	return step, scope.Close()
}

func (s *Setup) newStep(d *Definition, scope *config.Scope, id string) *Step {
	step := &Step{definition: d, catalog: s.Catalog, hasOwnOnFailure: scope.Given("ON_FAILURE")}
	own := *s
	own.Traits, own.counters = &step.traits, new(Counters)
	own.Log = withDataSwitch(s.Log, &step.logsNoData)
	membersBefore := len(s.lifecycle.members)
	step.filter, step.common = d.newFilter(scope, &own), config.Load[filterSettings](scope)
	step.reporter = own.newReporter(d, cmp.Or(step.common.ID, id))
	if s.useStub(step) { // the real filter never starts, and may lack its files and secrets
		s.lifecycle.members = s.lifecycle.members[:membersBefore]
		scope.ForgetProblems()
	}
	if !scope.HasProblems() { // or the filter may be half made
		step.masks = len(step.maskers()) > 0
		step.prepareStops()
		step.announceDiscards()
	}
	step.decorates = len(step.common.AddField)+len(step.common.RemoveField)+len(step.common.AddTag)+len(step.common.RemoveTag) > 0
	return step
}

// all returns the step and those inside it, at any depth. A chain with wrong settings may hold a nil step.
func (s *Step) all() []*Step {
	if s == nil {
		return nil
	}
	steps := []*Step{s}
	for _, inner := range s.traits.Steps {
		steps = append(steps, inner.all()...)
	}
	return steps
}

func (s *Step) announceDiscards() {
	if s.traits.Discards == nil {
		return
	}
	templates := fmt.Sprint(s.common.AddTag, s.common.RemoveTag)
	for i := range s.common.AddField {
		templates += fmt.Sprint(&s.common.AddField[i].Key, s.common.AddField[i].Value)
	}
	s.common.RemoveField = slices.DeleteFunc(s.common.RemoveField, func(name event.RefTemplate) bool {
		field, err := event.ParseRef(name.String())
		return err == nil && !mentions(templates, field) && s.traits.Discards(field)
	})
}

func mentions(templates string, field event.Ref) bool {
	top := field.Keys()[0]
	return strings.Contains(templates, "%{"+top+"}") || strings.Contains(templates, "["+top+"]")
}

// Apply runs the step on one event. Whatever goes wrong is in the event afterwards.
// An error says that no later step may run, on this event or on any other from the same input.
func (s *Step) Apply(ctx context.Context, e *event.Event) error {
	if s.tracer != nil {
		defer s.tracer.Step(s.id, e)()
	}
	if s.counters == nil {
		_, stop := s.apply(ctx, e)
		return stop
	}
	start := time.Now()
	failed, stop := s.apply(ctx, e)
	s.count(e, failed, time.Since(start))
	return stop
}

func (s *Step) count(e *event.Event, failed bool, spent time.Duration) {
	tally := Tally{In: 1, Time: spent}
	for range e.Outputs {
		tally.Out++
	}
	if failed {
		tally.Failed = 1
	}
	if failed && e.IsLate() && s.definition.FailureTag == Late {
		tally.Late = 1
	}
	if tally.Out == 0 {
		tally.Dropped = 1
	}
	s.counters.add(tally)
}

func (s *Step) apply(ctx context.Context, e *event.Event) (failed bool, stop error) {
	earlier := e.Failures()
	return s.settle(ctx, e, earlier, s.call(ctx, e))
}

// settle applies the failure rules or the common options, given the failures that the event had before the filter, and its error.
func (s *Step) settle(ctx context.Context, e *event.Event, earlier int, err error) (failed bool, stop error) {
	if err != nil {
		return s.handle(ctx, e, err)
	}
	if !s.decorates && e.Failures() == earlier && e.IsOnlyOutput() {
		return false, nil
	}
	output := -1
	for out := range e.Outputs {
		output++
		if s.traits.Undecorated != nil && s.traits.Undecorated(output) {
			continue
		}
		if out.FailedSince(earlier) { // the filter, or a step inside it, has already said why
			failed = true
			s.dispose(out, s.common.TagOnFailure)
			if s.stops && s.traits.Steps == nil {
				stop = s.stop(out)
			}
		} else if err := s.succeed(out); err != nil {
			failed = true
			if s.traits.Masks { // the error may quote a name that was made from the event
				err = errors.New("add_field or remove_field has failed")
			}
			stop = s.failOrStop(out, err)
		}
		if stop != nil {
			break
		}
	}
	return failed, stop
}

func (s *Step) handle(ctx context.Context, e *event.Event, err error) (failed bool, stop error) {
	if errors.Is(err, ErrSkip) {
		return false, nil
	}
	if _, endsRun := errors.AsType[*gaveUp](err); endsRun {
		s.halt(ctx, err)
		return true, nil
	}
	inner, hasStopped := errors.AsType[*stopped](err)
	switch {
	case !hasStopped:
		if s.definition.Parses {
			RecordUnparsed(e)
		}
		return true, s.failOrStop(e, err)
	case s.drops():
		e.Drop()
		return true, nil
	default:
		inner.tags = append(inner.tags, s.common.TagOnFailure...)
		return true, inner
	}
}

// failOrStop stops where the step is told to, and where the event would go on without having been masked.
func (s *Step) failOrStop(e *event.Event, err error) error {
	earlierReason := e.Metadata().Field("error").Text()
	s.fail(e, err)
	if s.drops() || !s.stops && !s.masks {
		return nil
	}
	stop := s.stop(e)
	if s.traits.Masks {
		stop.publicReason = stop.reason
	}
	if errors.Is(err, errParserFailed) {
		stop.publicReason, stop.reason = stop.reason, cmp.Or(earlierReason, stop.reason)
	}
	return stop
}

func (s *Step) call(ctx context.Context, e *event.Event) (err error) {
	defer catchPanic(&err)
	if s.masks {
		return s.callMasking(ctx, e)
	}
	return s.filter.Apply(ctx, e)
}

func (s *Step) succeed(e *event.Event) error {
	if err := addFields(e, s.common.AddField); err != nil {
		return err
	}
	for i := range s.common.RemoveField {
		field, err := s.common.RemoveField[i].Ref(e)
		if err != nil {
			return fmt.Errorf("remove_field: %w", err)
		}
		e.Remove(field)
	}
	for _, tag := range s.common.AddTag {
		if s.keepsPayload(e) {
			e.Label(tag.Render(e))
		} else {
			e.AddTag(tag.Render(e))
		}
	}
	for _, tag := range s.common.RemoveTag {
		e.RemoveTag(tag.Render(e))
	}
	return nil
}

func addFields(e *event.Event, fields NewFields) error {
	for i := range fields {
		field, err := fields[i].Key.Ref(e)
		for _, value := range fields[i].Value {
			if err == nil {
				err = e.Add(field, e.NewString(value.Render(e)))
			}
		}
		if err != nil {
			return fmt.Errorf("add_field: %w", err)
		}
	}
	return nil
}

func (s *Step) keepsPayload(e *event.Event) bool {
	return s.definition.WholePayload && !e.IsObject()
}

func (s *Step) fail(e *event.Event, err error) {
	e.Recall()
	e.SetError(s.id + ": " + s.reason(err))
	tags := s.failureTags()
	if own, hasTags := errors.AsType[*taggedError](err); hasTags && len(own.tags) > 0 {
		tags = own.tags
	}
	switch {
	case s.tracer != nil:
		s.tracer.Failed(s.reason(err))
	case errors.Is(err, context.Canceled): // the batch is abandoned
	case s.drops():
		s.warn("dropped an event that failed", err)
	case len(tags) > 0:
		s.warn("an event failed", err)
	}
	s.dispose(e, tags)
}

func (s *Step) dispose(e *event.Event, failureTags []string) {
	if s.drops() {
		e.Drop()
		return
	}
	s.tag(e, failureTags)
}

func (s *Step) tag(e *event.Event, failureTags []string) {
	for _, tag := range failureTags {
		if s.keepsPayload(e) {
			e.LabelFailure(tag)
		} else {
			e.Fail(tag)
		}
	}
}

func (s *Step) failureTags() []string {
	if s.common.TagOnFailure != nil {
		return s.common.TagOnFailure
	}
	return []string{cmp.Or(s.traits.FailureTag, s.definition.FailureTag)}
}

// has reports whether the step, or one inside it, has a trait.
func (s *Step) has(trait func(*Traits) bool) bool {
	return slices.ContainsFunc(s.all(), func(step *Step) bool { return trait(&step.traits) })
}
