package jq

import (
	"context"
	"errors"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

// terms are all that a run depends on beside its inputs, so that it can be repeated.
type terms struct {
	Now            time.Time
	Fetched        []fetched
	Limits         event.Limits
	MaxRecordBytes int
	Labels         bool // the results are labels, even one that equals the payload
	Debug          bool
	WorkerFetches  bool // the run makes its further requests itself, and so is the last
}

// answer is what a run gave: its results, or the request that it cannot go on without.
type answer struct {
	results        []*event.Value
	isUnchanged    bool // the only result is the payload
	wantedFetch    []any
	metInvalidUTF8 bool
	took           time.Duration
}

// machine is the compiled expression, for one goroutine at a time. gojq's code cannot be
// shared: del writes to the expression's constants, and functions get no context.
type machine struct {
	code     *gojq.Code
	ctx      context.Context
	useCount int
	reader   reader

	// Only in a worker.
	log     script.Log
	fetcher *fetcher

	// Only in the node: the timer calls outgrow, which ends ctx. They serve event after event until then.
	timer   *time.Timer
	outgrow func()

	terms
	fetches     int
	rounds      int // of loops, in a trial
	wantedFetch []any
}

// gojq keeps every regular expression that it meets, those from data too, for the life of
// its code. So a worker drops a machine after 1,024 small events, or fewer large ones. A trial's patterns are constants.
const (
	usePerEvent = 1 << 10
	maxUseCount = 1 << 20
)

func newMachine(query *gojq.Query, variables []string) (*machine, error) {
	m := &machine{ctx: context.Background()}
	var err error
	m.code, err = gojq.Compile(query, append(m.functions(), gojq.WithVariables(variables))...)
	return m, err
}

// run takes the payload and then the variables.
func (m *machine) run(arena *event.Arena, inputs []*event.Value, t terms) (answer, error) {
	m.terms, m.fetches, m.rounds, m.wantedFetch = t, 0, 0, nil
	r := &m.reader
	r.reset()
	values := make([]any, len(inputs))
	for i, input := range inputs {
		values[i] = r.read(input)
	}
	m.useCount += usePerEvent + r.bytes
	results, err := m.collect(values[0], values[1:])
	a := answer{wantedFetch: m.wantedFetch, metInvalidUTF8: r.metInvalidUTF8}
	if err != nil || a.wantedFetch != nil {
		m.reader = reader{} // either may hold its values
		return a, err
	}
	a.isUnchanged = !m.Labels && len(results) == 1 && same(values[0], results[0])
	if a.isUnchanged {
		return a, nil
	}
	w := writer{arena: arena, ctx: m.ctx, maxBytes: m.MaxRecordBytes}
	a.results = make([]*event.Value, len(results))
	for i, result := range results {
		if a.results[i], err = w.write(result, 0); err != nil {
			return answer{}, err
		}
	}
	return a, nil
}

func (m *machine) collect(input any, variables []any) (results []any, err error) {
	if m.Debug {
		m.show("jq input", input)
	}
	for outputs := m.code.RunWithContext(m.ctx, input, variables...); ; {
		result, more := outputs.Next()
		if err, failed := result.(error); failed && !isHalt(err) {
			return nil, err
		} else if failed || !more {
			return results, nil
		}
		if len(results) == m.Limits.Outputs {
			return nil, m.Limits.TooManyOutputs()
		}
		results = append(results, result)
		if m.Debug {
			m.show("jq result", result)
		}
	}
}

// isHalt reports whether an error only ends the results.
func isHalt(err error) bool {
	halt, ok := errors.AsType[*gojq.HaltError](err)
	return ok && halt.Value() == nil && halt.ExitCode() == 0
}

func (m *machine) show(what string, v any) {
	if m.fetches < len(m.Fetched) { // the run before has shown it
		return
	}
	w := writer{arena: event.NewArena(m.Limits), ctx: m.ctx, maxBytes: m.MaxRecordBytes}
	if value, err := w.write(v, 0); err != nil {
		m.log(what, "error", err.Error())
	} else {
		m.log(what, "value", string(value.AppendJSON(nil)))
	}
}
