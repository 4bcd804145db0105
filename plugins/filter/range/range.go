// Package rangefilter is the filter that acts on events by the size of a field.
package rangefilter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "range",
	Summary: "Tags, marks or drops an event if a number, or the length of a text, is in a range.",
}, build)

type settings struct {
	Ranges config.List[string] `desc:"Four items for each range: a field, the least value, the greatest, and drop, tag:NAME or field:NAME:VALUE."`
	Negate bool                `desc:"Whether to act on values outside each range."`
}

const itemsPerRule = 4

type rule struct {
	field           event.Ref
	least, greatest convert.Decimal
	act             func(*event.Event) error // nil drops
}

type filter struct {
	rules  []rule
	negate bool
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if len(s.Ranges)%itemsPerRule != 0 {
		return nil, config.Wrongf("RANGES", "must have four items for each range: a field, two numbers and an action")
	}
	f := &filter{negate: s.Negate}
	var errs []error
	for items := range slices.Chunk(s.Ranges, itemsPerRule) {
		r, err := parseRule(items, setup.Traits)
		errs = append(errs, err)
		f.add(r)
	}
	return f, config.Wrong("RANGES", errors.Join(errs...))
}

// add keeps the rules of one field together, which is the order that Logstash applies them in.
func (f *filter) add(r rule) {
	at := len(f.rules)
	for i := range f.rules {
		if f.rules[i].field.Equal(r.field) {
			at = i + 1
		}
	}
	f.rules = slices.Insert(f.rules, at, r)
}

func parseRule(items []string, traits *node.Traits) (rule, error) {
	field, fieldErr := event.ParseRef(items[0])
	least, leastErr := parseBound(items[1])
	greatest, greatestErr := parseBound(items[2])
	act, actErr := parseAction(items[3], traits)
	return rule{field, least, greatest, act}, errors.Join(fieldErr, leastErr, greatestErr, actErr)
}

func parseBound(text string) (convert.Decimal, error) {
	bound, isNumber := convert.ParseDecimal(text)
	if !isNumber {
		return bound, fmt.Errorf("%q is not a number", text)
	}
	return bound, nil
}

func parseAction(text string, traits *node.Traits) (act func(*event.Event) error, err error) {
	kind, argument, _ := strings.Cut(text, ":")
	name, value, _ := strings.Cut(argument, ":")
	switch {
	case text == "drop":
	case kind == "tag" && argument != "":
		act, err = tagging(argument, traits)
	case kind == "field" && value != "":
		act, err = adding(name, value)
	default:
		err = fmt.Errorf("%q is not an action: write drop, tag:NAME or field:NAME:VALUE", text)
	}
	return act, err
}

func tagging(name string, traits *node.Traits) (func(*event.Event) error, error) {
	tag, err := event.ParseTemplate(name)
	traits.Tags = append(traits.Tags, node.TagsOf(tag)...)
	return func(e *event.Event) error {
		e.AddTag(tag.Render(e))
		return nil
	}, err
}

func adding(name, text string) (func(*event.Event) error, error) {
	var field event.RefTemplate
	value, err := event.ParseTemplate(text)
	isNumber := isPlainNumber(text)
	return func(e *event.Event) error {
		ref, err := field.Ref(e)
		if err != nil {
			return err
		}
		if isNumber {
			return e.Add(ref, e.NewNumber(text))
		}
		return e.Add(ref, e.NewString(value.Render(e)))
	}, errors.Join(field.UnmarshalText([]byte(name)), err)
}

// isPlainNumber reports whether a number would be written just so. A version such as 1.10 or a code such as 007 stays text.
func isPlainNumber(text string) bool {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(n, 10) == text
	}
	f, err := strconv.ParseFloat(text, 64)
	return err == nil && event.NewArena(event.DefaultLimits).NewFloat(f).Text() == text
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	for i := range f.rules {
		r := &f.rules[i]
		value := e.Get(r.field)
		if value == nil || r.holds(value) == f.negate {
			continue
		}
		if r.act == nil {
			e.Drop()
			return nil
		}
		if err := r.act(e); err != nil {
			return err
		}
	}
	return nil
}

func (r *rule) holds(value *event.Value) bool {
	var digits string
	switch value.Kind() {
	case event.Number:
		digits = value.Text()
	case event.String:
		digits = strconv.Itoa(utf8.RuneCountInString(value.Text()))
	}
	size, hasSize := convert.ParseDecimal(digits)
	return hasSize && r.least.Compare(size) <= 0 && size.Compare(r.greatest) <= 0
}
