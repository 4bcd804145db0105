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
	"github.com/numastash/numastash/pkg/metrics"
)

// NewFields is the setting ADD_FIELD.
type NewFields = config.Hash[event.RefTemplate, config.List[event.Template]]

type filterSettings struct {
	AddField     NewFields                      `desc:"Fields to add after a success. One that is already there becomes an array."`
	RemoveField  config.List[event.RefTemplate] `desc:"Fields to remove after a success."`
	AddTag       config.List[event.Template]    `desc:"Tags to add after a success. They are Numaflow tags too, so edges can test them."`
	RemoveTag    config.List[event.Template]    `desc:"Tags to remove after a success."`
	TagOnFailure config.List[string]            `desc:"Tags for an event that the node fails on, in place of its own failure tag. With [] a failure is not marked."`
	OnFailure    string                         `default:"tag" oneof:"tag,drop" desc:"Whether an event that the node fails on goes on, tagged, or is dropped."`
	ID           string                         `desc:"The name in metrics, logs and failure reasons."`
}

// Step is a filter with the common options and the failure rules around it: a vertex's one
// filter, or a step of a chain.
type Step struct {
	*reporter
	filter     Filter
	definition *Definition
	common     filterSettings
	concealed  []event.Ref // by the filter, or by a step inside it
	harmless   []string    // failure tags after which a concealed field is still in its place
	hushed     []event.Ref // concealed by this step or one around it
}

// Composite is a filter that runs steps, whose failures are then its own.
type Composite interface {
	Steps() []*Step
}

// NewStep makes a step from a block of options. The id names it unless the options do.
func (s *Setup) NewStep(d *Definition, options config.Block, id string) (*Step, error) {
	scope := s.host.Variables.StepScope(options)
	step := s.newStep(d, scope, id)
	return step, scope.Close()
}

func (s *Setup) newStep(d *Definition, scope *config.Scope, id string) *Step {
	step := &Step{definition: d, filter: d.newFilter(scope, s), common: config.Load[filterSettings](scope)}
	step.reporter = s.newReporter(d, cmp.Or(step.common.ID, id))
	if !scope.HasProblems() { // or the filter may be half made
		if step.concealed = concealedBy(step.filter); len(step.concealed) > 0 {
			step.harmless = s.Catalog.harmlessFailures()
			step.hush(step.concealed)
		}
		step.announceDiscards()
	}
	return step
}

func (s *Step) announceDiscards() {
	copier, ok := s.filter.(Copier)
	if !ok {
		return
	}
	templates := fmt.Sprint(s.common.AddTag, s.common.RemoveTag)
	for i := range s.common.AddField {
		templates += fmt.Sprint(&s.common.AddField[i].Key, s.common.AddField[i].Value)
	}
	s.common.RemoveField = slices.DeleteFunc(s.common.RemoveField, func(name event.RefTemplate) bool {
		field, err := event.ParseRef(name.String())
		return err == nil && !mentions(templates, field) && copier.Discards(field)
	})
}

func mentions(templates string, field event.Ref) bool {
	top := field.Keys()[0]
	return strings.Contains(templates, "%{"+top+"}") || strings.Contains(templates, "["+top+"]")
}

// Apply runs the step on one event. Whatever goes wrong is in the event afterwards.
func (s *Step) Apply(ctx context.Context, e *event.Event) {
	if s.tracer != nil {
		done := s.tracer.Step(s.id, e)
		s.apply(ctx, e)
		done()
		return
	}
	if s.counters == nil {
		s.apply(ctx, e)
		return
	}
	start := time.Now()
	s.count(e, s.apply(ctx, e), time.Since(start))
}

func (s *Step) count(e *event.Event, failed bool, spent time.Duration) {
	tally := metrics.Tally{In: 1, Time: spent}
	for range e.Outputs {
		tally.Out++
	}
	if failed {
		tally.Failed = 1
	}
	if tally.Out == 0 {
		tally.Dropped = 1
	}
	s.counters.Add(tally)
}

func (s *Step) apply(ctx context.Context, e *event.Event) (failed bool) {
	earlier := e.Failures()
	if err := s.call(ctx, e); err != nil {
		if _, endsRun := errors.AsType[*gaveUp](err); endsRun {
			s.halt(ctx, e, err)
			return true
		}
		if failed = !errors.Is(err, ErrSkip); failed {
			s.fail(e, s.conceal(e, err))
		}
		return failed
	}
	for out := range e.Outputs {
		if out.FailedSince(earlier) { // a step inside the filter has already said why
			failed = true
			s.dispose(out, s.common.TagOnFailure)
		} else if err := s.succeed(out); err != nil {
			failed = true
			s.fail(out, err)
		}
	}
	return failed
}

func (s *Step) call(ctx context.Context, e *event.Event) (err error) {
	defer catchPanic(&err)
	if len(s.concealed) > 0 {
		return s.applyConcealing(ctx, e)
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
	if e.Recall(); s.hushed != nil {
		err = s.hushReason(e, err)
	}
	e.SetError(s.id + ": " + s.reason(err))
	tags := s.failureTags()
	switch {
	case s.tracer != nil:
		s.tracer.Note("failed: " + s.reason(err))
	case errors.Is(err, context.Canceled): // the batch is abandoned
	case s.common.OnFailure == "drop":
		s.warn("dropped an event that failed", err)
	case len(tags) > 0:
		s.warn("an event failed", err)
	}
	s.dispose(e, tags)
}

func (s *Step) dispose(e *event.Event, failureTags []string) {
	if s.common.OnFailure == "drop" {
		e.Drop()
		return
	}
	s.removeConcealed(e)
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
	return []string{s.definition.FailureTag}
}

func (s *Step) waits() bool {
	if s == nil {
		return false
	}
	if composite, ok := s.filter.(Composite); ok && slices.ContainsFunc(composite.Steps(), (*Step).waits) {
		return true
	}
	waiter, ok := s.filter.(Waiter)
	return ok && waiter.Waits()
}

func (s *Step) connectors() (all []func(context.Context) error) {
	if s == nil {
		return nil
	}
	if connector, ok := s.filter.(Connector); ok {
		all = append(all, func(ctx context.Context) error { return s.variables.RedactError(connector.Connect(ctx)) })
	}
	if composite, ok := s.filter.(Composite); ok {
		for _, inner := range composite.Steps() {
			all = append(all, inner.connectors()...)
		}
	}
	return all
}

func (s *Step) labels() (labels []string) {
	if s == nil {
		return nil
	}
	if labeller, ok := s.filter.(Labeller); ok {
		labels = labeller.Labels()
	}
	if composite, ok := s.filter.(Composite); ok {
		for _, inner := range composite.Steps() {
			labels = append(labels, inner.labels()...)
		}
	}
	return labels
}

// Failures lists the sets of Numaflow tags with which a failed event can leave the step.
// A chain with wrong settings may hold a nil step, which has none.
func (s *Step) Failures() [][]string {
	if s == nil || s.common.OnFailure == "drop" {
		return nil
	}
	var sets [][]string
	if composite, ok := s.filter.(Composite); ok {
		for _, inner := range composite.Steps() {
			for _, tags := range inner.Failures() {
				sets = append(sets, append(tags, s.common.TagOnFailure...))
			}
		}
	}
	if tags := s.failureTags(); len(tags) > 0 {
		sets = append(sets, append(slices.Clone(tags), event.FailureLabel))
	}
	return sets
}
