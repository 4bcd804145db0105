package jq

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

// A trial is cancelled between two of gojq's instructions, so it must call no built-in that could take long or much.

var errOutgrown = errors.New("the run has outgrown its trial")

var (
	// workersOnly are loops, in which a value can double again and again; functions that take a number for a size;
	// and those that log, which a second run would do again.
	workersOnly = []string{
		"range", "repeat", "recurse", "until", "while", "walk", "combinations", "transpose", "pick", "fromstream", "jn", "yn", "debug", "stderr",
	}
	// sizedByText take a pattern, a format or a separator, which multiplies their work.
	sizedByText = []string{
		"test", "match", "capture", "scan", "splits", "split", "sub", "gsub", "join", "strftime", "strflocaltime",
	}
)

// isUnbounded reports whether a query, apart from those inside it, rules out a trial.
func isUnbounded(q *gojq.Query) bool {
	switch term := q.Term; {
	case len(q.FuncDefs) > 0:
		return true
	case term == nil:
		return false
	case term.Func == nil:
		return term.Reduce != nil || term.Foreach != nil || term.Type == gojq.TermTypeRecurse
	case slices.Contains(sizedByText, term.Func.Name):
		return slices.ContainsFunc(term.Func.Args, func(arg *gojq.Query) bool { return !isConstantText(arg) })
	default:
		return slices.Contains(workersOnly, term.Func.Name) || strings.HasPrefix(term.Func.Name, "_")
	}
}

func isConstantText(q *gojq.Query) bool {
	return q.Term != nil && q.Term.Str != nil && q.Term.Str.Queries == nil && q.Term.SuffixList == nil
}

// try runs the expression in the node, or returns errOutgrown.
func (f *filter) try(arena *event.Arena, inputs []*event.Value, t terms) (answer, error) {
	bytes := t.fetchedBytes()
	for _, input := range inputs {
		bytes += script.Size(input, script.TrialInputBytes)
	}
	if f.Expression.isUnbounded || f.Debug || t.WorkerFetches || f.isSlow.Load() || bytes > script.TrialInputBytes {
		return answer{}, errOutgrown
	}
	m, ok := f.machines.Get().(*machine)
	if !ok {
		var err error
		if m, err = newMachine(&f.Expression); err != nil {
			return answer{}, err
		}
		ctx, cancel := context.WithCancelCause(context.Background())
		m.ctx, m.outgrow = ctx, func() { cancel(errOutgrown) }
		m.timer = time.AfterFunc(time.Hour, m.outgrow)
	}
	m.timer.Reset(min(script.TrialTime, f.Timeout))
	started := time.Now()
	a, err := m.run(arena, inputs, t)
	a.took = time.Since(started)
	if !m.timer.Stop() || m.ctx.Err() != nil {
		return answer{}, errOutgrown
	}
	if m.useCount < maxUseCount {
		f.machines.Put(m)
	}
	return a, err
}
