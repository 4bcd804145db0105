// Package quality is the filter that checks fields, and discards, fixes or notes what is wrong.
package quality

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
	"github.com/numastash/numastash/plugins/internal/fill"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "quality",
	Summary: "Checks fields for nulls, ranges, formats and allowed values, and discards, fixes or lets pass what is wrong.",
}, build)

type settings struct {
	Rules config.List[config.Block] `required:"true" desc:"The rules, each with a field, its checks and an action."`
}

type filter struct {
	rules    []rule
	findings event.Ref
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	f := &filter{rules: make([]rule, len(s.Rules)), findings: event.Path("@metadata", "quality")}
	var errs []error
	for i, block := range s.Rules {
		for _, err := range config.Split(f.rules[i].read(block)) {
			errs = append(errs, config.Wrongf("RULES", "rule %d: %w", i+1, err))
		}
	}
	return f, errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	var failures edit.Failures
	for i := range f.rules {
		r := &f.rules[i]
		flaw, err := r.inspect(e.Get(r.field))
		switch {
		case flaw == "":
		case r.action == "discard":
			e.Drop()
			return nil
		case r.action == "fail":
			err = fmt.Errorf("it %s", flaw)
		default:
			if err = f.note(e, r.field.String()+" "+flaw); err == nil && r.action == "fix" {
				err = r.with.Set(e, r.field)
			}
		}
		failures.Add("field", r.field.String(), err)
	}
	return failures.Err()
}

func (f *filter) note(e *event.Event, finding string) error {
	if e.Stored(f.findings) == nil {
		return e.Set(f.findings, e.NewArray(e.NewString(finding)))
	}
	return e.Add(f.findings, e.NewString(finding))
}

type rule struct {
	field   event.Ref
	notNull bool
	checks  []check
	action  string
	with    *fill.Method
}

// check tests a string, number or boolean. Its flaw completes "the field …", and never quotes the value.
type check struct {
	passes func(*event.Value) (bool, error)
	flaw   string
}

func (r *rule) read(block config.Block) error {
	if !block.IsMap() {
		return errors.New("write a list of maps, such as [{field: id, not_null: true}]")
	}
	r.action = "fail"
	var least, most bound
	err := block.Read(map[string]func(config.Block) error{
		"field":    config.Into(&r.field),
		"not_null": config.Into(&r.notNull),
		"min":      config.Into(&least),
		"max":      config.Into(&most),
		"format":   adding(r, formatCheck),
		"pattern":  adding(r, patternCheck),
		"one_of":   adding(r, enumerationCheck),
		"action":   config.Into(&r.action),
		"with":     func(b config.Block) error { r.with = new(fill.Method); return config.Into(r.with)(b) },
	})
	if err == nil && (least.text != "" || most.text != "") {
		var c check
		c, err = rangeCheck(least, most)
		r.checks = append(r.checks, c)
	}
	r.action = strings.ToLower(r.action)
	switch {
	case err != nil:
		return err
	case r.field.IsZero():
		return errors.New("it needs a field")
	case !r.notNull && len(r.checks) == 0:
		return errors.New("it needs a check: not_null, min, max, format, pattern or one_of")
	case !slices.Contains([]string{"fail", "discard", "fix", "ignore"}, r.action):
		return fmt.Errorf("the action %q is not one of fail, discard, fix, ignore", r.action)
	case (r.action == "fix") != (r.with != nil):
		return errors.New("action: fix and with go together")
	}
	return nil
}

// adding returns the reader of a setting that makes a check.
func adding[Setting any](r *rule, newCheck func(Setting) (check, error)) func(config.Block) error {
	return func(block config.Block) error {
		setting, err := config.As[Setting](block)
		if err != nil {
			return err
		}
		c, err := newCheck(setting)
		r.checks = append(r.checks, c)
		return err
	}
}

// inspect returns a value's first flaw, or "". An error says that there is no answer.
func (r *rule) inspect(v *event.Value) (flaw string, err error) {
	if fill.IsMissing(v) {
		if r.notNull {
			return "is missing", nil
		}
		return "", nil
	}
	for _, c := range r.checks {
		if !v.IsScalar() {
			return c.flaw, nil
		}
		if passes, err := c.passes(v); err != nil {
			return "", err
		} else if !passes {
			return c.flaw, nil
		}
	}
	return "", nil
}
