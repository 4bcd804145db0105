// Package fingerprint is the filter that hashes fields.
package fingerprint

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:     "fingerprint",
	Summary:  "Hashes fields, for ids that stay the same and for pseudonyms.",
	Logstash: []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Source               config.List[event.Ref] `default:"message" desc:"The fields to hash. Unless they are concatenated, only the last that is there counts."`
	Target               event.Ref              `desc:"Where the result goes. The default is fingerprint, and under ECS [event][hash]."`
	Method               string                 `default:"sha1" oneof:"sha1,sha256,sha384,sha512,md5,murmur3,murmur3_128,ipv4_network,uuid,punctuation" desc:"How the result is made."`
	Key                  config.Secret          `desc:"Makes a SHA or MD5 an HMAC. For ipv4_network, the length of the prefix."`
	Base64encode         bool                   `desc:"Writes a hash in base64, not in hexadecimal or, for murmur3, as a number."`
	ConcatenateSources   bool                   `desc:"Hashes the names and values of all the sources together."`
	ConcatenateAllFields bool                   `desc:"Hashes the names and values of all the payload's fields together."`
	node.ECS
}

type filter struct {
	settings
	method method
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if s.Target.IsZero() {
		s.Target = event.Path("fingerprint")
		if s.UsesECS(setup) {
			s.Target = event.Path("event", "hash")
		}
	}
	if s.ConcatenateSources || s.Method == "punctuation" {
		slices.SortStableFunc(s.Source, func(a, b event.Ref) int { return strings.Compare(a.String(), b.String()) })
	}
	if len(s.Source) > 1 && !s.ConcatenateSources {
		setup.Log.Warn("only the last source that an event has is hashed, as in Logstash; to hash them all, set " + setup.Name("CONCATENATE_SOURCES"))
	}
	m, err := s.newMethod()
	return &filter{s, m}, errors.Join(config.Wrong("KEY", err), s.refuseUnused(setup))
}

func (s *settings) refuseUnused(setup *node.Setup) error {
	var errs config.Checks
	const unused = "is not used with %s"
	isHash := digests[s.Method] != nil || strings.HasPrefix(s.Method, "murmur3")
	errs.WrongIf(s.Base64encode && !isHash, "BASE64ENCODE", unused, s.Method)
	errs.WrongIf(s.ConcatenateSources && !isHash, "CONCATENATE_SOURCES", unused, s.Method)
	errs.WrongIf(s.ConcatenateAllFields && !isHash, "CONCATENATE_ALL_FIELDS", unused, s.Method)
	errs.WrongIf(setup.Given("SOURCE") && s.Method == "uuid", "SOURCE", unused, s.Method)
	errs.WrongIf(setup.Given("SOURCE") && s.ConcatenateAllFields, "SOURCE", unused, "CONCATENATE_ALL_FIELDS")
	errs.WrongIf(s.ConcatenateSources && s.ConcatenateAllFields, "CONCATENATE_SOURCES", unused, "CONCATENATE_ALL_FIELDS")
	return errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	var result *event.Value
	var err error
	switch v := f.input(e); {
	case v == nil && f.Method != "uuid":
		return node.ErrSkip
	case v.Kind() == event.Array && f.Method != "uuid":
		result = e.NewArray()
		for _, element := range v.Elements() {
			one, err := f.method(e.Arena, element)
			if err != nil {
				return err
			}
			result.Append(one)
		}
	default:
		if result, err = f.method(e.Arena, v); err != nil {
			return err
		}
	}
	return e.Set(f.Target, result)
}

func (f *filter) input(e *event.Event) *event.Value {
	last := f.lastSource(e)
	if f.ConcatenateAllFields || f.ConcatenateSources && last != nil {
		return e.NewString(e.Build(func(dst []byte) []byte { return append(f.appendFields(dst, e), '|') }))
	}
	return last
}

func (f *filter) lastSource(e *event.Event) *event.Value {
	for _, field := range slices.Backward(f.Source) {
		if v := e.Get(field); v != nil {
			return v
		}
	}
	return nil
}

func (f *filter) appendFields(dst []byte, e *event.Event) []byte {
	add := func(name string, v *event.Value) {
		dst = appendText(append(append(append(dst, '|'), name...), '|'), v)
	}
	if f.ConcatenateAllFields {
		for _, key := range sortedKeys(e.Root()) {
			add(key, e.Root().Field(key))
		}
		return dst
	}
	for _, field := range f.Source {
		add(field.String(), e.Get(field))
	}
	return dst
}

func fromLogstash(d *logstash.Draft) {
	if key := d.Find("key"); key != nil {
		key.IsPublic = strings.EqualFold(d.Text("method"), "ipv4_network") // whose key is a length
	}
}
