// Package mutate is the filter that renames, converts and otherwise changes fields.
package mutate

import (
	"context"
	"errors"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "mutate",
	Summary:    "Renames, replaces, converts, splits, joins, merges and copies fields.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	FailureTag: "_mutate_error",
}, build)

type settings struct {
	Coerce           config.Map[event.Ref, event.Template]            `desc:"Values for fields that are there and null."`
	Rename           config.Map[event.RefTemplate, event.RefTemplate] `desc:"Each field's new name. A field that has that name is overwritten."`
	Update           config.Map[event.Ref, event.Template]            `desc:"New values for fields that are there."`
	Replace          config.Map[event.RefTemplate, event.Template]    `desc:"New values for fields, whether they are there or not."`
	Convert          config.Map[event.Ref, convert.Type]              `desc:"Each field's new type: integer, integer_eu, float, float_eu, string or boolean."`
	ConvertDefault   string                                           `desc:"The value to use where the field cannot be converted. The event is then not tagged as a failure."`
	LenientBooleans  bool                                             `desc:"Whether a value that is no boolean stays as it is with no failure, as in Logstash."`
	Gsub             config.List[string]                              `desc:"A list in groups of three: a field, a regular expression, and the text that replaces each match."`
	GsubQuotesFields bool                                             `default:"true" desc:"Whether what %{field} puts into a pattern or a replacement is plain text. If not, it is read as a part of them, as in Logstash."`
	Uppercase        config.List[event.Ref]                           `desc:"Fields to put in upper case."`
	Capitalize       config.List[event.Ref]                           `desc:"Fields to put in lower case, with the first character in upper."`
	Lowercase        config.List[event.Ref]                           `desc:"Fields to put in lower case."`
	Strip            config.List[event.Ref]                           `desc:"Fields to strip of the white space at both ends."`
	Split            config.Map[event.Ref, string]                    `desc:"Strings to split into arrays, each with its separator."`
	Join             config.Map[event.Ref, string]                    `desc:"Arrays to join into strings, each with its separator."`
	Merge            config.Map[event.Ref, config.List[event.Ref]]    `desc:"Each field with the fields to merge into it."`
	Copy             config.Map[event.Ref, event.Ref]                 `desc:"Each field with the name of its copy. A field that has that name is overwritten."`
	convert.Missing
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.KeepsNothing = true
	wrongDefault := s.applyConvertDefault()
	for i, entry := range s.Convert {
		if s.LenientBooleans && entry.Value.IsBoolean() {
			entry.Value = entry.Value.OrUnchanged()
		}
		s.Convert[i].Value = s.Nullable(entry.Value)
	}
	substitutions, wrongGsub := s.substitutions()
	return slices.Concat(
		withArguments("coerce", s.Coerce, edit.Coerce),
		withTemplatedFields("rename", s.Rename, rename),
		withArguments("update", s.Update, edit.Update),
		withTemplatedFields("replace", s.Replace, replace),
		withArguments("convert", s.Convert, edit.Convert),
		withArguments("gsub", substitutions, edit.Substitute),
		onFields("uppercase", s.Uppercase, edit.Uppercase),
		onFields("capitalize", s.Capitalize, edit.Capitalize),
		onFields("lowercase", s.Lowercase, edit.Lowercase),
		onFields("strip", s.Strip, edit.Strip),
		withArguments("split", s.Split, edit.Split),
		withArguments("join", s.Join, edit.Join),
		withArguments("merge", s.merges(), edit.Merge),
		withArguments("copy", s.Copy, edit.Copy),
	), errors.Join(wrongDefault, wrongGsub)
}

func rename(e *event.Event, from event.Ref, name *event.RefTemplate) error {
	to, err := name.Ref(e)
	if err == nil {
		return e.Move(from, to)
	}
	if e.Get(from) == nil {
		return nil
	}
	return err
}

func replace(e *event.Event, field event.Ref, value *event.Template) error {
	return edit.Replace(e, field, *value)
}

func (s *settings) applyConvertDefault() error {
	if s.ConvertDefault == "" {
		return nil
	}
	var errs []error
	for i, conversion := range s.Convert {
		var err error
		if s.Convert[i].Value, err = conversion.Value.Or(s.ConvertDefault); err != nil {
			errs = append(errs, config.Wrongf("CONVERT_DEFAULT", "for %s: %w", conversion.Key, err))
		}
	}
	return errors.Join(errs...)
}

func (s *settings) substitutions() (all config.Map[event.Ref, *edit.Substitution], err error) {
	if len(s.Gsub)%3 != 0 {
		return nil, config.Wrongf("GSUB", "needs a field, a pattern and a replacement each time, but has %d items", len(s.Gsub))
	}
	for three := range slices.Chunk(s.Gsub, 3) {
		field, badField := event.ParseRef(three[0])
		substitution, badPattern := edit.NewSubstitution(three[1], three[2], s.GsubQuotesFields)
		all = append(all, config.Pair[event.Ref, *edit.Substitution]{Key: field, Value: substitution})
		err = errors.Join(err, badField, badPattern)
	}
	return all, config.Wrong("GSUB", err)
}

func (s *settings) merges() (all config.Map[event.Ref, event.Ref]) {
	for _, merge := range s.Merge {
		for _, from := range merge.Value {
			all = append(all, config.Pair[event.Ref, event.Ref]{Key: merge.Key, Value: from})
		}
	}
	return all
}

// operation is one option's work on one field.
type operation struct {
	option, field string
	apply         func(*event.Event) error
}

type operations []operation

func (all operations) Apply(_ context.Context, e *event.Event) error {
	var failures edit.Failures
	for i := range all {
		if err := all[i].apply(e); err != nil {
			failures.Add(all[i].option, all[i].field, err)
		}
	}
	return failures.Err()
}

func onFields(option string, fields []event.Ref, change func(*event.Event, event.Ref) error) (all operations) {
	for _, field := range fields {
		all = append(all, operation{option, field.String(), func(e *event.Event) error { return change(e, field) }})
	}
	return all
}

func withArguments[A any](option string, fields config.Map[event.Ref, A], change func(*event.Event, event.Ref, A) error) (all operations) {
	for _, pair := range fields {
		all = append(all, operation{option, pair.Key.String(), func(e *event.Event) error { return change(e, pair.Key, pair.Value) }})
	}
	return all
}

func withTemplatedFields[A any](option string, fields config.Map[event.RefTemplate, A], change func(*event.Event, event.Ref, *A) error) (all operations) {
	for _, pair := range fields {
		all = append(all, operation{option, pair.Key.String(), func(e *event.Event) error {
			field, err := pair.Key.Ref(e)
			if err != nil {
				return err
			}
			return change(e, field, &pair.Value)
		}})
	}
	return all
}
