// Package jq is the filter that runs a jq expression on the payload.
package jq

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "jq",
	Summary:      "Runs a jq expression, to change, split, drop or label messages.",
	Parses:       true,
	WholePayload: true,
}, build)

type settings struct {
	Expression       expression          `required:"true" verbatim:"true" desc:"The jq expression."`
	Mode             string              `default:"map" oneof:"map,tag" desc:"Whether a result is the new payload, or the Numaflow tags of the unchanged one."`
	Timeout          time.Duration       `default:"1s" desc:"How long the expression may take on one event, its fetch calls included."`
	Debug            bool                `default:"false" desc:"Logs every input and result."`
	Secrets          config.List[string] `desc:"The container's variables that $secrets holds."`
	network.TLSFiles                     // of fetch
}

type filter struct {
	settings
	setup    *node.Setup
	secrets  map[string]string
	timedOut error
	isSlow   atomic.Bool
	fetcher  *fetcher
	machines sync.Pool
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Waits = s.Expression.fetches
	if s.Mode == "tag" {
		setup.Traits.Tags = node.Tags{"*"}
	}
	f := &filter{settings: s, setup: setup, secrets: map[string]string{}, fetcher: newFetcher(s.TLSFiles, setup.MaxRecordBytes)}
	f.timedOut = fmt.Errorf("timed out after %s", s.Timeout)
	var errs config.Checks
	for _, name := range s.Secrets {
		value, err := setup.Variables().Secret(name)
		f.secrets[name], errs = value, append(errs, config.Wrong("SECRETS", err))
	}
	errs.WrongIf(s.Timeout == 0, "TIMEOUT", "must be more than zero")
	if s.Expression.query != nil {
		_, err := newMachine(f.Expression.query, f.Expression.variables)
		errs = append(errs, config.Wrong("EXPRESSION", err), s.CheckTLS(s.Expression.fetches, "an EXPRESSION that calls fetch"))
	}
	return f, errors.Join(errs...)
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
	a, err := f.evaluate(ctx, e, payload)
	switch {
	case err != nil || a.isUnchanged:
		return err
	case f.Mode == "tag" && len(a.results) > 0:
		return f.label(e, a.results, payload)
	default:
		return script.Replace(e, a.results, "jq", a.metInvalidUTF8)
	}
}

// mostRepeatedWork keeps the cost of many fetches from growing with their square.
const mostRepeatedWork = 100 * time.Millisecond

// evaluate runs the expression once, and again after each fetch that it asks for. The timeout is for the fetches and the last run.
func (f *filter) evaluate(ctx context.Context, e *event.Event, payload *event.Value) (answer, error) {
	inputs := []*event.Value{payload}
	for _, name := range f.Expression.variables {
		inputs = append(inputs, f.variable(name, e))
	}
	t := terms{Now: f.setup.Now(), Limits: e.Limits(), MaxRecordBytes: f.setup.MaxRecordBytes, Labels: f.Mode == "tag", Debug: f.Debug}
	if a, ok := f.tryWithinReach(e, inputs, t); ok {
		return a, nil
	}
	fetchedInvalidUTF8 := false
	var repeatedWork time.Duration
	for left := f.Timeout; ; {
		a, err := f.try(e.Arena, inputs, t)
		if errors.Is(err, errOutgrown) {
			a, err = f.runInWorker(ctx, e.Arena, inputs, t, left)
		}
		if err != nil || a.wantedFetch == nil {
			a.metInvalidUTF8 = a.metInvalidUTF8 || fetchedInvalidUTF8
			return a, err
		}
		repeatedWork += a.took
		t.WorkerFetches = repeatedWork > mostRepeatedWork
		deadline := time.Now().Add(left)
		limited, cancel := context.WithDeadlineCause(ctx, deadline, f.timedOut)
		response := f.fetcher.fetch(limited, a.wantedFetch[0], a.wantedFetch[1])
		err = context.Cause(limited)
		cancel()
		if err != nil {
			return answer{}, err
		}
		left = time.Until(deadline)
		fetchedInvalidUTF8 = fetchedInvalidUTF8 || response.metInvalidUTF8
		t.Fetched = append(t.Fetched, response)
		if t.fetchedBytes() > t.MaxRecordBytes {
			return answer{}, tooLarge("the responses", t.MaxRecordBytes)
		}
	}
}

var variableNames = []string{"$metadata", "$keys", "$headers", "$secrets"}

func (f *filter) variable(name string, e *event.Event) *event.Value {
	switch name {
	case "$metadata":
		return e.Metadata()
	case "$keys":
		keys := e.NewArray()
		for _, key := range e.Keys() {
			keys.Append(e.NewString(key))
		}
		return keys
	case "$headers":
		return objectOf(e, e.Headers())
	default:
		return objectOf(e, f.secrets)
	}
}

func objectOf(e *event.Event, texts map[string]string) *event.Value {
	object := e.NewObject()
	for name, text := range texts {
		object.Put(name, e.NewString(text))
	}
	return object
}

// label sends the payload on once for each result.
func (f *filter) label(e *event.Event, results []*event.Value, payload *event.Value) error {
	if len(results) > 1 && len(results)*script.Size(payload, math.MaxInt) > f.setup.MaxRecordBytes {
		return tooLarge("the copies of the payload", f.setup.MaxRecordBytes)
	}
	for _, result := range results {
		labels, err := texts(new(reader).read(result))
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
