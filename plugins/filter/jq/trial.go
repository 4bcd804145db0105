package jq

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

// A trial is cancelled between two of gojq's instructions, so it must call no built-in that could take long or much.

var errOutgrown = errors.New("the run has outgrown its trial")

var (
	// workersOnly are functions that take a number for a size; those with a loop that we cannot check;
	// and those that log, which a second run would do again.
	workersOnly = []string{"combinations", "transpose", "pick", "fromstream", "jn", "yn", "debug", "stderr"}
	// looping give their arguments' results to those again, so a value can double again and again.
	looping = []string{"repeat", "recurse", "until", "while", "walk"}
	// sizedByText take a pattern, a format or a separator, which multiplies their work.
	sizedByText = []string{
		"test", "match", "capture", "scan", "splits", "split", "sub", "gsub", "join", "strftime", "strflocaltime",
	}
)

// isUnbounded reports whether a query, apart from those inside it, rules out a trial.
func isUnbounded(q *gojq.Query) bool {
	switch term := unsigned(q.Term); {
	case slices.ContainsFunc(q.FuncDefs, escapesChecks):
		return true
	case term == nil || term.Func == nil:
		return false
	case slices.Contains(sizedByText, term.Func.Name):
		return slices.ContainsFunc(term.Func.Args, func(arg *gojq.Query) bool { return !isConstantText(arg) })
	default:
		return slices.Contains(workersOnly, term.Func.Name) || strings.HasPrefix(term.Func.Name, "_")
	}
}

// escapesChecks reports whether a definition passes arguments to itself, in which a value could grow unseen, or has a name like ours.
func escapesChecks(definition *gojq.FuncDef) bool {
	callsItself := false
	script.Each(definition.Body, func(q *gojq.Query) {
		term := unsigned(q.Term)
		callsItself = callsItself || term != nil && term.Func != nil && term.Func.Name == definition.Name
	})
	return callsItself && len(definition.Args) > 0 || strings.HasPrefix(definition.Name, "_")
}

// checkLoops makes a trial count the rounds of loops, and measure each value that goes round one.
// Values share their parts, so sixty quick
// rounds of [., .] make one that no built-in could ever get through.
func checkLoops(q *gojq.Query) {
	for _, definition := range q.FuncDefs {
		definition.Body = piped(sizeCheck(), piped(definition.Body, sizeCheck()))
	}
	switch term := unsigned(q.Term); {
	case term == nil:
	case term.Reduce != nil:
		term.Reduce.Update = piped(term.Reduce.Update, sizeCheck())
	case term.Foreach != nil:
		term.Foreach.Update = piped(term.Foreach.Update, sizeCheck())
	case term.Func != nil && term.Func.Name == "range":
		numbers := piped(&gojq.Query{Term: call("range", term.Func.Args...)}, sizeCheck())
		*term = gojq.Term{Type: gojq.TermTypeQuery, Query: numbers, SuffixList: term.SuffixList}
	case term.Func != nil && slices.Contains(looping, term.Func.Name):
		for i, arg := range term.Func.Args {
			term.Func.Args[i] = piped(arg, sizeCheck())
		}
	}
}

// unsigned looks behind a minus, where there is a term without a query around it.
func unsigned(term *gojq.Term) *gojq.Term {
	for term != nil && term.Unary != nil {
		term = term.Unary.Term
	}
	return term
}

func sizeCheck() *gojq.Query {
	return &gojq.Query{Term: call("_check_size")}
}

func piped(first, second *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: first}}, Op: gojq.OpPipe, Right: second}
}

func isConstantText(q *gojq.Query) bool {
	return q.Term != nil && q.Term.Str != nil && q.Term.Str.Queries == nil && q.Term.SuffixList == nil
}

// trialContext is cheaper to ask than an ordinary context, and gojq asks before each instruction. It is not for waiting on.
type trialContext struct {
	context.Context
	hasEnded atomic.Bool
}

func (c *trialContext) Done() <-chan struct{} {
	if !c.hasEnded.Load() {
		return nil
	}
	ended := make(chan struct{})
	close(ended)
	return ended
}

func (c *trialContext) Err() error {
	if !c.hasEnded.Load() {
		return nil
	}
	return errOutgrown
}

// try runs the expression in the node, or returns errOutgrown.
func (f *filter) try(arena *event.Arena, inputs []*event.Value, t terms) (answer, error) {
	bytes := t.fetchedBytes()
	for _, input := range inputs {
		bytes += script.Size(input, script.TrialInputBytes)
	}
	if f.Expression.trial == nil || f.Debug || t.WorkerFetches || f.isSlow.Load() || bytes > script.TrialInputBytes {
		return answer{}, errOutgrown
	}
	m, ok := f.machines.Get().(*machine)
	if !ok {
		var err error
		if m, err = newMachine(f.Expression.trial, f.Expression.variables); err != nil {
			return answer{}, err
		}
		ctx := &trialContext{Context: context.Background()}
		m.ctx, m.outgrow = ctx, func() { ctx.hasEnded.Store(true) }
		m.timer = time.AfterFunc(time.Hour, m.outgrow)
	}
	m.timer.Reset(min(script.TrialTime, f.Timeout))
	started := time.Now()
	a, err := m.run(arena, inputs, t)
	a.took = time.Since(started)
	if !m.timer.Stop() || m.ctx.Err() != nil {
		return answer{}, errOutgrown
	}
	f.machines.Put(m)
	return a, err
}
