// Package mask is the filter that overwrites sensitive fields.
package mask

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/masking"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "mask",
	Summary: "Redacts, hashes or partly hides fields, and seals the events that it cannot mask.",
}, build)

type settings struct {
	Fields config.Map[event.Ref, config.Block] `required:"true" desc:"Each field, and its rule."`
	Key    config.Secret                       `desc:"The key for hash, and for sealing what cannot be masked. It is required unless ON_FAILURE is drop. Take a long random one, as from: openssl rand -base64 32"`
}

type filter struct {
	rules []masking.Rule
	key   []byte
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Masks = true
	if s.Key != "" {
		setup.Traits.SealKey = func(context.Context) ([]byte, error) { return []byte(s.Key), nil }
	}
	f := &filter{key: []byte(s.Key)}
	var errs []error
	hashes := false
	for _, field := range s.Fields {
		var r rule
		for _, err := range config.Split(r.read(field.Value, f.key)) {
			errs = append(errs, config.Wrongf("FIELDS", "%s: %w", field.Key, err))
		}
		isSame := func(other masking.Rule) bool {
			return slices.EqualFunc(other.Field.Keys(), field.Key.Keys(), strings.EqualFold)
		}
		if slices.ContainsFunc(f.rules, isSame) {
			errs = append(errs, config.Wrongf("FIELDS", "%s has two rules; one covers every letter case", field.Key))
		}
		f.rules = append(f.rules, masking.Rule{Field: field.Key, Optional: r.isOptional, Partial: r.isPartial, Hide: r.masked})
		hashes = hashes || r.method == "hash"
	}
	if hashes && s.Key == "" {
		errs = append(errs, config.Wrongf("KEY", "is required for hash, and %w", config.ErrUnset))
	}
	return f, errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	_, err := masking.Apply(e, f.rules)
	return err
}
