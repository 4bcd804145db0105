// Package mask is the filter that overwrites sensitive fields.
package mask

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/edit"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/fill"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "mask",
	Summary: "Redacts, hashes or partly hides fields, and fails closed.",
	Doc:     doc,
}, build)

type settings struct {
	Fields config.Hash[event.Ref, config.Block] `required:"true" desc:"Each field, and its rule."`
	Key    config.Secret                        `desc:"The key for hash. Take a long random one, as from: openssl rand -base64 32"`
}

type filter []rule

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := make(filter, len(s.Fields))
	var errs []error
	hashes := false
	for i, field := range s.Fields {
		f[i].field, f[i].letters = field.Key, lettersOf(field.Key)
		for _, err := range config.Split(f[i].read(field.Value, []byte(s.Key))) {
			errs = append(errs, config.Wrongf("FIELDS", "%s: %w", field.Key, err))
		}
		hashes = hashes || f[i].method == "hash"
	}
	if hashes && s.Key == "" {
		errs = append(errs, config.Wrongf("KEY", "is required for hash, and %w", config.ErrUnset))
	} else if !hashes && s.Key != "" && errs == nil {
		errs = append(errs, config.Wrongf("KEY", "no rule in %s is hash", setup.Name("FIELDS")))
	}
	return f, errors.Join(errs...)
}

func (f filter) Conceals() []event.Ref {
	fields := make([]event.Ref, len(f))
	for i := range f {
		fields[i] = f[i].field
	}
	return fields
}

func (f filter) Apply(_ context.Context, e *event.Event) error {
	if e.IsObject() {
		e.SetPayload(e.Root()) // the bytes may hold a key twice, and the tree only its last value
	}
	var failures edit.Failures
	for i := range f {
		r := &f[i]
		switch v := e.Stored(r.field); {
		case v == nil && f.hasTwin(e, r):
			return fmt.Errorf("%w: the event has no %s, but a field with much the same name", node.ErrOutOfReach, r.field)
		case v == nil && !r.isOptional:
			failures.Add("cannot mask", r.field.String(), errAbsent)
		case !fill.IsMissing(v):
			failures.Add("cannot mask", r.field.String(), r.overwrite(e, v))
		}
	}
	return failures.Err()
}

var errAbsent = errors.New("it is absent; if it may be, make its rule optional")
