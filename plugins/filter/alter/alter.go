// Package alter is the filter that rewrites fields that have a given value.
package alter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "alter",
	Summary: "Rewrites fields that have a given value, and picks the first value that is there.",
}, build)

type settings struct {
	Condrewrite      config.List[string]              `desc:"A list in groups of three: a field, a text, and the new value that the field gets if it equals that text."`
	Condrewriteother config.List[string]              `desc:"A list in groups of four: a field, a text, another field, and the value that the other field gets if the first equals the text."`
	Coalesce         config.List[config.List[string]] `desc:"A field and then some templates. The field gets the first template whose fields all exist. You can also give a list of such lists."`
}

type change func(*event.Event) error

type changes []change

func build(s settings, _ *node.Setup) (node.Filter, error) {
	rewrites, wrongRewrite := inGroups(s.Condrewrite, 3, rewrite)
	others, wrongOther := inGroups(s.Condrewriteother, 4, rewriteOther)
	all, lists := slices.Concat(rewrites, others), s.Coalesce
	if len(lists) > 0 && len(lists[0]) == 1 { // one flat list
		lists = append(lists[:0:0], slices.Concat(lists...))
	}
	var wrongCoalesce error
	for _, list := range lists {
		c, err := coalesce(list)
		all, wrongCoalesce = append(all, c), errors.Join(wrongCoalesce, err)
	}
	return all, errors.Join(config.Wrong("CONDREWRITE", wrongRewrite), config.Wrong("CONDREWRITEOTHER", wrongOther), config.Wrong("COALESCE", wrongCoalesce))
}

func (all changes) Apply(_ context.Context, e *event.Event) (failure error) {
	for _, c := range all {
		failure = cmp.Or(failure, c(e))
	}
	return failure
}

func inGroups(items []string, size int, compile func([]string) (change, error)) (all changes, err error) {
	if len(items)%size != 0 {
		return nil, fmt.Errorf("needs %d items each time, but has %d", size, len(items))
	}
	for group := range slices.Chunk(items, size) {
		c, wrong := compile(group)
		all, err = append(all, c), errors.Join(err, wrong)
	}
	return all, err
}

func rewrite(items []string) (change, error) {
	field, badField := event.ParseRef(items[0])
	expected, badExpected := event.ParseTemplate(items[1])
	value, badValue := event.ParseTemplate(items[2])
	return func(e *event.Event) error {
		v, text := e.Get(field), expected.Render(e)
		if is(v, text) {
			return edit.Replace(e, field, value)
		}
		for i, element := range v.Elements() {
			if is(element, text) {
				v.SetAt(i, e.NewString(value.Render(e)))
			}
		}
		return nil
	}, errors.Join(badField, badExpected, badValue)
}

func rewriteOther(items []string) (change, error) {
	var other event.RefTemplate
	field, badField := event.ParseRef(items[0])
	expected, badExpected := event.ParseTemplate(items[1])
	badOther := other.UnmarshalText([]byte(items[2]))
	value, badValue := event.ParseTemplate(items[3])
	return func(e *event.Event) error {
		v, text := e.Get(field), expected.Render(e)
		found := is(v, text)
		for _, element := range v.Elements() {
			found = found || is(element, text)
		}
		if !found {
			return nil
		}
		target, err := other.Ref(e)
		if err != nil {
			return err
		}
		return edit.Replace(e, target, value)
	}, errors.Join(badField, badExpected, badOther, badValue)
}

func is(v *event.Value, text string) bool {
	return v.Kind() == event.String && v.Text() == text
}

func coalesce(items []string) (change, error) {
	if len(items) < 2 {
		return nil, errors.New("needs a field and at least one value")
	}
	field, err := event.ParseRef(items[0])
	candidates := make([]event.Template, len(items)-1)
	for i := range candidates {
		err = errors.Join(err, candidates[i].UnmarshalText([]byte(items[i+1])))
	}
	return func(e *event.Event) error {
		for _, candidate := range candidates {
			if text, err := candidate.Resolve(e, nil); err == nil {
				return e.Set(field, e.NewString(text))
			}
		}
		return nil
	}, err
}
