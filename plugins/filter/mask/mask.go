// Package mask is the filter that overwrites sensitive fields.
package mask

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/masking"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/fill"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "mask",
	Summary: "Redacts, hashes or partly hides fields, and seals the events that it cannot mask.",
	MayMask: true,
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
	var errs config.Checks
	hashes := false
	for _, field := range s.Fields {
		var r rule
		for _, err := range config.Split(r.read(field.Value, f.key)) {
			errs = append(errs, config.Wrongf("FIELDS", "%s: %w", field.Key, err))
		}
		isSame := func(other masking.Rule) bool {
			return slices.EqualFunc(other.Field.Keys(), field.Key.Keys(), strings.EqualFold)
		}
		errs.WrongIf(slices.ContainsFunc(f.rules, isSame), "FIELDS", "%s has two rules; one covers every letter case", field.Key)
		f.rules = append(f.rules, masking.Rule{Field: field.Key, Optional: r.isOptional, Partial: r.isPartial, Hide: r.masked})
		hashes = hashes || r.method == "hash"
	}
	errs.WrongIf(hashes && s.Key == "", "KEY", "is required for hash, and %w", config.ErrUnset)
	return f, errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	_, err := masking.Apply(e, f.rules)
	return err
}

type rule struct {
	isPartial  bool
	isOptional bool
	method     string
	mask       func(plain string) (string, error)
}

func (r *rule) read(block config.Block, key []byte) error {
	var first, last int
	var pattern string
	var with *string
	var err error
	if block.IsMap() {
		err = block.Read(map[string]func(config.Block) error{
			"method": config.Into(&r.method), "optional": config.Into(&r.isOptional),
			"keep_first": config.Into(&first), "keep_last": config.Into(&last), "pattern": config.Into(&pattern),
			"with": func(b config.Block) error { with = new(string); return config.Into(with)(b) },
		})
	} else {
		r.method, err = config.As[string](block)
	}
	orElse := func(text string) string { return *cmp.Or(with, &text) }
	keeps := first != 0 || last != 0
	r.method = strings.ToLower(r.method)
	switch {
	case err != nil:
		return err
	case keeps && pattern != "" || r.method != "" && (keeps || pattern != ""):
		return errors.New("a rule takes only one of method, pattern, and keep_first with keep_last")
	case first < 0 || last < 0:
		return errors.New("keep_first and keep_last cannot be below 0")
	case keeps:
		r.mask = keeping(first, last, orElse("*"))
	case pattern != "":
		r.isPartial = true
		r.mask, err = replacing(pattern, orElse("***"))
	case r.method == "hash" && with != nil:
		return errors.New("hash takes no with")
	case r.method == "hash":
		r.mask = hashing(key)
	case r.method == "redact" || r.method == "" && block.IsMap():
		r.method, r.mask = "redact", func(string) (string, error) { return orElse("***"), nil }
	default:
		return fmt.Errorf("%q is neither redact nor hash", r.method)
	}
	return err
}

// keeping hides all of a text that is too short to have anything hidden otherwise.
func keeping(first, last int, with string) func(string) (string, error) {
	return func(plain string) (string, error) {
		length := utf8.RuneCountInString(plain)
		if length-first <= last {
			return strings.Repeat(with, length), nil
		}
		characters := []rune(plain)
		return string(characters[:first]) + strings.Repeat(with, length-first-last) + string(characters[length-last:]), nil
	}
}

func replacing(pattern, with string) (func(string) (string, error), error) {
	re, err := regex.Compile(pattern, regex.Options{Timeout: regex.DefaultTimeout})
	if err != nil {
		return nil, err
	}
	return func(plain string) (string, error) { return re.ReplaceAll(plain, with) }, re.CheckReplacement(with)
}

func hashing(key []byte) func(string) (string, error) {
	macs := sync.Pool{New: func() any { return hmac.New(sha256.New, key) }}
	return func(plain string) (string, error) {
		mac := macs.Get().(hash.Hash)
		defer macs.Put(mac)
		mac.Reset()
		mac.Write([]byte(plain))
		return hex.EncodeToString(mac.Sum(nil)), nil
	}
}

func (r *rule) masked(e *event.Event, plain *event.Value) (*event.Value, error) {
	switch {
	case fill.IsMissing(plain):
		return plain, nil
	case plain.Kind() == event.Object && r.method == "":
		return nil, errors.New("it is an object; name the fields inside it, or redact it whole")
	case plain.Kind() == event.Array && r.method != "redact":
		all := e.NewArray()
		for _, element := range plain.Elements() {
			masked, err := r.masked(e, element)
			if err != nil {
				return nil, err
			}
			all.Append(masked)
		}
		return all, nil
	}
	text, err := r.mask(plain.Text())
	return e.NewString(text), err
}
