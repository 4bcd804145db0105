// Package jq is the filter that runs a jq expression on the payload.
package jq

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "jq",
	Summary:      "Runs a jq expression, to change, split, drop or label messages.",
	Doc:          doc,
	Parses:       true,
	WholePayload: true,
}, build)

type settings struct {
	Expression expression          `required:"true" verbatim:"true" desc:"The jq expression."`
	Mode       string              `default:"map" oneof:"map,tag" desc:"Whether a result is the new payload, or the Numaflow tags of the unchanged one."`
	Timeout    time.Duration       `default:"1s" desc:"How long the expression may take on one event, its fetch calls included."`
	Debug      bool                `default:"false" desc:"Logs every input and result."`
	Secrets    config.List[string] `desc:"The container's variables that $secrets holds."`
}

type filter struct {
	settings
	setup    *node.Setup
	secrets  map[string]any
	fetcher  *fetcher
	machines sync.Pool
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s, setup: setup, secrets: map[string]any{}, fetcher: newFetcher(setup.MaxRecordBytes)}
	var errs []error
	for _, name := range s.Secrets {
		value, err := setup.Secret(name)
		f.secrets[name], errs = value, append(errs, config.Wrong("SECRETS", err))
	}
	if s.Timeout == 0 {
		errs = append(errs, config.Wrongf("TIMEOUT", "must be more than zero"))
	}
	if s.Expression.query != nil {
		_, err := f.newMachine()
		errs = append(errs, config.Wrong("EXPRESSION", err))
	}
	return f, errors.Join(errs...)
}

func (f *filter) Waits() bool {
	return f.Expression.fetches
}

// Apply runs the expression to its end before it touches the event, so a failure leaves no partial results.
func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	payload, err := e.Payload()
	if err != nil {
		return fmt.Errorf("the payload is %w", err)
	}
	if f.applyDirectly(e, payload) {
		return nil
	}
	m, ok := f.machines.Get().(*machine)
	if !ok {
		if m, err = f.newMachine(); err != nil {
			return err
		}
	}
	m.start(ctx)
	defer m.finish()
	input := m.reader.read(payload)
	inputBytes := m.reader.bytes
	results, err := m.run(input, e)
	switch {
	case err != nil:
		return err
	case len(results) == 0:
		e.Drop()
		return nil
	case f.Mode == "tag":
		return f.label(e, results, inputBytes)
	case len(results) == 1 && same(input, results[0]):
		return nil
	default:
		return m.replace(e, results)
	}
}

func (m *machine) replace(e *event.Event, results []any) error {
	w := writer{arena: e.Arena, ctx: m.ctx, maxBytes: m.setup.MaxRecordBytes}
	for _, result := range results {
		payload, err := w.write(result, 0)
		if err != nil {
			return err
		}
		out := e
		if len(results) == 1 {
			e.SetPayload(payload)
		} else if out, err = e.Derive(payload); err != nil {
			return err
		}
		if m.reader.metInvalidUTF8 {
			out.FailCharset("jq")
		}
	}
	return nil
}

// label sends the payload on once for each result.
func (f *filter) label(e *event.Event, results []any, payloadBytes int) error {
	if len(results) > 1 && len(results)*payloadBytes > f.setup.MaxRecordBytes {
		return tooLarge("the copies of the payload", f.setup.MaxRecordBytes)
	}
	for _, result := range results {
		labels, err := texts(result)
		if err != nil {
			return fmt.Errorf("in tag mode a result %w", err)
		}
		out := e
		if len(results) > 1 {
			if out, err = e.Derive(nil); err != nil {
				return err
			}
		}
		for _, label := range labels {
			out.Label(label)
		}
	}
	return nil
}

func texts(v any) ([]string, error) {
	elements, isArray := v.([]any)
	if !isArray {
		elements = []any{v}
	}
	all := make([]string, len(elements))
	for i, element := range elements {
		var ok bool
		if all[i], ok = element.(string); !ok {
			return nil, fmt.Errorf("must be a string or an array of strings, but has the type %s", gojq.TypeOf(element))
		}
	}
	return all, nil
}

func tooLarge(what string, limit int) error {
	return fmt.Errorf("%s would exceed the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", what, limit)
}

var _ node.Tagger = (*filter)(nil)

func (f *filter) Tags() node.Tags {
	if f.Mode == "tag" {
		return node.Tags{"*"}
	}
	return nil
}
