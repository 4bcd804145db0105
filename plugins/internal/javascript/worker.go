package javascript

import (
	"context"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

var workers = script.Workers[job, outcome]{Language: "javascript"}

// These defaults are all the say that goja leaves us over its regular expressions.
func init() {
	regexp2.DefaultOptimizationOptions.MaxBacktrackingStackSize = -1
	workers.Serve(work) // a worker stays in this call, so its matches have no timeout
	// goja cannot interrupt a match, and takes one that gave up for a mismatch. So a match may give up only when its
	// trial is over anyway, and regexp2's clock is coarse.
	regexp2.DefaultMatchTimeout = script.TrialTime + 200*time.Millisecond
}

// job is a run on its way to a worker. Its rows and metadata are JSON.
type job struct {
	Script         string
	Rows           [][]byte
	Metadata       []byte
	Variables      map[string]string
	Now            time.Time
	IsClockFixed   bool
	Limits         event.Limits
	MaxRecordBytes int
}

type outcome struct {
	Rows           [][]byte
	MetInvalidUTF8 bool
}

func (p *Program) runInWorker(ctx context.Context, e *event.Event, list *event.Value) (Result, error) {
	j := job{Script: p.text, Variables: p.variables, Now: p.setup.Now(), Limits: e.Limits(), MaxRecordBytes: p.setup.MaxRecordBytes}
	j.IsClockFixed = p.setup.Now().Equal(j.Now)
	call := script.Call{Timeout: p.timeout, TimedOut: p.timedOut, MaxRecordBytes: j.MaxRecordBytes, Log: p.setup.Log, IsSlow: &p.isSlow}
	for i, row := range list.Elements() {
		j.Rows = append(j.Rows, row.AppendJSON(nil))
		call.InputBytes += len(j.Rows[i])
	}
	if metadata := e.Metadata(); metadata.Len() > 0 {
		j.Metadata = metadata.AppendJSON(nil)
	}
	out, _, err := workers.Do(ctx, j, call)
	if err != nil {
		return Result{}, err
	}
	rows, err := script.Parse(e.Arena, out.Rows)
	for i, row := range rows {
		if row.Equal(list.At(i)) {
			rows[i] = list.At(i)
		}
	}
	return Result{Rows: rows, MetInvalidUTF8: out.MetInvalidUTF8 || !list.IsUTF8()}, err
}

// compiled holds a worker's scripts, by their text.
var compiled = map[string]*Program{}

func work(j job, log script.Log) (out outcome, err error) {
	if compiled[j.Script] == nil {
		code, err := compile(j.Script)
		if err != nil {
			return out, err
		}
		compiled[j.Script] = &Program{code: code, reusable: compileForReuse(j.Script, checksFor(j.Script))}
	}
	e := event.New(j.Limits)
	e.UseVariables(j.Variables)
	if err := e.Reset(&event.Message{Payload: []byte("{}"), Metadata: j.Metadata}); err != nil {
		return out, err
	}
	rows, err := script.Parse(e.Arena, j.Rows)
	if err != nil {
		return out, err
	}
	started, now := time.Now(), j.Now
	clock := func() time.Time {
		if j.IsClockFixed {
			return now
		}
		return now.Add(time.Since(started))
	}
	result, err := compiled[j.Script].runToTheEnd(e, e.NewArray(rows...), j.MaxRecordBytes, clock, log)
	for _, row := range result.Rows {
		out.Rows = append(out.Rows, row.AppendJSON(nil))
	}
	out.MetInvalidUTF8 = result.MetInvalidUTF8
	return out, err
}

func (p *Program) runToTheEnd(e *event.Event, list *event.Value, maxBytes int, now func() time.Time, log script.Log) (Result, error) {
	if p.reusable != nil {
		r, err := p.takeReused(maxBytes, now, false)
		if err != nil {
			return Result{}, err
		}
		r.log = log
		result, ok := r.do(e, list)
		if p.keep(r); ok {
			return result, nil
		}
	}
	r := p.newRun(e, maxBytes, now)
	r.log = log
	return r.do(list)
}
