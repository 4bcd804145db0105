// Package prune is the filter that removes fields by patterns for their names or values.
package prune

import (
	"context"
	"errors"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "prune",
	Summary: "Removes fields by regular expressions for their names or values.",
}, build)

type settings struct {
	WhitelistNames  config.List[string]        `desc:"Patterns. A field at the top of the event stays only if its name matches one."`
	BlacklistNames  config.List[string]        `desc:"Patterns. Such a field goes if its name matches one. The default finds names with an unfilled %{field}."`
	WhitelistValues config.Map[string, string] `desc:"Fields, each with a pattern that its value must match to stay."`
	BlacklistValues config.Map[string, string] `desc:"Fields, each with a pattern that removes a value which matches it."`
	Interpolate     bool                       `desc:"Whether %{field} in a pattern or a field's name stands for that field's text."`
}

// rule removes what matches any of its patterns, or with keepsMatches what matches none.
type rule struct {
	patterns     []*edit.Pattern
	keepsMatches bool
	field        func(*event.Event) (event.Ref, error) // nil for a rule about names
}

type filter []rule

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if !setup.Given("BLACKLIST_NAMES") {
		s.BlacklistNames = []string{`%\{[^}]+\}`}
	}
	var f filter
	var errs []error
	add := func(option string, r rule, texts ...string) {
		for _, text := range texts {
			pattern, err := edit.NewPattern(text, s.Interpolate)
			r.patterns, errs = append(r.patterns, pattern), append(errs, config.Wrong(option, err))
		}
		if len(texts) > 0 {
			f = append(f, r)
		}
	}
	add("WHITELIST_NAMES", rule{keepsMatches: true}, s.WhitelistNames...)
	add("BLACKLIST_NAMES", rule{}, s.BlacklistNames...)
	addValues := func(option string, keepsMatches bool, entries config.Map[string, string]) {
		for _, entry := range entries {
			field, err := s.parseField(entry.Key)
			errs = append(errs, config.Wrong(option, err))
			add(option, rule{keepsMatches: keepsMatches, field: field}, entry.Value)
		}
	}
	addValues("WHITELIST_VALUES", true, s.WhitelistValues)
	addValues("BLACKLIST_VALUES", false, s.BlacklistValues)
	return f, errors.Join(errs...)
}

func (s *settings) parseField(name string) (func(*event.Event) (event.Ref, error), error) {
	if s.Interpolate {
		template := new(event.RefTemplate)
		err := template.UnmarshalText([]byte(name))
		return template.Ref, err
	}
	var field event.Ref
	err := field.UnmarshalText([]byte(name))
	return func(*event.Event) (event.Ref, error) { return field, nil }, err
}

// unwanted is what goes. All rules see the whole event first, since a pattern may read a field that another rule removes.
type unwanted struct {
	names  map[string]bool
	values []unwantedValues
}

type unwantedValues struct {
	field event.Ref
	texts map[string]bool // its own, or those of its elements
}

func (f filter) Apply(_ context.Context, e *event.Event) error {
	found := unwanted{names: map[string]bool{}}
	for i := range f {
		var err error
		if f[i].field == nil {
			err = f[i].findNames(e, &found)
		} else {
			err = f[i].findValues(e, &found)
		}
		if err != nil {
			return err
		}
	}
	return found.removeFrom(e)
}

func (r *rule) removes(e *event.Event, text string) (bool, error) {
	for _, pattern := range r.patterns {
		if matches, err := pattern.Matches(e, text); matches || err != nil {
			return !r.keepsMatches, err
		}
	}
	return r.keepsMatches, nil
}

func (r *rule) findNames(e *event.Event, found *unwanted) error {
	for name := range e.Root().Fields() {
		removes, err := r.removes(e, name)
		if err != nil {
			return err
		} else if removes {
			found.names[name] = true
		}
	}
	return nil
}

func (r *rule) findValues(e *event.Event, found *unwanted) error {
	field, err := r.field(e)
	values := e.Stored(field)
	if err != nil || values.Kind() <= event.Null {
		return err
	}
	if values.Kind() != event.Array {
		values = e.NewArray(values)
	}
	texts := map[string]bool{}
	for _, v := range values.Elements() {
		removes, err := r.removes(e, v.Text())
		if err != nil {
			return err
		} else if removes {
			texts[v.Text()] = true
		}
	}
	if len(texts) > 0 {
		found.values = append(found.values, unwantedValues{field, texts})
	}
	return nil
}

func (u *unwanted) removeFrom(e *event.Event) error {
	for _, values := range u.values {
		kept := e.NewArray()
		for _, element := range e.Stored(values.field).Elements() {
			if !values.texts[element.Text()] {
				kept.Append(element)
			}
		}
		if kept.Len() == 0 {
			e.Remove(values.field)
		} else if err := e.Set(values.field, kept); err != nil {
			return err
		}
	}
	e.Root().DeleteFunc(func(name string) bool { return u.names[name] })
	return nil
}
