// Package quality is the filter that checks fields, and discards, fixes or notes what is wrong.
package quality

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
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
