package jq

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

var workers = script.Workers[job, outcome]{Language: "jq"}

func init() { workers.Serve(work) }

// job is a run on its way to a worker.
type job struct {
	Source string
	Inputs [][]byte // the JSON of the payload, and of each variable
	Terms  terms
	TLS    network.TLSFiles
}

type outcome struct {
	Results         [][]byte
	IsUnchanged     bool
	MadeInvalidUTF8 bool
	WantedFetch     []byte // the JSON of its arguments
}

func (f *filter) runInWorker(ctx context.Context, arena *event.Arena, inputs []*event.Value, t terms, timeout time.Duration) (answer, error) {
	j := job{Source: f.Expression.source, Terms: t, TLS: f.TLSFiles}
	call := script.Call{
		Timeout: timeout, TimedOut: f.timedOut, InputBytes: t.fetchedBytes(), MaxRecordBytes: t.MaxRecordBytes, Log: f.setup.Log, IsSlow: &f.isSlow,
	}
	var a answer
	for i, input := range inputs {
		j.Inputs = append(j.Inputs, input.AppendJSON(nil))
		call.InputBytes += len(j.Inputs[i])
		a.metInvalidUTF8 = a.metInvalidUTF8 || !input.IsUTF8()
	}
	out, took, err := workers.Do(ctx, j, call)
	if err != nil {
		return a, err
	}
	a.isUnchanged, a.took = out.IsUnchanged, took
	a.metInvalidUTF8 = a.metInvalidUTF8 || out.MadeInvalidUTF8
	if out.WantedFetch != nil {
		err = json.Unmarshal(out.WantedFetch, &a.wantedFetch)
		return a, err
	}
	a.results, err = script.Parse(arena, out.Results)
	return a, err
}

// compiled holds a worker's machines, by their source.
var compiled = map[string]*machine{}

// maxCompiled keeps them, at some 70 KB each, from using up the memory that is meant for a run.
const maxCompiled = 256

func work(j job, log script.Log) (out outcome, err error) {
	m := compiled[j.Source]
	if m == nil || m.useCount >= maxUseCount {
		var x expression
		if err := x.UnmarshalText([]byte(j.Source)); err != nil {
			return out, err
		}
		if m, err = newMachine(x.query, x.variables); err != nil {
			return out, err
		}
		if len(compiled) == maxCompiled {
			clear(compiled)
		}
		m.log, compiled[j.Source] = log, m
	}
	if j.Terms.WorkerFetches {
		m.fetcher = newFetcher(j.TLS, j.Terms.MaxRecordBytes)
		defer m.fetcher.client.Close()
	}
	arena := event.NewArena(j.Terms.Limits)
	inputs, err := script.Parse(arena, j.Inputs)
	if err != nil {
		return out, err
	}
	a, err := m.run(arena, inputs, j.Terms)
	if m.fetchedBytes() > m.MaxRecordBytes {
		return out, tooLarge("the responses", m.MaxRecordBytes)
	}
	out.MadeInvalidUTF8 = slices.ContainsFunc(m.Fetched, func(f fetched) bool { return f.metInvalidUTF8 })
	if a.wantedFetch != nil {
		out.WantedFetch, err = gojq.Marshal(a.wantedFetch)
	}
	for _, result := range a.results {
		out.Results = append(out.Results, result.AppendJSON(nil))
		// JSON would escape bytes that are not UTF-8, and the node could no longer tag them.
		out.MadeInvalidUTF8 = out.MadeInvalidUTF8 || !result.IsUTF8()
	}
	out.IsUnchanged = a.isUnchanged
	return out, err
}
