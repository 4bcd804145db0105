package jq

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
)

// machine is the compiled expression, for one goroutine at a time. gojq's code cannot be
// shared: del writes to the expression's constants, and functions get no context.
type machine struct {
	*filter
	code *gojq.Code
	// The timer ends ctx. Both serve event after event, until one times out.
	ctx    context.Context
	timer  *time.Timer
	caller context.Context
	reader reader
	wear   int
}

// gojq keeps every regular expression that it meets, those from data too, for the life of
// its code. So a machine is dropped after 1,024 small events, or fewer large ones.
const (
	wearPerEvent = 1 << 10
	maxWear      = 1 << 20
)

func (f *filter) newMachine() (*machine, error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	m := &machine{filter: f, ctx: ctx}
	m.timer = time.AfterFunc(time.Hour, func() { cancel(fmt.Errorf("timed out after %s", f.Timeout)) })
	m.timer.Stop()
	var err error
	m.code, err = gojq.Compile(f.Expression.query, append(m.functions(), gojq.WithVariables(f.Expression.variables))...)
	return m, err
}

func (m *machine) start(caller context.Context) {
	m.caller, m.reader = caller, reader{}
	m.timer.Reset(m.Timeout)
}

func (m *machine) finish() {
	m.caller = nil
	if m.wear += wearPerEvent + m.reader.bytes; m.timer.Stop() && m.wear < maxWear {
		m.machines.Put(m)
	}
}

func (m *machine) run(input any, e *event.Event) (results []any, err error) {
	values := make([]any, len(m.Expression.variables))
	for i, name := range m.Expression.variables {
		values[i] = m.variable(name, e)
	}
	if m.Debug {
		m.log("jq input", input)
	}
	for outputs := m.code.RunWithContext(m.ctx, input, values...); ; {
		result, more := outputs.Next()
		if err, failed := result.(error); failed {
			return results, m.explain(err)
		}
		if !more {
			return results, nil
		}
		if len(results) == e.Limits().Outputs {
			return nil, e.Limits().TooManyOutputs()
		}
		if results = append(results, result); m.Debug {
			m.log("jq result", result)
		}
	}
}

// explain returns nil for halt, which only ends the results.
func (m *machine) explain(err error) error {
	if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil && halt.ExitCode() == 0 {
		return nil
	}
	if m.ctx.Err() != nil {
		return context.Cause(m.ctx)
	}
	return err
}

var variableNames = []string{"$metadata", "$keys", "$headers", "$secrets"}

func (m *machine) variable(name string, e *event.Event) any {
	switch name {
	case "$metadata":
		return m.reader.read(e.Metadata())
	case "$keys":
		return m.reader.texts(e.Keys())
	case "$headers":
		headers := make(map[string]any, len(e.Headers()))
		for name, value := range e.Headers() {
			headers[m.reader.text(name)] = m.reader.text(value)
		}
		return headers
	default:
		return maps.Clone(m.secrets) // del writes to it
	}
}

func (m *machine) log(what string, v any) {
	w := writer{arena: event.NewArena(m.setup.Limits), ctx: m.ctx, maxBytes: m.setup.MaxRecordBytes}
	if value, err := w.write(v, 0); err != nil {
		m.setup.Log.Info(what, "error", err)
	} else {
		m.setup.Log.Info(what, "value", string(value.AppendJSON(nil)))
	}
}
