// Package cef is the filter that parses ArcSight's Common Event Format.
package cef

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/cef"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "cef",
	Summary:    "Parses a line of Common Event Format into typed fields.",
	Parses:     true,
	FailureTag: "_cefparsefailure",
}, build)

type settings struct {
	Source                event.Ref    `default:"message" desc:"The field that holds the line. The parsed fields take its place."`
	Target                event.Ref    `desc:"Where the fields go. Without it they go into the event."`
	RawMessageField       event.Ref    `desc:"A field that keeps the line."`
	InvalidMessageField   event.Ref    `desc:"The field to which a line that cannot be read is moved. The event then goes on untagged."`
	Locale                string       `default:"en-US" desc:"The language of the names of months, such as fr-FR. English is always read too."`
	Timezone              timefmt.Zone `default:"UTC" desc:"The time zone to use where neither a time nor its line names one."`
	InferenceStrategy     string       `default:"custom-extensions-inferred" oneof:"headers-only,headers-and-extensions,custom-extensions-as-strings,custom-extensions-inferred" desc:"Which fields there are without a schema."`
	AcceptEmptyExtensions bool         `default:"true" desc:"Reads an extension without a value as null. If false, it is a failure."`
	SchemaText            schema       `desc:"An Avro record that names the fields and their types."`
	registrySettings
}

// filter does not set Traits.Waits: it waits only for its first schemas, and a goroutine for each event would cost more than parsing.
type filter struct {
	settings
	strategy strategy
	rawKey   string // the name that RAW_MESSAGE_FIELD takes among the parsed fields, if it does
	clock    *cef.Clock
	registry *registry
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	locale, badLocale := timefmt.LoadLocale(s.Locale)
	f := &filter{
		settings: s,
		strategy: strategy(slices.Index(strategyNames[:], s.InferenceStrategy)),
		clock:    cef.NewClock(timefmt.Context{Zone: s.Timezone.Location, Locale: locale, Now: setup.Now}),
	}
	var badRegistry error
	if s.SchemaRegistryURL.String() != "" {
		f.registry, badRegistry = newRegistry(s.registrySettings, setup)
	}
	return f, errors.Join(config.Wrong("LOCALE", badLocale), badRegistry, f.placeRawField(), checkSchemaOptions(setup))
}

func (f *filter) placeRawField() error {
	raw, depth := f.RawMessageField, len(f.Target.Keys())
	isAmongParsed := !raw.IsZero() && (f.Target.IsZero() || f.Target.Contains(raw))
	if raw.Contains(f.Target) || isAmongParsed && slices.Contains(cef.HeaderNames[:], raw.Keys()[depth]) {
		return config.Wrongf("RAW_MESSAGE_FIELD", "would overwrite parsed fields")
	}
	if isAmongParsed {
		f.rawKey = raw.Keys()[depth]
	}
	return nil
}

func checkSchemaOptions(setup *node.Setup) error {
	var errs config.Checks
	hasRegistry, hasText := setup.Given("SCHEMA_REGISTRY_URL"), setup.Given("SCHEMA_TEXT")
	for _, option := range config.OptionsOf[registrySettings]() {
		errs.WrongIf(!hasRegistry && setup.Given(option.Name), option.Name, "needs %s", setup.Name("SCHEMA_REGISTRY_URL"))
	}
	errs.WrongIf(hasRegistry && hasText, "SCHEMA_TEXT", "is not used with a registry")
	errs.WrongIf((hasRegistry || hasText) && setup.Given("INFERENCE_STRATEGY"), "INFERENCE_STRATEGY", "is not used with a schema")
	return errors.Join(errs...)
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	source := e.Stored(f.Source)
	if source.Kind() <= event.Null {
		return node.ErrSkip
	}
	if source.Kind() != event.String {
		return fmt.Errorf("%s is %s, not a text", f.Source, source.Kind())
	}
	s, text, err := f.schemaOf(ctx, e, source.Text())
	if err != nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	record, err := f.parse(e.Arena, text, s)
	if err != nil && !f.InvalidMessageField.IsZero() {
		if unmoved := e.Move(f.Source, f.InvalidMessageField); unmoved != nil {
			return errors.Join(err, unmoved)
		}
		e.SetError("cef: " + err.Error())
		node.RecordUnparsed(e)
		return node.ErrSkip
	}
	if record == nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	return errors.Join(f.store(e, record, text), err)
}

func (f *filter) schemaOf(ctx context.Context, e *event.Event, text string) (_ *schema, rest string, err error) {
	if f.registry == nil {
		return &f.SchemaText, text, nil
	}
	ref, rest, err := f.registry.referenceOf(e, text)
	if err != nil {
		return nil, rest, err
	}
	s, err := f.registry.schema(ctx, ref)
	return s, rest, err
}

// parse returns a record beside its error if only a value is wrong.
func (f *filter) parse(arena *event.Arena, text string, s *schema) (*event.Value, error) {
	r := reading{filter: f, arena: arena}
	if err := r.line.Read(text, arena.Limits()); err != nil {
		return nil, err
	}
	if len(s.fields) == 0 {
		record := r.record(f.strategy)
		return record, r.misfit
	}
	texts := r.record(allAsText)
	if f.rawKey != "" {
		texts.Put(f.rawKey, arena.NewString(text))
	}
	return s.apply(&r, texts)
}

func (f *filter) store(e *event.Event, record *event.Value, text string) error {
	if f.Target.IsZero() {
		e.Remove(f.Source)
		merge(e, record)
	} else if err := e.Move(f.Source, f.Target); err != nil { // unlike a removal, that keeps the line if it fails
		return err
	} else if err := e.Set(f.Target, record); err != nil {
		return err
	}
	if f.RawMessageField.IsZero() {
		return nil
	}
	if err := e.Set(f.RawMessageField, e.NewString(text)); err != nil {
		return errors.Join(err, e.Set(f.Source, e.NewString(text)))
	}
	return nil
}

func merge(e *event.Event, record *event.Value) {
	if e.Root().Len() == 0 {
		e.SetPayload(record)
		return
	}
	for name, value := range record.Fields() {
		e.Root().Put(name, value)
	}
}
