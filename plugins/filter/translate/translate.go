// Package translate is the filter that looks values up in a dictionary.
package translate

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/reload"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:     "translate",
	Summary:  "Looks a value up in a dictionary.",
	Logstash: []logstash.Import{{Renamed: map[string]string{"field": "source", "destination": "target"}}},
}, build)

type settings struct {
	Source           event.Ref      `required:"true" desc:"The field to look up. If it is an array, its first element is used."`
	Target           event.Ref      `desc:"Where the result goes. The default is translation, and under ECS the source."`
	Dictionary       entries        `desc:"Each key with its value, which may be any JSON."`
	DictionaryPath   string         `file:"true" desc:"A .yaml, .yml, .json or .csv file, in place of DICTIONARY."`
	RefreshInterval  time.Duration  `default:"300" unit:"s" signed:"true" desc:"How often that file is checked for changes; 0 or less for never."`
	RefreshBehaviour string         `default:"merge" oneof:"merge,replace" desc:"With merge, keys that were removed from the file stay until a restart. With replace, they go."`
	Exact            bool           `default:"true" desc:"If false, each key that occurs in the text is replaced there."`
	Regex            bool           `desc:"Whether keys are regular expressions. The first that matches anywhere in the text counts."`
	Fallback         event.Template `desc:"The result where no key matches."`
	Override         bool           `desc:"Whether the result replaces an existing target. By default it does so only if the target is the source itself."`
	IterateOn        event.Ref      `desc:"An array. If it is SOURCE, the target is an array of each element's result; otherwise SOURCE and TARGET are fields of each element."`
	node.ECS
}

type filter struct {
	settings
	hasFallback bool
	current     atomic.Pointer[dictionary]
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if s.Target.IsZero() {
		s.Target = event.Path("translation")
		if s.UsesECS(setup) {
			s.Target = s.Source
		}
	}
	f := &filter{settings: s, hasFallback: setup.Given("FALLBACK")}
	if !setup.Given("OVERRIDE") {
		f.Override = s.Source.Equal(s.Target)
	}
	switch {
	case s.Regex && !s.Exact:
		return nil, config.Wrongf("REGEX", "needs EXACT=true; mutate's GSUB replaces a pattern's matches inside a text")
	case s.DictionaryPath != "" && s.Dictionary != nil:
		return nil, config.Wrongf("DICTIONARY_PATH", "cannot be set beside DICTIONARY")
	case s.DictionaryPath != "":
		following := file{f, &reload.File{Path: s.DictionaryPath, Interval: s.RefreshInterval, Log: setup.Log, Use: f.useFile}}
		return following, config.Wrong("DICTIONARY_PATH", following.Load())
	}
	all, badValue := fromEntries(s.Dictionary)
	fixed, badKey := s.compile(all)
	f.current.Store(fixed)
	return f, config.Wrong("DICTIONARY", errors.Join(badValue, badKey))
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	switch d := f.current.Load(); {
	case f.IterateOn.IsZero():
		return f.translateField(e, d, f.Source, f.Target)
	case f.IterateOn.Equal(f.Source):
		return f.translateValues(e, d)
	default:
		return f.translateObjects(e, d)
	}
}

func (f *filter) translateField(e *event.Event, d *dictionary, source, target event.Ref) error {
	v := e.Get(source)
	if v.Kind() == event.Array {
		v = v.At(0)
	}
	if v == nil || !f.Override && e.Stored(target) != nil {
		return node.ErrSkip
	}
	result, err := f.translate(e, d, v)
	if result == nil {
		return cmp.Or(err, node.ErrSkip)
	}
	return e.Set(target, result)
}

func (f *filter) translateValues(e *event.Event, d *dictionary) error {
	values := e.Get(f.Source)
	if values.Kind() <= event.Null || !f.Override && e.Stored(f.Target) != nil {
		return node.ErrSkip
	}
	if values.Kind() != event.Array {
		values = e.NewArray(values)
	}
	results, found := e.NewArray(), false
	for _, v := range values.Elements() {
		result, err := f.translate(e, d, v)
		if err != nil {
			return err
		}
		found = found || result != nil
		if result == nil && f.Source.Equal(f.Target) {
			result = v // a null in its place would lose it
		}
		results.Append(cmp.Or(result, e.NewNull()))
	}
	if !found {
		return node.ErrSkip
	}
	return e.Set(f.Target, results)
}

func (f *filter) translateObjects(e *event.Event, d *dictionary) error {
	outcome := node.ErrSkip
	for i := range e.Get(f.IterateOn).Elements() {
		element := f.IterateOn.Join(event.Path(strconv.Itoa(i)))
		if err := f.translateField(e, d, element.Join(f.Source), element.Join(f.Target)); err == nil {
			outcome = nil
		} else if !errors.Is(err, node.ErrSkip) {
			return err
		}
	}
	return outcome
}

// translate returns nil where there is no result.
func (f *filter) translate(e *event.Event, d *dictionary, v *event.Value) (*event.Value, error) {
	text := v.Text()
	if v.Kind() == event.Null {
		text = ""
	}
	result, err := d.lookUp(e.Arena, text)
	if result == nil && err == nil && f.hasFallback {
		return e.NewString(f.Fallback.Render(e)), nil
	}
	return result, err
}
